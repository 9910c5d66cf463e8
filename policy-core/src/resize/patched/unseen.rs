//! What a cluster gives a pod and its manifest cannot show. A JSON patch that tests for it is taken at its word.

use serde_json::{Map, Value};

use super::identity;

/// From the server, its admission plugins, the pod's controller, the scheduler and the kubelet.
const ADDED: [&str; 11] = [
    "/metadata/creationTimestamp",
    "/metadata/generateName",
    "/metadata/generation",
    "/metadata/labels/controller-revision-hash",
    "/metadata/labels/pod-template-hash",
    "/metadata/ownerReferences",
    "/spec/nodeName",
    "/spec/preemptionPolicy",
    "/spec/priority",
    "/spec/tolerations",
    "/status",
];
/// No such field lies deeper.
const DEEPEST: usize = 8;

/// `is_dumped` says that the pod is from a cluster, and so shows what it has.
pub(super) fn trust_tests(stored: &mut Value, patch: &Value, is_dumped: bool, warnings: &mut Vec<String>) {
    for test in patch.as_array().into_iter().flatten().filter(|operation| operation["op"] == "test") {
        let (path, value) = (test["path"].as_str().unwrap_or_default(), &test["value"]);
        let key = path.strip_prefix("/metadata/").filter(|key| identity::KEYS.contains(key) && value.is_string());
        let is_under =
            |field: &&str| path.strip_prefix(*field).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        let is_unseen = key.is_some() || (!is_dumped && ADDED.iter().any(is_under));
        if !is_unseen || value.is_null() || path.matches('/').count() > DEEPEST {
            continue;
        }
        if let Some(slot) = slot(stored, path).filter(|slot| slot.is_null()) {
            *slot = value.clone();
            warnings.push(warning(key.unwrap_or(path), value));
        }
    }
}

pub(super) fn warning(field: &str, value: &Value) -> String {
    format!("The input does not give the pod's {field}. The server refuses the patch unless it is {value}.")
}

/// Makes the parents that are missing. A map can stand for a list, since a pointer does not tell them apart.
fn slot<'v>(object: &'v mut Value, pointer: &str) -> Option<&'v mut Value> {
    pointer.split('/').skip(1).try_fold(object, |parent, token| {
        if parent.is_null() {
            *parent = Map::new().into();
        }
        Some(parent.as_object_mut()?.entry(token.replace("~1", "/").replace("~0", "~")).or_insert(Value::Null))
    })
}
