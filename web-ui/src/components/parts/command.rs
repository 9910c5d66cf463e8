use std::time::Duration;

use yew::prelude::*;

use super::Icon;
use crate::browser;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) text: AttrValue,
    #[prop_or_default]
    pub(crate) label: AttrValue,
}

/// A line for a shell.
#[component]
pub(crate) fn Command(Props { text, label }: &Props) -> Html {
    html! {
        <div class="command">
            if !label.is_empty() {
                <p>{ label }</p>
            }
            <div><code>{ text }</code><CopyButton {text} label="Copy" class="quiet small" /></div>
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct ButtonProps {
    pub(crate) text: AttrValue,
    pub(crate) label: &'static str,
    pub(crate) class: &'static str,
}

#[component]
pub(crate) fn CopyButton(ButtonProps { text, label, class }: &ButtonProps) -> Html {
    let copied = use_state(|| None);
    let (text, set_copied) = (text.clone(), copied.setter());
    let onclick = move |_| {
        let (text, set_copied) = (text.clone(), set_copied.clone());
        yew::platform::spawn_local(async move {
            set_copied.set(Some(browser::copy_text(&text).await));
            gloo_timers::future::sleep(Duration::from_secs(2)).await;
            set_copied.set(None);
        });
    };
    let (icon, label) = match *copied {
        None => ("copy", *label),
        Some(true) => ("check", "Copied"),
        Some(false) => ("cross", "Not copied"),
    };
    html! { <button type="button" class={*class} aria-live="polite" {onclick}><Icon name={icon} />{ label }</button> }
}
