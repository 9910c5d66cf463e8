//! Patches that the server will not apply, and odd ones that it will.

use policy_api::PatchType::{Json, Merge, Strategic};
use policy_api::{Change, Outcome, Patch, PatchType, ResizeReport, ResizeRequest, Target};

use crate::support::{Podfit, object, release};

const IDENTITY: &str = "web, namespace: default, uid: u1, resourceVersion: '7'";

fn patched(meta: &str, patch_type: PatchType, patch: &str) -> ResizeReport {
    let container =
        |name| format!("{{name: {name}, image: i, resources: {{requests: {{cpu: 1}}, limits: {{cpu: 4}}}}}}");
    let text = object("Pod", meta, &format!("spec: {{containers: [{}, {}]}}", container("a"), container("b")));
    let change = Change::Patch(Patch { patch_type, text: patch.to_owned() });
    Podfit::with(text)
        .ask(ResizeRequest { options: release("1.34"), target: Target::parse("pod/web"), change })
        .unwrap()
}

#[test]
fn directives_must_agree_with_the_patch() {
    let ordered = |entries: &[&str], order: &[&str]| {
        let list =
            |names: &[&str]| serde_json::Value::from_iter(names.iter().map(|name| serde_json::json!({"name": name})));
        let patch =
            serde_json::json!({"spec": {"containers": list(entries), "$setElementOrder/containers": list(order)}});
        patched("web", Strategic, &patch.to_string()).messages
    };
    assert!(ordered(&["a"], &["b"])[0].starts_with("The order in patch list"));
    assert!(ordered(&["b", "a"], &["a", "b"])[0].starts_with("The order in patch list"));
    assert!(ordered(&["b"], &["a", "b"]).is_empty());

    let retaining = |requests| {
        let resources = format!(r#"{{"$retainKeys": ["limits"], "requests": {requests}}}"#);
        patched(
            "web",
            Strategic,
            &format!(r#"{{"spec": {{"containers": [{{"name": "a", "resources": {resources}}}]}}}}"#),
        )
    };
    assert_eq!(retaining(r#"{"cpu": 2}"#).messages, ["invalid patch format of retainKeys"]);
    assert_eq!(retaining("null").outcome, Outcome::InPlace);
}

#[test]
fn a_patch_may_not_change_which_object_it_is_for() {
    for (patch, ending) in [
        (r#"{"metadata": {"namespace": "z"}}"#, "the namespace sent on the request"),
        (r#"{"metadata": {"uid": "z"}}"#, "field is immutable"),
        (r#"{"metadata": {"resourceVersion": "6"}}"#, "to the latest version and try again"),
        (r#"{"apiVersion": "apps/v1", "kind": "Deployment"}"#, "unknown conversion"),
    ] {
        assert!(patched(IDENTITY, Merge, patch).messages[0].ends_with(ending), "{patch}");
    }
    for (meta, patch_type, patch) in [
        (IDENTITY, Merge, r#"{"metadata": {"uid": null, "resourceVersion": "7"}}"#),
        (IDENTITY, Strategic, r#"{"kind": "Deployment"}"#),
        ("web", Merge, r#"{"metadata": {"resourceVersion": "6"}}"#),
    ] {
        assert_eq!(patched(meta, patch_type, patch).outcome, Outcome::NoChange, "{patch}");
    }
}

#[test]
fn a_json_patch_may_omit_a_value_and_test_what_the_server_fills_in() {
    for op in ["add", "replace"] {
        let patch = format!(r#"[{{"op": "{op}", "path": "/spec/containers/0/resources/requests/cpu"}}]"#);
        assert_eq!(patched("web", Json, &patch).containers[0].requests.get("cpu"), Some("0"));
    }
    for (meta, path, value, outcome) in [
        ("web", "/status/qosClass", "Burstable", Outcome::NoChange),
        ("web", "/status/qosClass", "Guaranteed", Outcome::Rejected),
        ("web", "/metadata/namespace", "default", Outcome::NoChange),
        (IDENTITY, "/metadata/namespace", "other", Outcome::Rejected),
    ] {
        let patch = format!(r#"[{{"op": "test", "path": "{path}", "value": "{value}"}}]"#);
        assert_eq!(patched(meta, Json, &patch).outcome, outcome, "{patch}");
    }
}
