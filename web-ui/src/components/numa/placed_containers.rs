use std::rc::Rc;

use policy_api::{Assignment, ContainerRole, CpuOwner, NumaReport, PlacedContainer, Pool};
use yew::prelude::*;

use super::cpu_grid::swatch;
use crate::hooks::use_cap;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) report: Rc<NumaReport>,
}

#[component]
pub(super) fn PlacedContainers(Props { report }: &Props) -> Html {
    let (shown, more) = use_cap(report.containers.len(), "containers");
    let mark = |container: &PlacedContainer| {
        report.mark(&match container.cpu.assignment {
            Assignment::Exclusive => CpuOwner::Container(container.name.clone()),
            Assignment::PodShared => CpuOwner::PodShared,
            Assignment::NodeShared => CpuOwner::NodeShared,
        })
    };
    let facts = [
        ("Pod pool", report.pod_pool.as_ref().map(Pool::describe)),
        ("Pod shared pool", report.shared_pool.as_ref().map(Pool::describe)),
        ("Pod CFS quota", Some(report.cfs_quota.describe())),
    ];
    html! {
        <section class="stack" aria-label="Containers">
            <h2>{ if report.admitted { "What each container gets" } else { "What each container would get" } }</h2>
            <ul class="plain placed">
                for container in &report.containers[..shown] {
                    <li>
                        { swatch(mark(container)) }
                        <h3>
                            { &container.name }
                            if container.role != ContainerRole::App {
                                <span class="muted small">{ " " }{ container.role.describe() }</span>
                            }
                        </h3>
                        <dl class="figures">
                            <div><dt>{ "CPUs" }</dt><dd>{ container.cpu.describe() }</dd></div>
                            <div><dt>{ "Memory" }</dt><dd>{ container.memory.describe() }</dd></div>
                            <div><dt>{ "CFS quota" }</dt><dd>{ container.cfs_quota.describe() }</dd></div>
                        </dl>
                        <p class="muted small">{ &container.reason }</p>
                    </li>
                }
            </ul>
            { more }
            <dl class="facts">
                for (term, fact) in facts.into_iter().filter_map(|(term, fact)| Some((term, fact?))) {
                    <dt>{ term }</dt>
                    <dd>{ fact }</dd>
                }
            </dl>
        </section>
    }
}
