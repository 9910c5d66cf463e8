//! The pod as the server has stored it: its source, with what the server fills in laid over that.

use serde_json::{Map, Value, json};

use crate::admission::{implied, qos};
use crate::manifest::Rereader;
use crate::manifest::schema::{Shape, Struct};
use crate::model::{Container, Release, Resources, Section};
use crate::resize::Subject;

pub(super) fn of<'a>(subject: &Subject<'a>, sources: &mut Rereader<'a>, release: Release) -> Value {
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
    set_or_remove(&mut spec, "restartPolicy", model.restart_policy.as_deref().map(Value::from));
    set_or_remove(&mut spec, "overhead", (!model.overhead.is_empty()).then(|| json!(model.overhead.amounts())));
    (pod["apiVersion"], pod["kind"], pod["metadata"], pod["spec"]) = ("v1".into(), "Pod".into(), metadata, spec);
    fill_in(&mut pod);
    pod
}

/// The server does this to the stored pod, and again to the patched one.
pub(super) fn fill_in(pod: &mut Value) {
    let Some(spec) = pod.get_mut("spec").and_then(Value::as_object_mut) else { return };
    // These are given to pods, and not to templates.
    let account = ["serviceAccountName", "serviceAccount"].into_iter().find_map(|key| spec.get(key).cloned());
    let account = account.unwrap_or_else(|| "default".into());
    for (key, value) in [
        ("enableServiceLinks", true.into()),
        ("securityContext", json!({})),
        ("serviceAccount", account.clone()),
        ("serviceAccountName", account),
    ] {
        spec.entry(key).or_insert(value);
    }
    Struct::named("PodSpec").into_iter().for_each(|schema| add_defaults(&mut pod["spec"], schema));
}

fn add_defaults(value: &mut Value, schema: &Struct) {
    if let Value::Array(items) = value {
        return items.iter_mut().for_each(|item| add_defaults(item, schema));
    }
    let Value::Object(fields) = value else { return };
    for field in &schema.fields {
        if let Some(inner) = fields.get_mut(field.name) {
            field.shape.as_struct().into_iter().for_each(|schema| add_defaults(inner, schema));
        } else if let Some(text) =
            implied::default(schema.name, field.name, fields.get("image").and_then(Value::as_str))
        {
            let number = text.parse::<i64>().ok().filter(|_| matches!(field.shape, Shape::Int32 | Shape::Int64));
            fields.insert(field.name.to_owned(), number.map_or_else(|| text.into(), Value::from));
        }
    }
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

pub(in crate::resize) fn resources_json(resources: &Resources) -> Value {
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
