use std::rc::Rc;

use policy_api::{PodOutcome, ResizeReport};
use yew::prelude::*;

use crate::components::parts::Lines;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) report: Rc<ResizeReport>,
}

/// What becomes of the class, the containers and the pods.
#[component]
pub(super) fn Effects(Props { report }: &Props) -> Html {
    let reasons = |restarts: bool| -> Vec<String> {
        let containers = report.containers.iter().filter(|it| it.restarts == restarts && !it.reason.is_empty());
        containers.map(|container| format!("{}: {}", container.name, container.reason)).collect()
    };
    let (restarting, others) = (reasons(true), reasons(false));

    html! {
        <section aria-label="Effects">
            <h2>{ "Effects" }</h2>
            <dl class="facts">
                <dt>{ "QoS" }</dt>
                <dd>
                    { format!("{} before, {} after", report.qos_class_before, report.qos_class) }
                    if report.qos_class_asked != report.qos_class {
                        { format!(". The sizes asked for would be {}.", report.qos_class_asked) }
                    }
                </dd>
                <dt>{ "Restarts" }</dt>
                <dd class="restarts">
                    if report.restarts.is_empty() {
                        { "none" }
                    } else {
                        <Lines lines={restarting} noun="containers" class="plain" />
                    }
                </dd>
                if !others.is_empty() {
                    <dt>{ "No restart" }</dt>
                    <dd><Lines lines={others} noun="containers" class="plain" /></dd>
                }
                if report.pods.len() > 1 {
                    <dt>{ "Pods" }</dt>
                    <dd>
                        <Lines lines={report.pods.iter().map(describe).collect::<Vec<_>>()} noun="pods" class="plain" />
                    </dd>
                }
            </dl>
        </section>
    }
}

fn describe(pod: &PodOutcome) -> String {
    let count = if pod.count == 1 { String::new() } else { format!(" ({} pods)", pod.count) };
    let node = pod.node.as_ref().map(|node| format!(" on {node}")).unwrap_or_default();
    format!("{}{count}{node}: {}", pod.name, pod.summary)
}
