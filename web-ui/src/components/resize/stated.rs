//! A workload's entry in the Scenario's `resizes`.

use policy_api::{Amounts, Change, Patch, PatchType, SizeChange};
use serde_json::Value;

use crate::components::form::{Named, edit_list, items, quantity, set, text};

const PATCH_TYPES: [(PatchType, &str); 2] = [(PatchType::Merge, "merge"), (PatchType::Json, "json")];

/// One of a pod's values.
#[derive(Clone, PartialEq)]
pub(super) struct Field {
    /// Absent for the pod level.
    pub(super) container: Option<String>,
    /// `requests` or `limits`.
    pub(super) section: &'static str,
    pub(super) resource: &'static str,
}

impl Field {
    pub(super) fn asked<'a>(&self, changes: &'a [SizeChange]) -> Option<&'a str> {
        let change = changes.iter().find(|change| change.container == self.container)?;
        (if self.section == "limits" { &change.limits } else { &change.requests }).get(self.resource)
    }
}

pub(super) fn read(spec: &Value, workload: &Named) -> Option<Change> {
    let entry = workload.find(items(&spec["resizes"]))?;
    if let Some(text) = text(&entry["patch"]) {
        let named = PATCH_TYPES.into_iter().find(|(_, name)| entry["patchType"] == *name);
        return Some(Change::Patch(Patch { patch_type: named.map(|(it, _)| it).unwrap_or_default(), text }));
    }
    let change = |container: Option<&String>, sizes: &Value| {
        let amounts = |section: &str| -> Amounts {
            let entries = sizes[section].as_object().into_iter().flatten();
            entries.filter_map(|(resource, value)| Some((resource.clone(), text(value)?))).collect()
        };
        let (pod_level, container) = (container.is_none(), container.cloned());
        SizeChange { container, pod_level, requests: amounts("requests"), limits: amounts("limits") }
    };
    let containers = entry["containers"].as_object().into_iter().flatten();
    let pod_level = entry.get("podLevel").map(|sizes| change(None, sizes));
    Some(Change::Sizes(
        pod_level.into_iter().chain(containers.map(|(name, sizes)| change(Some(name), sizes))).collect(),
    ))
}

/// A blank takes the field out of the resize. Any patch gives way.
pub(super) fn write_field(spec: &mut Value, workload: &Named, field: &Field, typed: &str) {
    edit(spec, workload, |entry| {
        ["patch", "patchType"].into_iter().for_each(|key| set(entry, &[key], None));
        set_size(entry, field.container.as_deref(), field.section, field.resource, typed);
    });
}

/// Replaces all that was asked.
pub(super) fn write(spec: &mut Value, workload: &Named, change: &Change) {
    edit(spec, workload, |entry| {
        ["patch", "patchType", "containers", "podLevel"].into_iter().for_each(|key| set(entry, &[key], None));
        match change {
            Change::Sizes(changes) => {
                for SizeChange { container, requests, limits, .. } in changes {
                    for (section, amounts) in [("requests", requests), ("limits", limits)] {
                        for (resource, value) in amounts.iter() {
                            set_size(entry, container.as_deref(), section, resource, value);
                        }
                    }
                }
            }
            Change::Patch(Patch { patch_type, text }) => {
                let named = PATCH_TYPES.into_iter().find(|(known, _)| known == patch_type);
                set(entry, &["patchType"], named.map(|(_, name)| name.into()));
                set(entry, &["patch"], Some(format!("{}\n", text.trim_end()).into()));
            }
            Change::Scenario => {}
        }
    });
}

fn set_size(entry: &mut Value, container: Option<&str>, section: &str, resource: &str, typed: &str) {
    match container {
        Some(name) => set(entry, &["containers", name, section, resource], quantity(typed)),
        None => set(entry, &["podLevel", section, resource], quantity(typed)),
    }
}

/// An entry that asks for nothing is dropped.
fn edit(spec: &mut Value, workload: &Named, change: impl FnOnce(&mut Value)) {
    edit_list(spec, &["resizes"], |list| {
        let place = list.iter().rposition(|entry| workload.fits(entry)).unwrap_or_else(|| {
            list.push(workload.entry(&workload.reference()));
            list.len() - 1
        });
        change(&mut list[place]);
        if ["patch", "containers", "podLevel"].iter().all(|key| list[place].get(key).is_none()) {
            list.retain(|entry| !workload.fits(entry));
        }
    });
}
