use policy_api::{QosClass, Readiness, WorkloadReport};
use yew::prelude::*;

use super::listing;
use crate::components::parts::{Badge, PlaceLink, Tone};
use crate::page::Page;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) page: Page,
    /// In the report.
    pub(super) row: usize,
    /// In the table.
    pub(super) place: usize,
}

#[component]
pub(super) fn WorkloadRow(Props { page, row, place }: &Props) -> Html {
    let Some(workload) = page.check.workloads.get(*row) else { return Html::default() };
    let WorkloadReport { kind, namespace, name, file, line, replicas, admitted_replicas, .. } = workload;
    let is_selected = page.selected == Some(*row);
    let onclick = {
        let (page, row) = (page.clone(), *row);
        move |_| page.select(row)
    };
    let refusal = match *admitted_replicas {
        some if some < *replicas => format!("{some} of {replicas}"),
        _ => "refused".to_owned(),
    };

    html! {
        <tr class={classes!(is_selected.then_some("selected"))} aria-rowindex={(place + 2).to_string()} {onclick}>
            <th scope="row">
                <button type="button" class="name" title={name.clone()} aria-pressed={is_selected.to_string()}>{ name }</button>
                <div class="where">
                    <span class="muted" title={format!("{kind} in {namespace}")}>{ kind }{ " in " }{ namespace }</span>
                    <PlaceLink page={page.clone()} file={file.clone()} line={*line} />
                </div>
            </th>
            <td>
                if workload.admitted {
                    <span class="mono">{ replicas }</span>
                } else {
                    <Badge tone={Tone::Bad} text={refusal} />
                }
            </td>
            <td>{ workload.qos_class.map_or("unknown", QosClass::as_str) }</td>
            { size(workload, "cpu") }
            { size(workload, "memory") }
            <td>{ listing::readiness(workload).map(readiness_badge) }</td>
        </tr>
    }
}

pub(super) fn readiness_badge(readiness: Readiness) -> Html {
    let tone = match readiness {
        Readiness::Live => Tone::Good,
        Readiness::Restart => Tone::Warn,
        Readiness::Impossible => Tone::Neutral,
    };
    html! { <Badge {tone} text={readiness.as_str()} /> }
}

fn size(workload: &WorkloadReport, resource: &str) -> Html {
    let limit = workload.limits.get(resource).filter(|_| workload.unlimited.iter().all(|name| name != resource));
    html! {
        <td class="mono">
            if workload.qos_class.is_some() {
                <div>{ workload.requests.get(resource).unwrap_or("none") }</div>
                <div class="muted">{ limit.unwrap_or("no limit") }</div>
            }
        </td>
    }
}
