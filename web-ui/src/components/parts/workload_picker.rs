use yew::prelude::*;

use super::Select;
use crate::page::ViewProps;

/// A longer list would slow every render. The Workloads view reaches the rest.
const MOST: usize = 300;

/// Picks the workload that every view is about. With only one, there is nothing to show.
#[component]
pub(crate) fn WorkloadPicker(ViewProps { page }: &ViewProps) -> Html {
    let workloads = &page.check.workloads;
    let Some(selected) = page.selected.filter(|_| workloads.len() > 1) else { return Html::default() };
    let first = selected.saturating_sub(MOST / 2).min(workloads.len().saturating_sub(MOST));
    let options: Vec<_> =
        workloads[first..].iter().take(MOST).map(|it| format!("{}/{} in {}", it.kind, it.name, it.namespace)).collect();
    let page = page.clone();
    html! {
        <Select label="Workload" {options} chosen={selected - first} on_choose={move |place: usize| page.select(first + place)} />
    }
}
