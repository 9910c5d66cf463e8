//! A patch, applied to the whole stored pod and decoded again.

mod identity;
mod stored;
mod unseen;

use policy_api::PatchType;
use serde_json::Value;

use super::Subject;
use crate::admission::Cause;
use crate::manifest::schema::Struct;
use crate::manifest::{self, Rereader, patch};
use crate::model::strict::{self, FaultKind};
use crate::model::{Gate, Kind, Pod, PodSpec, Release};
pub(super) use stored::resources_json;

pub(super) fn apply<'a>(
    subject: &Subject<'a>,
    sources: &mut Rereader<'a>,
    patch_type: PatchType,
    patch: &Value,
    release: Release,
    warnings: &mut Vec<String>,
) -> Result<PodSpec, Box<Cause>> {
    let schema = Struct::named(Kind::Pod.name());
    let mut stored = stored::of(subject, sources, release);
    unseen::trust_tests(&mut stored, patch, subject.pod.status.is_some(), warnings);
    let mut object = stored.clone();
    patch::apply(&mut object, schema, patch_type, patch)
        .map_err(|error| Cause::plain(error.message).why(error.why).fix(error.fix))?;
    stored::fill_in(&mut object);

    let (name, new_name) = (&stored["metadata"]["name"], &object["metadata"]["name"]);
    if name != new_name && subject.source.head.kind == Kind::Pod {
        let [name, new_name] = [name, new_name].map(patch::go_syntax);
        let cause =
            Cause::plain(format!("the name of the object ({new_name}) does not match the name on the URL ({name})"));
        return Err(cause.why("The patch renames the pod.").fix("Leave metadata.name out of it.").into());
    }

    // A strategic patch is decoded straight into a pod, whatever it says that it is.
    if let Some(error) = identity::changed_type(&object).filter(|_| patch_type != PatchType::Strategic) {
        let cause = undecodable(patch, &error).why("The patch makes the pod something else.");
        return Err(cause.fix("Leave kind and apiVersion out of it.").into());
    }
    identity::check(&mut stored, &object, warnings)?;

    let text = object.to_string();
    let tree = manifest::parse(&text)
        .map_err(|_| undecodable(patch, "the pod is nested too deeply").why("The patch makes the pod too deep."))?;
    let (root, schema) = tree
        .root()
        .filter(|root| root.is_map())
        .zip(schema)
        .ok_or_else(|| undecodable(patch, "the result is not a pod"))?;
    let mut faults = strict::check(root, schema, false);
    let changed = changed_paths(&stored, &object);
    faults.retain(|fault| fault.applies_in(release) && changed.iter().any(|path| fault.path.starts_with(path)));
    if let Some((fault, error)) = faults.iter().find_map(|fault| Some((fault, fault.decoding_error()?))) {
        return Err(undecodable(patch, &error)
            .why(format!("{} cannot take the value that the patch gives it.", fault.path))
            .into());
    }

    let unknown: Vec<_> = faults.iter().filter(|fault| matches!(fault.kind, FaultKind::Unknown { .. })).collect();
    warnings.extend(unknown.iter().map(|fault| {
        format!("unknown field {:?}, which the server ignores. {}", fault.path, fault.suggestion().unwrap_or_default())
    }));
    let known = changed.iter().filter(|path| !unknown.iter().any(|fault| fault.path == **path));
    let discarded = known.filter_map(|path| {
        Some(format!("The server silently discards the change to {path}: {}.", why_discarded(path, release)?))
    });
    warnings.extend(discarded.take(10));
    Ok((*Pod::read(root).spec).clone())
}

fn undecodable(patch: &Value, error: &str) -> Cause {
    Cause::invalid("patch", Value::from(patch::go_syntax(patch)), error)
        .why("The patched pod cannot be decoded.")
        .fix("Write quantities as strings such as \"500m\" or \"512Mi\", and keep each field's type.")
}

pub(super) const EPHEMERAL: &str =
    "an ephemeral container has no resources of its own, and runs on what its pod has to spare";

fn why_discarded(path: &str, release: Release) -> Option<String> {
    let volumes = Gate::InPlacePodVerticalScalingMemoryBackedVolumes;
    let is_taken =
        [".resources", ".resizePolicy"].iter().any(|part| path.contains(part)) || path.ends_with("ontainers");
    match () {
        () if path.starts_with("spec.ephemeralContainers") => Some(EPHEMERAL.to_owned()),
        () if path.starts_with("spec.volumes") => (!release.has(volumes)).then(|| {
            format!(
                "a volume is not resized this way. A PersistentVolumeClaim is expanded by editing the claim, and the \
                 sizeLimit of a memory-backed emptyDir needs {}",
                release.way_to(volumes)
            )
        }),
        () => (!is_taken).then(|| "pods/resize takes only resources".to_owned()),
    }
}

/// The outermost fields that differ.
fn changed_paths(old: &Value, new: &Value) -> Vec<String> {
    fn walk(old: &Value, new: &Value, path: &str, found: &mut Vec<String>) {
        match (old, new) {
            _ if old == new => {}
            (Value::Object(before), Value::Object(after)) => {
                for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
                    walk(&old[key], &new[key], format!("{path}.{key}").trim_start_matches('.'), found);
                }
            }
            (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
                before
                    .iter()
                    .zip(after)
                    .enumerate()
                    .for_each(|(index, (old, new))| walk(old, new, &format!("{path}[{index}]"), found));
            }
            _ => found.push(path.to_owned()),
        }
    }
    let mut found = Vec::new();
    walk(old, new, "", &mut found);
    found
}
