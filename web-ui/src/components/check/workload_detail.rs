use policy_api::{Amounts, DefaultedValue};
use yew::prelude::*;

use super::workload_row::readiness_badge;
use crate::components::parts::{Icon, Lines};
use crate::page::ViewProps;
use crate::view::View;

/// The working behind the selected row.
#[component]
pub(super) fn WorkloadDetail(ViewProps { page }: &ViewProps) -> Html {
    let Some(workload) = page.workload() else { return Html::default() };
    let class = page.check.qos_classes.iter().find(|class| Some(class.qos_class) == workload.qos_class);
    let pod_level = workload.pod_resources.iter().map(|it| format!("pod level: {}", sizes(&it.requests, &it.limits)));
    let containers = workload.containers.iter();
    let containers =
        containers.map(|it| format!("{} {}: {}", it.role.describe(), it.name, sizes(&it.requests, &it.limits)));
    let overhead = (!workload.overhead.is_empty()).then(|| format!("overhead: {}", amounts(&workload.overhead)));
    let lists: [(_, _, Vec<_>); 3] = [
        ("Sizes", "containers", pod_level.chain(containers).chain(overhead).collect()),
        ("Defaulted", "defaulted values", workload.defaults.iter().map(describe).collect()),
        (
            "Pods",
            "pods",
            workload.pods.iter().map(|pod| format!("{}: {}, {}", pod.name, pod.phase, pod.qos_class)).collect(),
        ),
    ];
    let onclick = {
        let page = page.clone();
        move |_| page.show(View::Resize)
    };

    html! {
        <section class="detail" aria-label="Selected workload">
            <div class="section-head">
                <h2>{ format!("{} {}", workload.kind, workload.name) }</h2>
                if !workload.containers.is_empty() {
                    <button type="button" class="small" {onclick}>{ "Try a resize" }<Icon name="arrow" /></button>
                }
            </div>
            <dl class="facts">
                if !workload.messages.is_empty() {
                    <dt>{ "Refused" }</dt>
                    <dd><Lines lines={workload.messages.clone()} noun="messages" class="plain verbatim" /></dd>
                }
                if !workload.qos_reason.is_empty() {
                    <dt>{ "QoS" }</dt>
                    <dd>{ &workload.qos_reason }</dd>
                }
                if let Some(class) = class {
                    <dt>{ "Under pressure" }</dt>
                    <dd>{ &class.under_pressure }</dd>
                }
                for (title, state) in workload.resize.iter().flat_map(|it| [("CPU resize", &it.cpu), ("Memory resize", &it.memory)]) {
                    <dt>{ title }</dt>
                    <dd>{ readiness_badge(state.readiness) }{ " " }{ &state.why }</dd>
                }
                for (title, noun, lines) in lists.into_iter().filter(|(.., lines)| !lines.is_empty()) {
                    <dt>{ title }</dt>
                    <dd><Lines {lines} {noun} class="plain" /></dd>
                }
            </dl>
        </section>
    }
}

fn sizes(requests: &Amounts, limits: &Amounts) -> String {
    let part =
        |noun, list: &Amounts| if list.is_empty() { format!("no {noun}") } else { format!("{noun} {}", amounts(list)) };
    format!("{}; {}", part("requests", requests), part("limits", limits))
}

fn amounts(amounts: &Amounts) -> String {
    amounts.iter().map(|(resource, quantity)| format!("{resource} {quantity}")).collect::<Vec<_>>().join(", ")
}

fn describe(DefaultedValue { container, field, value, source }: &DefaultedValue) -> String {
    format!("{}: {field} is {value}, from {source}", container.as_deref().unwrap_or("pod level"))
}
