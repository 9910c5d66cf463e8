use yew::prelude::*;

use super::{Icon, Tone};

/// Past this many bytes, a sentence is set smaller.
const LONG: usize = 130;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) tone: Tone,
    pub(crate) text: AttrValue,
    /// Small print.
    #[prop_or_default]
    pub(crate) children: Html,
}

/// A view's answer in a sentence.
#[component]
pub(crate) fn Headline(Props { tone, text, children }: &Props) -> Html {
    html! {
        <div class={classes!("headline", tone.class())}>
            <Icon name={tone.icon()} />
            <p role="status" class={classes!((text.len() > LONG).then_some("long"))}>{ text }</p>
            <div>{ children.clone() }</div>
        </div>
    }
}
