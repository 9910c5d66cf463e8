use std::rc::Rc;

use plots::{Place, Stack};
use policy_api::{ReplicaCount, SpilloverReport, Target};
use serde_json::Value;
use yew::prelude::*;

use super::rung_colour;
use crate::components::form::{Named, Scenario, Slider, Stretch, TextField, edit_list, items, set};
use crate::page::Page;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) page: Page,
    pub(super) scenario: Scenario,
    pub(super) named: Named,
    pub(super) count: u32,
    pub(super) swept: Option<Rc<SpilloverReport>>,
}

/// A workload's replica count. The track has the colour of the last place that its pods reach.
#[component]
pub(super) fn Replicas(Props { page, scenario, named, count, swept }: &Props) -> Html {
    let home = named.row.map(|row| page.check.workloads[row].replicas);
    let stack = swept.as_ref().and_then(|report| report.sweep.as_ref()).map(Stack::of);
    let mut stretches = Vec::<Stretch>::new();
    for layer in stack.iter().flat_map(|stack| &stack.layers) {
        let class = match layer.place {
            Place::Rung(index) => rung_colour(index),
            Place::ExistingNodes => "series-6",
            Place::Undecided => "deferred",
            Place::Pending | Place::Refused => "refused",
        };
        if let Some(from) = layer.from {
            stretches.insert(stretches.partition_point(|other| other.from <= from), Stretch { from, class });
        }
    }

    let is_overridden = scenario.spec["capacity"]["atMaxReplicas"] == true;
    let (writer, workload) = (scenario.clone(), named.clone());
    let on_count = Callback::from(move |count: Option<u32>| {
        let (workload, count) = (workload.clone(), count.filter(|count| is_overridden || Some(*count) != home));
        writer.slide(move |spec| write(spec, &workload, count));
    });
    let (on_typed, context) = (on_count.clone(), page.clone());
    let on_change = move |typed: String| match typed.trim() {
        "" => on_typed.emit(None),
        typed => match typed.parse::<i32>().ok().and_then(|count| u32::try_from(count).ok()) {
            None => context.notify("The number of replicas is a whole number, such as 40."),
            count => on_typed.emit(count),
        },
    };
    let was = home.filter(|home| home != count);
    html! {
        <div class={classes!("size", was.is_some().then_some("changed"))}>
            <p>
                { format!("Replicas of {}", named.object.name) }
                if let Some(was) = was {
                    <span class="muted small">{ format!(" was {was}") }</span>
                }
            </p>
            <TextField label="Replicas" value={count.to_string()} hides_label=true {on_change} />
            <Slider
                label="Replicas"
                position={*count}
                end={stack.as_ref().map_or(0, Stack::end)}
                spoken={format!("{count} replicas")}
                {stretches}
                {home}
                on_move={on_count.reform(Some)}
            />
        </div>
    }
}

/// Every count of the Scenario.
pub(super) fn stated(spec: &Value) -> Vec<ReplicaCount> {
    let entry = |entry: &Value| {
        let named = entry["workload"].as_str().map(Target::parse).unwrap_or_default();
        let target = Target { namespace: entry["namespace"].as_str().map(str::to_owned), ..named };
        Some(ReplicaCount { target, replicas: entry["count"].as_u64()?.try_into().ok()? })
    };
    items(&spec["capacity"]["replicas"]).iter().filter_map(entry).collect()
}

pub(super) fn count(spec: &Value, workload: &Named) -> Option<u32> {
    workload.find(items(&spec["capacity"]["replicas"]))?["count"].as_u64()?.try_into().ok()
}

fn write(spec: &mut Value, workload: &Named, count: Option<u32>) {
    edit_list(spec, &["capacity", "replicas"], |list| {
        let Some(count) = count else { return list.retain(|entry| !workload.fits(entry)) };
        let place = list.iter().rposition(|entry| workload.fits(entry)).unwrap_or_else(|| {
            list.push(workload.entry(&workload.reference()));
            list.len() - 1
        });
        set(&mut list[place], &["count"], Some(count.into()));
    });
}
