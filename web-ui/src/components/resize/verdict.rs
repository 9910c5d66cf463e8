use std::rc::Rc;

use policy_api::{Change, ResizeReport, WayOut};
use yew::prelude::*;

use super::{ceilings::Ceilings, effects::Effects, node_room::NodeRooms, pipeline::Pipeline, working::Working};
use crate::components::parts::{Assumptions, Command, Icon, Lines, Quotas};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) report: Rc<ResizeReport>,
    /// Otherwise the report only describes the pod as it is.
    pub(super) is_asked: bool,
    pub(super) on_change: Callback<Change>,
}

/// The working beneath the answer.
#[component]
pub(super) fn Verdict(Props { report, is_asked, on_change }: &Props) -> Html {
    let warnings: Vec<_> = report.irreversible.iter().chain(&report.warnings).cloned().collect();
    let label = if report.outcome.lands() { "Make this resize" } else { "The command, which will not land" };
    html! {
        <>
            for way in &report.ways_out {
                { way_out(way, on_change) }
            }
            if let Some(text) = &report.no_way_out {
                <p class="callout neutral">{ text }</p>
            }
            if !warnings.is_empty() {
                <div class="callout warn"><Lines lines={warnings} noun="warnings" class="plain" /></div>
            }
            if *is_asked {
                <Pipeline stages={report.stages.clone()} />
            }
            <NodeRooms nodes={report.nodes.clone()} billing={report.billing.clone().filter(|_| *is_asked)} />
            for runtime in report.containers.iter().filter_map(|container| container.runtime.clone()) {
                <Ceilings report={runtime} />
            }
            if *is_asked {
                <Effects report={report.clone()} />
                for text in &report.commands {
                    <Command text={text.clone()} {label} />
                }
            }
            if !report.quotas.is_empty() {
                <section aria-label="Quotas afterwards">
                    <h2>{ "Quotas afterwards" }</h2>
                    <Quotas quotas={report.quotas.clone()} />
                </section>
            }
            if *is_asked {
                <Working report={report.clone()} />
            }
            <Assumptions header={report.header.clone()} />
        </>
    }
}

fn way_out(way: &WayOut, on_change: &Callback<Change>) -> Html {
    let changes = way.changes.clone();
    html! {
        <div class="callout info way-out">
            <p>{ &way.summary }</p>
            if way.pods.is_empty() {
                <button type="button" class="small" onclick={on_change.reform(move |_| Change::Sizes(changes.clone()))}>
                    { "Try it" }<Icon name="arrow" />
                </button>
            } else {
                <Command text={way.command.clone()} />
            }
        </div>
    }
}
