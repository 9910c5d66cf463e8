use yew::prelude::*;

use crate::hooks::use_late;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) is_stale: bool,
    pub(crate) children: Html,
}

/// Where a what-if's answer stands. When the next is late in coming, it dims along with its working.
#[component]
pub(crate) fn AnswerSlot(Props { is_stale, children }: &Props) -> Html {
    let is_late = use_late(*is_stale);
    let class = classes!("answer", is_late.then_some("late"));
    html! { <div {class} aria-busy={is_stale.to_string()}>{ children.clone() }</div> }
}
