use yew::prelude::*;

use super::{Icon, Tone};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) tone: Tone,
    pub(crate) text: AttrValue,
}

#[component]
pub(crate) fn Badge(Props { tone, text }: &Props) -> Html {
    html! {
        <span class={classes!("badge", tone.class())}>
            if *tone != Tone::Neutral {
                <Icon name={tone.icon()} />
            }
            { text }
        </span>
    }
}
