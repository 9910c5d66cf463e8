use yew::prelude::*;

use crate::components::parts::{Headline, Tone};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) tone: Tone,
    pub(crate) text: AttrValue,
    #[prop_or_default]
    pub(crate) children: Html,
}

/// A report's summary: its first sentence as the headline, and the rest beneath.
#[component]
pub(crate) fn Summary(Props { tone, text, children }: &Props) -> Html {
    let (first, rest) = text.split_at(text.find(". ").map_or(text.len(), |stop| stop + 1));
    html! {
        <Headline tone={*tone} text={first.to_owned()}>
            if !rest.is_empty() {
                <p class="rest">{ rest.trim_start() }</p>
            }
            { children.clone() }
        </Headline>
    }
}
