use std::rc::Rc;

use policy_api::{CgroupWrite, Prerequisite, ResizeReport, ResizedContainer};
use yew::prelude::*;

use crate::components::parts::Lines;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) report: Rc<ResizeReport>,
}

/// The details that few readers need, folded.
#[component]
pub(super) fn Working(Props { report }: &Props) -> Html {
    let unsettled =
        report.containers.iter().filter(|it| (&it.requests, &it.limits) != (&it.actual.requests, &it.actual.limits));
    let parts: [(_, Vec<_>); 3] = [
        ("Desired, allocated and actual sizes", unsettled.map(sizes).collect()),
        ("Cgroup writes, in order", report.cgroup_writes.iter().map(write).collect()),
        ("What a resize needs", report.prerequisites.iter().map(prerequisite).collect()),
    ];
    html! {
        for (title, lines) in parts.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            <details class="fold">
                <summary>{ title }</summary>
                <Lines {lines} noun="lines" />
            </details>
        }
    }
}

fn sizes(container: &ResizedContainer) -> String {
    let ResizedContainer { name, requests, limits, allocated, actual, .. } = container;
    format!(
        "{name}: requests {requests} desired, {allocated} allocated, {} actual; limits {limits} desired, {} actual",
        actual.requests, actual.limits
    )
}

fn write(CgroupWrite { container, file, before, after, at_restart, .. }: &CgroupWrite) -> String {
    let when = if *at_restart { ", at its restart" } else { "" };
    format!("{}{when}: {file} {before} → {after}", container.as_deref().unwrap_or("pod"))
}

fn prerequisite(Prerequisite { component, needs, met }: &Prerequisite) -> String {
    format!("{component}: {needs}{}", met.map_or("", |met| if met { " (met)" } else { " (not met)" }))
}
