use yew::prelude::*;

use crate::hooks::use_cap;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) lines: Vec<String>,
    /// What the lines are, in the plural.
    pub(crate) noun: &'static str,
    #[prop_or_default]
    pub(crate) class: Classes,
}

/// A list of sentences, of any length.
#[component]
pub(crate) fn Lines(Props { lines, noun, class }: &Props) -> Html {
    let (shown, more) = use_cap(lines.len(), noun);
    html! {
        <>
            <ul class={class.clone()}>
                for line in &lines[..shown] {
                    <li>{ line }</li>
                }
            </ul>
            { more }
        </>
    }
}
