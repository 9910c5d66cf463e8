use policy_api::{Change, Outcome, ResizeReport, ResizeRequest, Runtime, WorkloadReport};
use yew::prelude::*;

use super::{patch_box::PatchBox, size_form::SizeForm, stated, verdict::Verdict};
use crate::components::form::{AnswerSlot, Named, Summary, WhatIfProps};
use crate::components::parts::{Busy, Empty, HandOver, Headline, Icon, NoAnswer, Tone};
use crate::example;
use crate::hooks::{Pace, use_answer};

#[component]
pub(crate) fn Resize(WhatIfProps { page, scenario }: &WhatIfProps) -> Html {
    let scenario = scenario.clone();
    let is_pasting = use_state(|| false);
    let named = Named::of_row(page.selected, &page.check);
    let stated = scenario.as_ref().zip(named.as_ref()).and_then(|(it, named)| stated::read(&it.spec, named));
    let query = scenario.as_ref().zip(named.as_ref()).map(|(scenario, named)| {
        // Once the text has it, the question is the very one that the command line asks.
        let change = stated.clone().map(|change| if scenario.is_pending { change } else { Change::Scenario });
        page.query(ResizeRequest {
            options: page.options.clone(),
            target: named.target(),
            change: change.unwrap_or_default(),
        })
    });
    // What the Scenario asks is not known until new text has been read.
    let held = use_mut_ref(|| None);
    if scenario.as_ref().is_none_or(|it| it.is_pending || !it.is_busy) {
        held.replace(query);
    }
    let asked = use_answer(page, held.borrow().clone(), Pace::Now);

    let (Some(workload), Some(named)) = (page.workload(), named) else {
        return html! {
            <Empty
                page={page.clone()}
                title="Nothing to resize yet"
                text="Add a Pod, or a workload such as a Deployment. With its Node as well, podfit can tell whether there is room."
                insert={vec![("Insert a Pod", example::objects("jvm-resize", &["Pod"]))]}
                kubectl="kubectl get pod NAME -o yaml"
            />
        };
    };
    let (Some(scenario), Some(answer)) = (scenario, asked.answer) else {
        return html! { <div aria-busy="true"><Busy label="Trying the resize" /></div> };
    };
    let on_change = {
        let (scenario, named) = (scenario.clone(), named.clone());
        Callback::from(move |change: Change| {
            let named = named.clone();
            scenario.change(move |spec| stated::write(spec, &named, &change));
        })
    };
    let changes = if let Some(Change::Sizes(changes)) = &stated { changes.clone() } else { Vec::new() };
    let toggle = is_pasting.clone();

    html! {
        <div class="what-if resize" aria-busy={scenario.is_busy.to_string()}>
            <AnswerSlot is_stale={asked.is_stale}>
                { match &answer {
                    Err(reason) => html! { <NoAnswer reason={reason.clone()} /> },
                    Ok(report) if stated.is_none() && report.outcome == Outcome::NoChange => invitation(workload),
                    Ok(report) => summary(report),
                } }
            </AnswerSlot>
            <section class="card form" aria-label="Sizes">
                <SizeForm
                    page={page.clone()}
                    scenario={scenario.clone()}
                    named={named.clone()}
                    {changes}
                >
                    <button
                        type="button"
                        class="quiet small"
                        aria-expanded={is_pasting.to_string()}
                        onclick={move |_| toggle.set(!*toggle)}
                    >
                        <Icon name="copy" />{ "Paste a patch" }
                    </button>
                    <button
                        type="button"
                        class="quiet small"
                        disabled={stated.is_none()}
                        onclick={on_change.reform(|_| Change::default())}
                    >
                        <Icon name="undo" />{ "Reset" }
                    </button>
                </SizeForm>
                if *is_pasting {
                    <PatchBox page={page.clone()} scenario={scenario.clone()} target={named.target()} />
                }
                if let Some(Change::Patch(patch)) = &stated {
                    <p class="muted">{ "The answer is for this patch, which does more than set sizes. A slider replaces it." }</p>
                    <pre class="code verbatim">{ patch.text.trim_end() }</pre>
                }
            </section>
            if let Ok(report) = answer {
                <Verdict {report} is_asked={stated.is_some()} {on_change} />
            }
            if stated.is_some() {
                <HandOver page={page.clone()} args={named.arguments("resize")} />
            }
        </div>
    }
}

fn invitation(workload: &WorkloadReport) -> Html {
    html! {
        <Headline tone={Tone::Info} text={format!("Move a slider to resize {}.", workload.name)}>
            <p class="rest">{ "Each track shows what a resize to that value would do." }</p>
        </Headline>
    }
}

fn summary(report: &ResizeReport) -> Html {
    let runtimes = || report.containers.iter().filter_map(|container| container.runtime.as_ref());
    let risk = runtimes().find_map(|runtime| runtime.risk.as_ref());
    let tone = match report.outcome {
        Outcome::NoChange => Tone::Neutral,
        Outcome::InPlace if risk.is_none() => Tone::Good,
        Outcome::InPlace | Outcome::Restart | Outcome::Deferred => Tone::Warn,
        Outcome::Blocked | Outcome::Infeasible | Outcome::Rejected => Tone::Bad,
    };
    let mut known = runtimes().filter(|it| it.runtime != Runtime::Unknown);
    let inside = risk.or_else(|| known.find_map(|it| it.memory.as_ref().or(it.cpu.as_ref())));
    html! {
        <Summary {tone} text={report.summary.clone()}>
            if let Some(inside) = inside.filter(|_| report.outcome.lands()) {
                <p class="rest">{ inside }</p>
            }
        </Summary>
    }
}
