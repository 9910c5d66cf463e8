use policy_api::{Billing, NodeRoom, ResourceRoom};
use yew::prelude::*;

use crate::components::parts::{Badge, Lines, Tone};
use crate::hooks::use_cap_from;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) nodes: Vec<NodeRoom>,
    pub(super) billing: Option<Billing>,
}

/// How full each node would be, who is in the way, and what the scheduler counts meanwhile.
#[component]
pub(super) fn NodeRooms(Props { nodes, billing }: &Props) -> Html {
    let (shown, more) = use_cap_from(2, nodes.len(), "nodes");
    let Some(first) = nodes.first() else { return Html::default() };
    let neighbours: Vec<_> =
        first.neighbours.iter().map(|pod| format!("{}/{}: {}", pod.namespace, pod.name, pod.requests)).collect();
    let place = first.queue.iter().position(|queued| queued.is_target).filter(|_| first.queue.len() > 1);

    html! {
        <section class="stack" aria-label="Room on the node">
            for node in &nodes[..shown] {
                <h2>{ format!("Room on {}", node.name.as_deref().unwrap_or("the Scenario's node")) }</h2>
                { for node.resources.iter().map(|room| bar(room, node.pods)) }
            }
            { more }
            <dl class="facts">
                if !neighbours.is_empty() {
                    <dt>{ "Waits behind" }</dt>
                    <dd><Lines lines={neighbours} noun="pods" class="plain" /></dd>
                }
                if let Some(place) = place {
                    <dt>{ "Retry queue" }</dt>
                    <dd>{ format!("Place {} of {}", place + 1, first.queue.len()) }</dd>
                }
                if let Some(billing) = billing.as_ref().filter(|billing| !billing.consequence.is_empty()) {
                    <dt>{ "Scheduler" }</dt>
                    <dd>
                        { &billing.consequence }
                        if !billing.crowds_out.is_empty() {
                            { format!(" Pending pods that no longer fit: {}.", billing.crowds_out.join(", ")) }
                        }
                    </dd>
                }
            </dl>
        </section>
    }
}

fn bar(room: &ResourceRoom, pods: u32) -> Html {
    let own = if pods == 1 { "this pod" } else { "these pods" };
    let whole = u64::from(room.percent.max(room.percent_before).max(100));
    let place = |percent: u32| format!("{}%", u64::from(percent) * 100 / whole);
    let part = |class: &'static str, until: u32| html! { <rect {class} width={place(until)} y="3" height="14" /> };
    let was = (room.before != room.asked).then(|| format!(" (was {})", room.before));
    html! {
        <div class="room">
            <p class="row">
                <b>{ if room.resource == "cpu" { "CPU" } else { "Memory" } }</b>
                <span><i class="swatch others" />{ format!("other pods {}", room.others) }</span>
                <span><i class="swatch own" />{ format!("{own} {}", room.asked) }{ was }</span>
                <span class="muted end">{ format!("{}% of {}", room.percent, room.allocatable) }</span>
                if let Some(short) = &room.short {
                    <Badge tone={Tone::Bad} text={format!("{short} short")} />
                }
            </p>
            <svg aria-hidden="true">
                { part("over", room.percent) }
                { part("free", 100) }
                { part("growth", room.percent.min(100)) }
                { part("own", room.percent.min(room.percent_before).min(100)) }
                { part("others", room.percent_others.min(100)) }
                <line x1={place(100)} x2={place(100)} y2="100%" />
            </svg>
        </div>
    }
}
