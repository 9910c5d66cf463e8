use yew::prelude::*;

use super::form::use_scenario;
use super::{
    autoscalers::Autoscalers, capacity::Capacity, check::Workloads, compare::Compare, numa::Numa, resize::Resize,
};
use crate::page::Page;
use crate::view::View;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) page: Page,
    pub(super) view: View,
}

/// It holds the Scenario for all the views, so that a change is still written if the user leaves one at once.
#[component]
pub(super) fn OpenView(Props { page, view }: &Props) -> Html {
    let scenario = use_scenario(page, !matches!(view, View::Workloads | View::Compare));
    let page = page.clone();
    match view {
        View::Workloads => html! { <Workloads {page} /> },
        View::Resize => html! { <Resize {page} {scenario} /> },
        View::Autoscalers => html! { <Autoscalers {page} {scenario} /> },
        View::Capacity => html! { <Capacity {page} {scenario} /> },
        View::Numa => html! { <Numa {page} {scenario} /> },
        View::Compare => html! { <Compare {page} /> },
    }
}
