//! What a snapshot keeps of an object: all that bears on an answer, and none of the places where secrets tend to lie.

use policy_api::{TrimmedPage, Unanswerable};
use serde_json::{Map, Value};

use crate::manifest::{self, Node, to_yaml};
use crate::model::{Hints, Kind, Labels};

const UNREAD_IN_CONTAINER: [&str; 4] = ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"];

pub(crate) fn trim(page: &str) -> Result<TrimmedPage, Unanswerable> {
    let tree = manifest::parse(page).ok();
    let root = tree.as_ref().and_then(|tree| tree.root());
    let typed = root.and_then(|root| Some((root, root.text("kind")?, root.text("apiVersion")?)));
    let (root, kind, api_version) =
        typed.ok_or_else(|| Unanswerable::new("the server's reply is not a Kubernetes object"))?;
    let (kind, items): (_, Vec<_>) = match kind.strip_suffix("List") {
        Some(kind) => (kind, root.list("items").filter(|item| item.is_map()).collect()),
        None => (kind, vec![root]),
    };

    let (mut yaml, mut hints) = (String::new(), Hints::default());
    for item in &items {
        let mut object = without_history(*item);
        (object["apiVersion"], object["kind"]) = (api_version.into(), kind.into());
        trim_object(&mut object, Kind::named(kind), &mut hints);
        yaml.extend(["---\n", &to_yaml(&object)]);
    }
    let next = root.at(&["metadata", "continue"]).and_then(Node::as_str).filter(|token| !token.is_empty());
    Ok(TrimmedPage { yaml, objects: items.len() as u32, next: next.map(str::to_owned) })
}

/// `managedFields` is often half of an object.
fn without_history(object: Node<'_>) -> Value {
    let metadata = |node: Node<'_>| -> Value {
        node.entries().filter(|(key, _)| *key != "managedFields").map(|(key, value)| (key, value.to_json())).collect()
    };
    object
        .entries()
        .map(|(key, value)| (key, if key == "metadata" { metadata(value) } else { value.to_json() }))
        .collect()
}

fn trim_object(object: &mut Value, kind: Option<Kind>, hints: &mut Hints) {
    trim_annotations(object);
    match kind {
        Some(kind) if kind.is_workload() => {
            let template = kind.template_keys().iter().try_fold(&mut *object, |holder, key| {
                trim_annotations(holder);
                holder.get_mut(*key)
            });
            template.into_iter().for_each(|pod| trim_pod(pod, hints));
            items_at(object, "/spec/volumeClaimTemplates").for_each(trim_annotations);
            // The arguments of a Rollout's analyses and experiments, and the headers of its routes.
            if let Some(strategy) = object.pointer_mut("/spec/strategy") {
                ["args", "match"].into_iter().for_each(|key| remove_everywhere(strategy, key));
            }
        }
        Some(Kind::Node) => map_at(object, "/status").into_iter().for_each(|status| drop(status.remove("images"))),
        Some(Kind::APIService) => map_at(object, "/spec").into_iter().for_each(|spec| drop(spec.remove("caBundle"))),
        Some(Kind::ScaledObject) => {
            let settings = items_at(object, "/spec/triggers").filter_map(|trigger| map_at(trigger, "/metadata"));
            settings.for_each(|settings| {
                settings.retain(|key, value| !may_be_credential(key, value.as_str().unwrap_or_default()))
            });
        }
        _ => {}
    }
}

/// Long and structured values are other tools' copies of the manifest, or their configuration.
fn trim_annotations(object: &mut Value) {
    let is_kept = |key: &str, text: &str| {
        key == policy_api::IGNORE_ANNOTATION
            || key.starts_with("autoscaling.alpha.kubernetes.io/")
            || (text.len() <= Labels::LONGEST_VALUE
                && !text.contains(['{', '[', '\n'])
                && (text == "true" || !may_be_credential(key, text)))
    };
    if let Some(annotations) = map_at(object, "/metadata/annotations") {
        annotations.retain(|key, value| is_kept(key, value.as_str().unwrap_or_default()));
    }
}

fn trim_pod(pod: &mut Value, hints: &mut Hints) {
    trim_annotations(pod);
    for list in ["/spec/initContainers", "/spec/containers", "/spec/ephemeralContainers"] {
        for container in items_at(pod, list).filter_map(Value::as_object_mut) {
            container.retain(|key, _| !UNREAD_IN_CONTAINER.contains(&key.as_str()));
            hints.keep_only(container);
        }
    }
    // The last lines of a container's log.
    for list in ["/status/initContainerStatuses", "/status/containerStatuses", "/status/ephemeralContainerStatuses"] {
        items_at(pod, list).for_each(|status| remove_everywhere(status, "message"));
    }
}

/// Of an annotation, or a trigger's setting. podfit reads a trigger's thresholds and schedule, never how to connect.
fn may_be_credential(key: &str, text: &str) -> bool {
    const SIGNS: [&str; 10] =
        ["passw", "secret", "token", "credential", "connection", "header", "key", "auth", "host", "url"];
    let key = key.to_ascii_lowercase();
    let is_threshold = ["target", "activation"].iter().any(|start| key.starts_with(start));
    let is_address = text.contains("://") || (text.contains('@') && text.contains(':'));
    is_address || (!is_threshold && SIGNS.iter().any(|sign| key.contains(sign)))
}

fn remove_everywhere(value: &mut Value, key: &str) {
    match value {
        Value::Object(map) => {
            map.remove(key);
            map.values_mut().for_each(|value| remove_everywhere(value, key));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| remove_everywhere(item, key)),
        _ => {}
    }
}

fn map_at<'a>(value: &'a mut Value, pointer: &str) -> Option<&'a mut Map<String, Value>> {
    value.pointer_mut(pointer)?.as_object_mut()
}

fn items_at<'a>(value: &'a mut Value, pointer: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    value.pointer_mut(pointer).and_then(Value::as_array_mut).into_iter().flatten()
}
