//! A patch needs the stored pod whole. That is its source, with what the server has filled in laid over it.

mod identity;

use policy_api::PatchType;
use serde_json::{Map, Value, json};

use super::Subject;
use crate::admission::{Cause, qos};
use crate::manifest::schema::Struct;
use crate::manifest::{self, Rereader, patch};
use crate::model::strict::{self, FaultKind};
use crate::model::{Container, Gate, Kind, Pod, PodSpec, Release, Resources, Section};

pub(super) fn apply<'a>(
    subject: &Subject<'a>,
    sources: &mut Rereader<'a>,
    patch_type: PatchType,
    patch: &Value,
    release: Release,
    warnings: &mut Vec<String>,
) -> Result<PodSpec, Box<Cause>> {
    let schema = Struct::named(Kind::Pod.name());
    let mut stored = stored_json(subject, sources, release);
    identity::complete(&mut stored, patch, warnings);
    let mut object = stored.clone();
    patch::apply(&mut object, schema, patch_type, patch)
        .map_err(|error| Cause::plain(error.message).why(error.why).fix(error.fix))?;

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
            format!("a volume is not resized this way. A PersistentVolumeClaim is expanded by editing the claim, and the sizeLimit of a memory-backed emptyDir needs {}", release.way_to(volumes))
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

fn stored_json<'a>(subject: &Subject<'a>, sources: &mut Rereader<'a>, release: Release) -> Value {
    let head = &subject.source.head;
    let source =
        sources.object(&head.origin).map(|object| object.at(head.kind.template_keys()).map(|pod| pod.to_json()));
    let mut pod = as_object(source.flatten().unwrap_or_default());
    let (mut metadata, mut spec) = (as_object(pod["metadata"].take()), as_object(pod["spec"].take()));
    let model = &subject.pod.spec;

    metadata["name"] = head.meta.name.as_str().into();
    set_or_remove(&mut metadata, "namespace", head.meta.namespace.as_deref().map(Value::from));
    pod["status"] = as_object(pod["status"].take());
    pod["status"]["qosClass"] = qos::of(&subject.pod, release).as_str().into();
    for (key, containers) in [("initContainers", &model.init_containers), ("containers", &model.containers)] {
        let typed = |index: usize| as_object(spec[key].get(index).cloned().unwrap_or_default());
        let list: Vec<_> =
            containers.iter().enumerate().map(|(index, container)| container_json(typed(index), container)).collect();
        set_or_remove(&mut spec, key, (!list.is_empty()).then(|| list.into()));
    }
    set_or_remove(&mut spec, "resources", model.resources.as_ref().map(resources_json));
    set_or_remove(&mut spec, "restartPolicy", Some(model.restart_policy.as_deref().unwrap_or("Always").into()));
    set_or_remove(&mut spec, "overhead", (!model.overhead.is_empty()).then(|| json!(model.overhead.amounts())));
    (pod["apiVersion"], pod["kind"], pod["metadata"], pod["spec"]) = ("v1".into(), "Pod".into(), metadata, spec);
    pod
}

fn as_object(value: Value) -> Value {
    if value.is_object() { value } else { Map::new().into() }
}

fn set_or_remove(object: &mut Value, key: &str, value: Option<Value>) {
    match (value, object.as_object_mut()) {
        (Some(value), Some(map)) => drop(map.insert(key.to_owned(), value)),
        (None, Some(map)) => drop(map.remove(key)),
        (_, None) => {}
    }
}

fn container_json(mut typed: Value, container: &Container) -> Value {
    let policies: Vec<_> = container
        .resize_policy
        .iter()
        .map(|(resource, policy)| json!({"resourceName": resource.as_str(), "restartPolicy": policy.as_str()}))
        .collect();
    (typed["name"], typed["image"]) = (container.name.as_str().into(), container.image.as_str().into());
    typed["resources"] = resources_json(&container.resources);
    set_or_remove(&mut typed, "resizePolicy", (!policies.is_empty()).then(|| policies.into()));
    set_or_remove(&mut typed, "restartPolicy", container.restart_policy.as_deref().map(Value::from));
    typed
}

pub(super) fn resources_json(resources: &Resources) -> Value {
    let sections = Section::BOTH.into_iter().filter(|section| !resources[*section].is_empty());
    let mut json: Value = sections.map(|section| (section.key(), json!(resources[section].amounts()))).collect();
    let claims: Vec<_> = resources
        .claims
        .iter()
        .map(|(name, request)| json!({"name": name.as_str(), "request": request.as_str()}))
        .collect();
    set_or_remove(&mut json, "claims", (!claims.is_empty()).then(|| claims.into()));
    json
}
