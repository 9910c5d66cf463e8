//! A workload's entry in the Scenario's `loads`.

use serde_json::Value;

use crate::components::form::{Named, edit_list, items, set};

/// Where in an entry a value over time stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Curve {
    Cpu,
    /// The place in `metrics`, and the key there.
    Metric(usize, &'static str),
}

impl Curve {
    /// Those that the entry states first, and CPU demand in any case.
    pub(super) fn all(entry: &Value) -> Vec<(Self, String)> {
        let metrics = items(&entry["metrics"]).iter().enumerate().filter_map(|(place, metric)| {
            let key = ["arrivals", "value"].into_iter().find(|key| metric[*key].is_object())?;
            Some((Self::Metric(place, key), format!("{} {key}", metric["name"].as_str().unwrap_or("metric"))))
        });
        let mut all: Vec<_> = metrics.collect();
        all.insert(if entry["cpu"].is_object() { 0 } else { all.len() }, (Self::Cpu, "CPU, in cores".to_owned()));
        all
    }

    pub(super) fn of(self, entry: &Value) -> &Value {
        match self {
            Self::Cpu => &entry["cpu"],
            Self::Metric(place, key) => &entry["metrics"][place][key],
        }
    }

    pub(super) fn set(self, entry: &mut Value, field: &str, value: Option<Value>) {
        match self {
            Self::Cpu => set(entry, &["cpu", field], value),
            Self::Metric(place, key) => edit_list(entry, &["metrics"], |metrics| {
                metrics.get_mut(place).into_iter().for_each(|metric| set(metric, &[key, field], value.clone()));
            }),
        }
    }
}

pub(super) fn entry<'a>(spec: &'a Value, workload: &Named) -> &'a Value {
    static NONE: Value = Value::Null;
    workload.find(items(&spec["loads"])).unwrap_or(&NONE)
}

/// An entry that is for all workloads is left to the others, and this one gets a copy.
pub(super) fn edit(spec: &mut Value, workload: &Named, change: impl FnOnce(&mut Value)) {
    edit_list(spec, &["loads"], |list| {
        let found = list.iter().rposition(|entry| workload.fits(entry));
        // Of a workload that is not in the input, only the autoscaler's name is known.
        let is_known = workload.row.is_some() && !workload.object.name.is_empty();
        let place = match found {
            Some(place) if !is_known || list[place].get("workload").is_some() => place,
            None if !is_known => {
                list.insert(0, Value::Null);
                0
            }
            _ => {
                let mut entry = found.map(|place| list[place].clone()).unwrap_or_default();
                for (key, value) in workload.entry(&workload.object.name).as_object().into_iter().flatten() {
                    set(&mut entry, &[key], Some(value.clone()));
                }
                list.push(entry);
                list.len() - 1
            }
        };
        change(&mut list[place]);
    });
}
