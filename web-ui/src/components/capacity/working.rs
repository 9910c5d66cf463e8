use std::rc::Rc;

use policy_api::{PlacedWorkload, ScaleUpStep, SpilloverReport};
use yew::prelude::*;

use crate::components::parts::{Lines, counted};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) report: Rc<SpilloverReport>,
}

/// The details that few readers need, folded.
#[component]
pub(super) fn Working(Props { report }: &Props) -> Html {
    let prices = (report.totals.usd_per_hour > 0.0).then(|| format!("{}.", report.totals.prices));
    let drawing = (report.totals.new_nodes > 0).then(|| "Pods are drawn spread evenly over a rung's nodes.".to_owned());
    let parts: [(_, Vec<_>); 3] = [
        (
            format!("The autoscaler's {}", counted(report.loops as usize, "loop")),
            report.steps.iter().map(step).collect(),
        ),
        ("Where each workload's pods are".to_owned(), report.workloads.iter().map(placed).collect()),
        ("Notes".to_owned(), report.notes.iter().cloned().chain(prices).chain(drawing).collect()),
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

fn step(ScaleUpStep { number, text, pending_after, .. }: &ScaleUpStep) -> String {
    let waiting = if *pending_after == 0 { String::new() } else { format!(" {pending_after} still wait.") };
    format!("Loop {number}: {text}{waiting}")
}

fn placed(workload: &PlacedWorkload) -> String {
    let places = [
        (workload.on_existing_nodes, "on existing nodes"),
        (workload.on_new_nodes, "on new nodes"),
        (workload.undecided, "undecided"),
        (workload.refused, "refused"),
        (workload.pending, "Pending"),
    ];
    let places = places.iter().filter(|(pods, _)| *pods > 0).map(|(pods, place)| format!(", {pods} {place}"));
    let (object, replicas) = (&workload.object, counted(workload.replicas as usize, "replica"));
    format!("{}/{} in {}: {replicas}{}", object.kind, object.name, object.namespace, places.collect::<String>())
}
