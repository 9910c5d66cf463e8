use policy_api::{ObjectName, SimulateReport, SimulateRequest};
use web_sys::Element;
use yew::prelude::*;

use super::{load_form::LoadForm, remedies::Remedies, timeline::Timeline, working::Working};
use crate::components::form::{AnswerSlot, Named, Summary, WhatIfProps};
use crate::components::parts::{Assumptions, Busy, Empty, HandOver, Lines, NoAnswer, Select, Tone};
use crate::example;
use crate::hooks::use_simulation;
use crate::page::Page;

/// Enough to zoom in a few times before the steps grow coarse.
const POINTS: u32 = 4 * plots::POINTS;
/// A longer list would slow every render.
const MOST_WORKLOADS: usize = 300;

#[component]
pub(crate) fn Autoscalers(WhatIfProps { page, scenario }: &WhatIfProps) -> Html {
    let scenario = scenario.clone();
    let remedies = use_node_ref();
    let picked = use_state(|| None::<ObjectName>);
    let workloads = &page.check.autoscaled;
    let selected = Named::of_row(page.selected, &page.check).map(|it| it.object);
    let place = |object: &Option<ObjectName>| workloads.iter().position(|it| Some(it) == object.as_ref());
    let chosen = place(&picked).or(place(&selected)).unwrap_or(0);
    let named = workloads.get(chosen).map(|object| Named::new(object.clone(), &page.check));
    let query = named.as_ref().map(|named| {
        let (options, target) = (page.options.clone(), named.target());
        page.query(SimulateRequest { options, target, points: Some(POINTS), ..SimulateRequest::default() })
    });
    let asked = use_simulation(page, query.clone());

    let (Some(named), Some(query)) = (named, query) else { return empty(page) };
    let is_stale = asked.is_stale || scenario.as_ref().is_none_or(|it| it.is_busy);
    let first = chosen.saturating_sub(MOST_WORKLOADS / 2);
    let listed: Vec<_> = workloads[first..].iter().take(MOST_WORKLOADS).cloned().collect();
    let options: Vec<_> = listed.iter().map(|it| format!("{}/{} in {}", it.kind, it.name, it.namespace)).collect();
    let context = page.clone();
    let on_choose = move |place: usize| {
        let object = listed.get(place).cloned();
        object.iter().filter_map(|it| Named::new(it.clone(), &context.check).row).for_each(|row| context.select(row));
        picked.set(object);
    };

    html! {
        <div class="what-if autoscalers">
            <AnswerSlot {is_stale}>
                { match &asked.answer {
                    None => html! { <Busy progress={asked.progress} label="Simulating" /> },
                    Some(Err(reason)) => html! { <NoAnswer reason={reason.clone()} /> },
                    Some(Ok(report)) => summary(report, &remedies),
                } }
            </AnswerSlot>
            <section class="card form" aria-label="Load">
                if workloads.len() > 1 {
                    <Select label="Workload" {options} chosen={chosen - first} {on_choose} />
                }
                if let Some(scenario) = scenario {
                    <LoadForm page={page.clone()} {scenario} named={named.clone()} />
                }
                <div class="load-words muted small">
                    { match &asked.answer {
                        Some(_) if is_stale => html! { <Busy progress={asked.progress} label="Simulating" /> },
                        Some(Ok(report)) => html! {
                            format!("Over {}: {}.", plots::elapsed(report.duration_seconds), report.load.trim_end_matches('.'))
                        },
                        _ => Html::default(),
                    } }
                </div>
            </section>
            if let Some(Ok(report)) = asked.answer {
                <Timeline page={page.clone()} report={report.clone()} {query} />
                <Remedies page={page.clone()} report={report.clone()} {is_stale} node={remedies} />
                <Working report={report.clone()} />
                <Assumptions header={report.header.clone()} />
                <HandOver page={page.clone()} args={named.arguments("simulate")} />
            }
        </div>
    }
}

fn summary(report: &SimulateReport, remedies: &NodeRef) -> Html {
    let remedies = remedies.clone();
    let onclick = move |_| remedies.cast::<Element>().iter().for_each(Element::scroll_into_view);
    let problems = report.runs.first().map_or(&[][..], |run| &run.summary.problems);
    let others: Vec<_> =
        problems.iter().map(|it| it.message.clone()).filter(|it| !report.summary.contains(it)).collect();
    html! {
        <Summary tone={if problems.is_empty() { Tone::Good } else { Tone::Warn }} text={report.summary.clone()}>
            if !others.is_empty() {
                <Lines lines={others} noun="problems" class="plain rest" />
            }
            if !report.remedies.is_empty() {
                <button type="button" class="link" {onclick}>{ "See the remedies" }</button>
            }
        </Summary>
    }
}

fn empty(page: &Page) -> Html {
    let scalable = |kind: &str| matches!(kind, "Deployment" | "StatefulSet");
    let workload = page.workload().into_iter().chain(&page.check.workloads).find(|it| scalable(&it.kind));
    // The samples are the ratchet's, turned on the user's own workload.
    let sample = |kind: &str| {
        let text = example::objects("ratchet", &[kind]);
        let Some(workload) = workload else {
            return format!("{}---\n{text}", example::objects("ratchet", &["Deployment"]));
        };
        let [name, namespace] = [&workload.name, &workload.namespace].map(|it| serde_json::Value::from(it.as_str()));
        text.replace("kind: Deployment, name: web}", &format!("kind: {}, name: {name}}}", workload.kind)).replacen(
            "\n  name: web\n",
            &format!("\n  name: {name}\n  namespace: {namespace}\n"),
            1,
        )
    };
    html! {
        <Empty
            page={page.clone()}
            title="No autoscaler yet"
            text="Add a HorizontalPodAutoscaler, a VerticalPodAutoscaler or KEDA's ScaledObject, to see what it does over days of load."
            insert={vec![("Insert an HPA", sample("HorizontalPodAutoscaler")), ("Insert a VPA", sample("VerticalPodAutoscaler"))]}
            kubectl="kubectl get deploy,hpa -o yaml"
        />
    }
}
