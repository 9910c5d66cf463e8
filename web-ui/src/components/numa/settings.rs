use std::rc::Rc;

use policy_api::NumaReport;
use serde_json::Value;
use yew::prelude::*;

use crate::components::form::{Scenario, TextField, quantity, text};
use crate::components::parts::{Icon, Select};

/// Each label, the Scenario's field, and its values.
const CHOICES: [(&str, &str, &[&str]); 5] = [
    ("Topology policy", "topologyPolicy", &["none", "best-effort", "restricted", "single-numa-node"]),
    ("Scope", "scope", &["container", "pod"]),
    ("CPU policy", "cpuPolicy", &["none", "static"]),
    ("Memory policy", "memoryPolicy", &["None", "Static"]),
    ("PodLevelResourceManagers", GATE, &["false", "true"]),
];
const GATE: &str = "podLevelResourceManagers";
const FIELDS: [(&str, &str); 4] = [
    ("NUMA nodes", "numaNodes"),
    ("CPUs in each", "cpusPerNumaNode"),
    ("Threads a core", "threadsPerCore"),
    ("Reserved CPUs", "reservedCpus"),
];

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) scenario: Scenario,
    pub(super) report: Option<Rc<NumaReport>>,
}

/// The Scenario's `numa`. Each control shows what the answer is for, until it is set.
#[component]
pub(super) fn Settings(Props { scenario, report }: &Props) -> Html {
    let stated = |field: &str| text(&scenario.spec["numa"][field]);
    let in_effect = |field: &str| report.as_deref().and_then(|report| in_effect(report, field));

    let choices = CHOICES.map(|(label, field, values)| {
        let current = stated(field).or(in_effect(field));
        let mut options: Vec<_> = values.iter().map(|value| (*value).to_owned()).collect();
        let chosen = options.iter().position(|option| Some(option) == current.as_ref()).unwrap_or_else(|| {
            options.push(current.unwrap_or_else(|| "as given".to_owned()));
            values.len()
        });
        let on_choose = scenario.setter(&["numa", field], move |place: usize| {
            values.get(place).map(|value| if field == GATE { Value::Bool(*value == "true") } else { (*value).into() })
        });
        html! { <div class={classes!(stated(field).map(|_| "changed"))}><Select {label} {options} {chosen} {on_choose} /></div> }
    });
    let fields = FIELDS.map(|(label, field)| {
        let on_change = scenario.setter(&["numa", field], |typed: String| quantity(&typed));
        let placeholder = in_effect(field).unwrap_or_else(|| "auto".to_owned());
        html! {
            <div class={classes!(stated(field).map(|_| "changed"))}>
                <TextField {label} value={stated(field)} {placeholder} {on_change} />
            </div>
        }
    });
    html! {
        <>
            <div class="controls">{ for choices }</div>
            <div class="controls">
                { for fields }
                <button
                    type="button"
                    class="quiet small last"
                    disabled={scenario.spec.get("numa").is_none()}
                    onclick={scenario.setter(&["numa"], |_| None)}
                >
                    <Icon name="undo" />{ "Reset" }
                </button>
            </div>
        </>
    }
}

fn in_effect(report: &NumaReport, field: &str) -> Option<String> {
    let (managers, cores) = (&report.managers, &report.numa_nodes.first()?.cores);
    Some(match field {
        "topologyPolicy" => managers.topology_policy.clone(),
        "scope" => managers.scope.clone(),
        "cpuPolicy" => managers.cpu_policy.clone(),
        "memoryPolicy" => managers.memory_policy.clone(),
        GATE => managers.pod_level.to_string(),
        "numaNodes" => report.numa_nodes.len().to_string(),
        "cpusPerNumaNode" => cores.iter().map(|core| core.cpus.len()).sum::<usize>().to_string(),
        "threadsPerCore" => cores.first()?.cpus.len().to_string(),
        _ => return None,
    })
}
