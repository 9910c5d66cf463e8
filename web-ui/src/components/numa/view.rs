use std::rc::Rc;

use policy_api::{NumaReport, NumaRequest};
use yew::prelude::*;

use super::{cpu_grid::CpuGrid, placed_containers::PlacedContainers, settings::Settings};
use crate::components::form::{AnswerSlot, Named, Summary, WhatIfProps};
use crate::components::parts::{
    Assumptions, Busy, Empty, Explanation, HandOver, Lines, NoAnswer, Tone, WorkloadPicker,
};
use crate::example;
use crate::hooks::{Pace, use_answer};

#[component]
pub(crate) fn Numa(WhatIfProps { page, scenario }: &WhatIfProps) -> Html {
    let scenario = scenario.clone();
    let named = Named::of_row(page.selected, &page.check);
    let query = named.as_ref().map(|named| {
        page.query(NumaRequest { options: page.options.clone(), target: named.target(), ..NumaRequest::default() })
    });
    let asked = use_answer(page, query, Pace::Now);

    let Some(named) = named else {
        return html! {
            <Empty
                page={page.clone()}
                title="No pod to place yet"
                text="Add a Pod that asks for whole CPUs, and the KubeletConfiguration of its node, to see which CPUs it gets to itself."
                insert={vec![("Insert a Pod and a kubelet's settings", example::objects("numa", &["Pod", "KubeletConfiguration", "Scenario"]))]}
                kubectl="kubectl get --raw /api/v1/nodes/NODE/proxy/configz"
            />
        };
    };
    let (Some(scenario), Some(answer)) = (scenario, asked.answer) else {
        return html! { <div aria-busy="true"><Busy label="Asking the resource managers" /></div> };
    };
    html! {
        <div class="what-if numa" aria-busy={scenario.is_busy.to_string()}>
            <AnswerSlot is_stale={asked.is_stale}>
                { match &answer {
                    Ok(report) => summary(report),
                    Err(reason) => html! { <NoAnswer reason={reason.clone()} /> },
                } }
            </AnswerSlot>
            <section class="card form" aria-label="The node's settings">
                <WorkloadPicker page={page.clone()} />
                <Settings {scenario} report={answer.clone().ok()} />
            </section>
            if let Ok(report) = &answer {
                { working(report) }
                <HandOver page={page.clone()} args={named.arguments("numa")} />
            }
        </div>
    }
}

fn summary(report: &NumaReport) -> Html {
    // Without a KubeletConfiguration the whole answer is a what-if, which must not hide in a fold.
    let supposed = report.assumed_policies.as_ref();
    let tone = match () {
        () if !report.admitted => Tone::Bad,
        () if !report.warnings.is_empty() => Tone::Warn,
        () if supposed.is_some() => Tone::Info,
        () => Tone::Good,
    };
    html! {
        <Summary {tone} text={report.summary.clone()}>
            if let Some(supposed) = supposed {
                <p class="rest">{ supposed }</p>
            }
        </Summary>
    }
}

fn working(report: &Rc<NumaReport>) -> Html {
    html! {
        <>
            for cause in &report.causes {
                <div class="callout bad stack">
                    <p class="verbatim">{ &cause.message }</p>
                    <Explanation
                        why={if report.summary.contains(&cause.why) { String::new() } else { cause.why.clone() }}
                        fix={cause.fix.clone()}
                    />
                </div>
            }
            if !report.warnings.is_empty() {
                <div class="callout warn"><Lines lines={report.warnings.clone()} noun="warnings" class="plain" /></div>
            }
            <CpuGrid report={report.clone()} />
            <PlacedContainers report={report.clone()} />
            if !report.alignment.is_empty() {
                <details class="fold">
                    <summary>{ "How the Topology Manager chose" }</summary>
                    <Lines lines={report.alignment.clone()} noun="steps" />
                </details>
            }
            <Assumptions header={report.header.clone()} />
        </>
    }
}
