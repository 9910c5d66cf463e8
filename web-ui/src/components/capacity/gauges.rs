use std::rc::Rc;

use policy_api::{CapacityUse, CappedResource, SpilloverReport};
use yew::prelude::*;

use crate::components::form::{Scenario, TextField, quantity, text};
use crate::components::parts::{Badge, Tone};
use crate::hooks::use_cap_from;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) report: Rc<SpilloverReport>,
    pub(super) scenario: Scenario,
}

/// How much of each quota and limit the nodes use. A CapacityQuota's limit can be tried at another value.
#[component]
pub(super) fn Gauges(Props { report, scenario }: &Props) -> Html {
    let (shown, more) = use_cap_from(6, report.quotas.len(), "quotas");
    html! {
        if shown > 0 {
            <section class="stack" aria-label="Quotas">
                <h2>{ "Quotas" }</h2>
                for quota in &report.quotas[..shown] {
                    <div class="gauges">
                        <p class="row">
                            <b>{ &quota.name }</b>
                            <span class="muted mono">{ &quota.selector }</span>
                            if !quota.enforced {
                                <Badge tone={Tone::Bad} text="ignored" />
                            }
                        </p>
                        for resource in &quota.resources {
                            { gauge(quota, resource, scenario) }
                        }
                        <p class="muted small">
                            for resource in &quota.resources {
                                if let Some(left) = &resource.stranded {
                                    <b>{ format!("{left} {} is stranded: too little for a node. ", resource.name) }</b>
                                }
                            }
                            { &quota.explanation }
                        </p>
                    </div>
                }
                { more }
            </section>
        }
    }
}

fn gauge(quota: &CapacityUse, resource: &CappedResource, scenario: &Scenario) -> Html {
    let percent = (resource.fraction * 100.0 + 1e-6) as u32;
    let tone = (resource.fraction > 1.0).then_some(Tone::Bad.class());
    let stated = text(&scenario.spec["capacity"]["limits"][&quota.name][&resource.name]);
    let on_change =
        scenario.setter(&["capacity", "limits", &quota.name, &resource.name], |typed: String| quantity(&typed));
    html! {
        <div class={classes!("gauge", tone, stated.is_some().then_some("changed"))}>
            <span>{ &resource.name }<span class="muted">{ format!(" {percent}%") }</span></span>
            <svg aria-hidden="true">
                <rect width="100%" height="100%" />
                <rect class="used" width={format!("{}%", percent.min(100))} height="100%" />
            </svg>
            <span class="mono">{ format!("{} of", resource.used) }</span>
            if quota.kind == "CapacityQuota" {
                <TextField
                    label={format!("Limit on {} of {}", resource.name, quota.name)}
                    value={stated.unwrap_or_else(|| resource.limit.clone())}
                    hides_label=true
                    {on_change}
                />
            } else {
                <span class="mono">{ &resource.limit }</span>
            }
        </div>
    }
}
