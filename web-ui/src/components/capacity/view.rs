use policy_api::{PlacedWorkload, SpilloverReport, SpilloverRequest, WhatIf};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::replicas::{self, Replicas};
use super::sweep::{SweepChart, use_sweep};
use super::{gauges::Gauges, ladder::Ladders, usd, working::Working};
use crate::components::form::{AnswerSlot, Named, Summary, WhatIfProps, set};
use crate::components::parts::{Assumptions, Busy, Empty, HandOver, Icon, NoAnswer, Select, Tone, grouped};
use crate::example;
use crate::hooks::{Pace, use_answer};
use crate::page::Page;

/// The fields of the Scenario's `capacity` that the controls write.
const WHAT_IFS: [&str; 4] = ["replicas", "atMaxReplicas", "outOfStock", "limits"];
/// A longer list would slow every render.
const MOST_WORKLOADS: usize = 300;

#[component]
pub(crate) fn Capacity(WhatIfProps { page, scenario }: &WhatIfProps) -> Html {
    let scenario = scenario.clone();
    // The slider is answered before the text has its count.
    let replicas = scenario.iter().filter(|it| it.is_pending).flat_map(|it| replicas::stated(&it.spec)).collect();
    let what_if = WhatIf { replicas, ..WhatIf::default() };
    let request = SpilloverRequest { options: page.options.clone(), what_if, ..SpilloverRequest::default() };
    let asked = use_answer(page, Some(page.query(request)), Pace::Now);
    // A mistyped what-if must not take away the field that it was typed in.
    let kept = use_mut_ref(|| None);
    if let Some(Ok(report)) = &asked.answer {
        kept.replace(Some(report.clone()));
    }
    let report = kept.borrow().clone();
    let scalable = report.as_deref().map(scalable).unwrap_or_default();
    let chosen = chosen(&scalable, page);
    let named = scalable.get(chosen).map(|it| Named::new(it.object.clone(), &page.check));
    let stated = scenario.as_ref().zip(named.as_ref()).and_then(|(it, named)| replicas::count(&it.spec, named));
    let count = stated.or(scalable.get(chosen).map(|it| it.replicas)).unwrap_or(0);
    let sweep = use_sweep(page, named.as_ref(), count);

    let (Some(scenario), Some(answer)) = (scenario, asked.answer) else {
        return html! { <div aria-busy="true"><Busy label="Running the node autoscaler" /></div> };
    };
    let has_only_nodes =
        answer.as_ref().is_ok_and(|it| it.classes.is_empty() && it.quotas.is_empty() && it.workloads.is_empty());
    if has_only_nodes || answer.as_ref().err() == Some(&SpilloverRequest::without_subject()) {
        return empty(page);
    }
    let swept = sweep.answer.clone().and_then(Result::ok);
    let swept = swept.filter(|it| it.sweep.as_ref().map(|it| &it.target) == named.as_ref().map(|it| &it.object));
    let capacity = &scenario.spec["capacity"];
    let on_reset = {
        let scenario = scenario.clone();
        move |_| scenario.change(|spec| WHAT_IFS.into_iter().for_each(|key| set(spec, &["capacity", key], None)))
    };
    let on_most = scenario.setter(&["capacity", "atMaxReplicas"], |event: Event| {
        event.target_unchecked_into::<HtmlInputElement>().checked().then_some(true.into())
    });

    html! {
        <div class="what-if capacity" aria-busy={scenario.is_busy.to_string()}>
            <AnswerSlot is_stale={asked.is_stale}>
                { match &answer {
                    Ok(report) => html! { <Summary tone={tone(report)} text={report.summary.clone()} /> },
                    Err(reason) => html! {
                        <>
                            <NoAnswer reason={reason.clone()} />
                            if report.is_some() {
                                <p class="muted small">{ "What follows is the last answer, from before this change." }</p>
                            }
                        </>
                    },
                } }
            </AnswerSlot>
            <section class="card form" aria-label="What if">
                if scalable.len() > 1 {
                    { picker(&scalable, chosen, page) }
                }
                if let Some(named) = named {
                    <Replicas page={page.clone()} scenario={scenario.clone()} {named} {count} swept={swept.clone()} />
                }
                <div class="form-foot">
                    if let Some(report) = &report {
                        { totals(report) }
                    }
                    if !page.check.autoscaled.is_empty() {
                        <label class="tick">
                            <input type="checkbox" checked={capacity["atMaxReplicas"] == true} onchange={on_most} />
                            { "Every autoscaler at its maximum" }
                        </label>
                    }
                    <button
                        type="button"
                        class="quiet small"
                        disabled={WHAT_IFS.iter().all(|key| capacity.get(key).is_none())}
                        onclick={on_reset}
                    >
                        <Icon name="undo" />{ "Reset" }
                    </button>
                </div>
            </section>
            if let Some(report) = report.clone() {
                <Ladders report={report.clone()} scenario={scenario.clone()} />
                <Gauges report={report.clone()} scenario={scenario.clone()} />
                <div aria-busy={sweep.is_stale.to_string()}>
                    { match (swept, sweep.answer) {
                        (Some(swept), _) => html! { <SweepChart report={swept} {count} /> },
                        (None, Some(Err(reason))) if answer.is_ok() => html! { <NoAnswer {reason} /> },
                        (None, _) if sweep.is_stale => html! { <Busy label="Trying other replica counts" /> },
                        (None, _) => Html::default(),
                    } }
                </div>
                <Working report={report.clone()} />
                <Assumptions header={report.header.clone()} />
                <HandOver page={page.clone()} args={vec!["spillover".to_owned()]} />
            }
        </div>
    }
}

fn empty(page: &Page) -> Html {
    let kinds: &[_] = &["ComputeClass", "CapacityQuota", "Deployment"];
    html! {
        <Empty
            page={page.clone()}
            title="No ladder of nodes yet"
            text="Add a ComputeClass or Karpenter's NodePools, and a workload that selects it. A CapacityQuota caps a rung."
            insert={vec![("Insert a class, a quota and a workload", example::objects("commitment", kinds))]}
            kubectl="kubectl get computeclasses,capacityquotas,nodes -o yaml"
        />
    }
}

fn tone(report: &SpilloverReport) -> Tone {
    match report.pending_pods {
        1.. => Tone::Bad,
        0 if report.undecided_pods > 0 || report.workloads.iter().any(|it| it.refused > 0) => Tone::Warn,
        0 => Tone::Good,
    }
}

/// Those that have a class come first, so that a long list does not crowd them out.
fn scalable(report: &SpilloverReport) -> Vec<&PlacedWorkload> {
    let having = |class: bool| report.workloads.iter().filter(move |it| it.class.is_some() == class);
    having(true).chain(having(false)).take(MOST_WORKLOADS).collect()
}

/// The page's workload if it asks for nodes, or else the first.
fn chosen(workloads: &[&PlacedWorkload], page: &Page) -> usize {
    let selected = Named::of_row(page.selected, &page.check);
    let own = workloads.iter().position(|it| Some(&it.object) == selected.as_ref().map(|it| &it.object));
    own.unwrap_or(0)
}

fn picker(workloads: &[&PlacedWorkload], chosen: usize, page: &Page) -> Html {
    let (objects, page): (Vec<_>, _) = (workloads.iter().map(|it| it.object.clone()).collect(), page.clone());
    let options: Vec<_> = objects.iter().map(|it| format!("{}/{} in {}", it.kind, it.name, it.namespace)).collect();
    let on_choose = move |place: usize| {
        let row = objects.get(place).and_then(|object| Named::new(object.clone(), &page.check).row);
        row.into_iter().for_each(|row| page.select(row));
    };
    html! { <Select label="Workload" {options} {chosen} {on_choose} /> }
}

fn totals(report: &SpilloverReport) -> Html {
    let totals = &report.totals;
    let cost = match totals.unpriced_nodes {
        0 => usd(totals.usd_per_hour),
        all if all == totals.new_nodes => "unknown".to_owned(),
        _ => format!("over {}", usd(totals.usd_per_hour)),
    };
    let figures = [
        ("New nodes", grouped(totals.new_nodes as usize)),
        ("Cores requested", format!("{} of {}", totals.requested_cores, totals.provisioned_cores)),
        ("Cost an hour", cost),
        ("Pods Pending", grouped(report.pending_pods as usize)),
    ];
    html! {
        <dl class="figures">
            for (term, figure) in figures {
                <div><dt>{ term }</dt><dd>{ figure }</dd></div>
            }
        </dl>
    }
}
