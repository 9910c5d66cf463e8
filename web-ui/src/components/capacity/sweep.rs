use std::rc::Rc;

use plots::{Place, Stack};
use policy_api::{ReplicaCount, SpilloverReport, SpilloverRequest, Sweep, SweepRequest, WhatIf};
use yew::prelude::*;

use super::rung_colour;
use crate::browser;
use crate::components::form::{Chart, Marker, Named, Plots};
use crate::hooks::{Asked, Job, Pace, Query, use_task};
use crate::page::Page;

/// The outcome at every count. It reaches as far as the manifests' own count would have it, so that the slider's
/// range stays put, and further once a higher count has been answered.
#[hook]
pub(super) fn use_sweep(page: &Page, workload: Option<&Named>, count: u32) -> Asked<SpilloverReport> {
    let highest = use_mut_ref(|| (None, 0));
    let object = workload.map(|it| it.object.clone());
    let so_far = if highest.borrow().0 == object { highest.borrow().1 } else { 0 };
    let reach = so_far.max(count);

    let query = workload.map(|workload| {
        let own = workload.row.map(|row| page.check.workloads[row].replicas);
        let replicas = Vec::from_iter(own.map(|replicas| ReplicaCount { target: workload.target(), replicas }));
        page.query(SpilloverRequest {
            options: page.options.clone(),
            what_if: WhatIf { replicas, ..WhatIf::default() },
            sweep: Some(SweepRequest { target: workload.target(), to: None }),
            ..SpilloverRequest::default()
        })
    });
    let key = query.map(|query| (query, count, reach));
    let asked = use_task(page, key, Pace::Slow, |key: (Query<SpilloverRequest>, u32, u32), job: Job| async move {
        let (mut query, replicas, reach) = key;
        let answer = job.ask(&query).await?;
        let Some(sweep) = answer.as_ref().ok().and_then(|report| report.sweep.as_ref()) else { return Some(answer) };
        let end = sweep.points.last().map_or(0, |point| point.replicas);
        if end >= reach && sweep.replicas == replicas {
            return Some(answer);
        }
        // Once more, so that the present count is among those that are run.
        let sweep = query.question.sweep.as_mut()?;
        sweep.to = Some(end.max(reach));
        query.question.what_if.replicas = vec![ReplicaCount { target: sweep.target.clone(), replicas }];
        job.ask(&query).await
    });
    if !asked.is_stale && matches!(asked.answer, Some(Ok(_))) {
        highest.replace((object, reach));
    }
    asked
}

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) report: Rc<SpilloverReport>,
    pub(super) count: u32,
}

#[component]
pub(super) fn SweepChart(Props { report, count }: &Props) -> Html {
    let draw = use_callback(report.clone(), |plots: Plots, report| report.sweep.iter().for_each(|it| draw(&plots, it)));
    let (drawn, listed, count) = (report.clone(), report.clone(), *count);
    let on_image = move |_| {
        let image = plots::sweep_svg(&drawn).unwrap_or_default();
        browser::download("sweep.svg", "image/svg+xml", image.as_bytes());
    };
    let on_csv = move |_| {
        let table = listed.sweep.as_ref().map(plots::csv::sweep).unwrap_or_default();
        browser::download("sweep.csv", "text/csv", table.as_bytes());
    };
    let marker = Marker { at: count, label: "now".to_owned(), colour: "text" };
    html! { <Chart title="At every replica count" {draw} {marker} {on_image} {on_csv} footnote={Stack::FOOTNOTE} /> }
}

fn draw(plots: &Plots, sweep: &Sweep) {
    let stack = Stack::of(sweep);
    plots.begin(&stack.replicas.iter().copied().map(f64::from).collect::<Vec<_>>(), "replicas");
    let axis = stack.replica_axis(4);
    plots.panel("Pods", axis.end, &axis.ticks.iter().map(|(at, _)| *at).collect::<Vec<_>>(), "");
    let mut edge = vec![0.0; stack.replicas.len()];
    for layer in &stack.layers {
        edge.iter_mut().zip(&layer.pods).for_each(|(edge, pods)| *edge += f64::from(*pods));
        let colour = match layer.place {
            Place::Rung(index) => rung_colour(index),
            Place::ExistingNodes => "series-6",
            Place::Undecided => "warn",
            Place::Pending => "bad",
            Place::Refused => "text",
        };
        plots.series(&layer.name, "layer", colour, &edge);
    }
    let cost: Vec<_> = sweep.points.iter().map(|point| point.usd_per_hour).collect();
    if cost.iter().any(|usd| *usd > 0.0) {
        plots.panel("Cost of new nodes, USD an hour", 0.0, &[], "");
        plots.series("cost", "line", "text", &cost);
    }
}
