//! "Did you mean": the field that an unknown key is a misspelling of, or the place where it belongs.

use crate::manifest::schema::{Field, Struct};
use crate::model::names;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Advice {
    Rename(&'static str),
    /// It is a misspelling of a key that its map has already, so that renaming it would lose one of the two.
    Merge(&'static str),
    /// It belongs under this path, relative to where it stands.
    MoveDown(String),
    /// It belongs further out, beside the named key.
    MoveUp(&'static str),
}

/// `ancestors` are the enclosing structs, outermost first, each with the field that leads inward.
pub(in crate::model) fn advise(key: &str, within: &Struct, ancestors: &[(&Struct, &'static str)]) -> Option<Advice> {
    // Of a struct that is only partly described, nothing but a near miss can be told from a field that is fine.
    if within.is_open {
        return closest(key, within.fields.iter().map(|field| field.name), 1).map(Advice::Rename);
    }
    let is_resource = within.name == "ResourceRequirements" && names::is_for_containers(key);
    let above = || ancestors.iter().rev().take(2).find(|(outer, _)| outer.field(key).is_some());
    (closest(key, within.fields.iter().map(|field| field.name), 1).map(Advice::Rename))
        .or_else(|| is_resource.then(|| Advice::MoveDown("requests` or `limits".to_owned())))
        .or_else(|| towards_containers(key, within).map(Advice::MoveDown))
        .or_else(|| within_capacity_object(key, within).map(Advice::MoveDown))
        .or_else(|| above().map(|(_, beside)| Advice::MoveUp(beside)))
        .or_else(|| closest(key, within.fields.iter().map(|field| field.name), 2).map(Advice::Rename))
}

fn closest(key: &str, names: impl Iterator<Item = &'static str>, edits: usize) -> Option<&'static str> {
    let key = key.to_ascii_lowercase().replace(['_', '-'], "");
    let near = names.filter(|name| name.len().abs_diff(key.len()) <= edits);
    let scored = near.map(|name| (strsim::osa_distance(&key, &name.to_ascii_lowercase()), name));
    scored.filter(|(distance, name)| *distance <= edits && distance * 3 < name.len()).min().map(|(_, name)| name)
}

/// A label or a limit that stands one level too high, or the only field further in that has this name.
fn within_capacity_object(key: &str, within: &Struct) -> Option<String> {
    let is_misspelt = closest(key, within.fields.iter().map(|field| field.name), 2).is_some();
    match within.name {
        _ if is_misspelt => None,
        "CapacityQuota.spec.selector" => Some("matchLabels".to_owned()),
        "CapacityQuota.spec.limits" => {
            (key == "nodes" || names::is_for_containers(key)).then(|| "resources".to_owned())
        }
        name if name.starts_with("ComputeClass") || name.starts_with("CapacityQuota") => {
            let has_key = |field: &&Field| field.shape.as_struct().is_some_and(|inner| inner.field(key).is_some());
            let mut holders = within.fields.iter().filter(has_key);
            holders.next().filter(|_| holders.next().is_none()).map(|field| field.name.to_owned())
        }
        _ => None,
    }
}

/// Looks along the fields that lead from a workload to a container's resources. A misplaced `resources` is taken to be
/// a container's, not the pod's.
fn towards_containers(key: &str, mut within: &Struct) -> Option<String> {
    const WAY: [&str; 5] = ["jobTemplate", "template", "spec", "containers", "resources"];
    let mut path = Vec::new();
    while let Some(field) = WAY.iter().find_map(|name| within.field(name)) {
        within = field.shape.as_struct()?;
        path.push(field.name);
        if within.field(key).is_some() && !(key == "resources" && within.name == "PodSpec") {
            return Some(path.join(".").replace("containers", "containers[]"));
        }
    }
    None
}
