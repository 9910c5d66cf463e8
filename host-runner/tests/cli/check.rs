use insta::assert_snapshot;
use serde_json::json;

use crate::run::{column, piped, pod, podfit};

const REQUEST_ABOVE_LIMIT: &str = "{requests: {cpu: 2}, limits: {cpu: 1}}";
const MILLIBYTES: &str = "{requests: {memory: 400m}}";

#[test]
fn a_healthy_deployment() {
    assert_snapshot!(podfit("check examples/web.yaml").report(0));
}

#[test]
fn pods_that_a_limit_range_gets_refused() {
    assert_snapshot!(podfit("check examples/limit-range.yaml").report(1));
}

#[test]
fn a_quota_that_stalls_a_rollout() {
    assert_snapshot!(podfit("check examples/quota-rollout.yaml --fail-on warning").report(1));
}

#[test]
fn a_fragment() {
    assert_snapshot!(podfit("check examples/fragment.yaml").report(0));
}

#[test]
fn a_quota_that_lets_some_replicas_in_shows_how_many() {
    let manifests = include_str!("../../../examples/quota-rollout.yaml").replace("replicas: 4", "replicas: 7");
    let report = piped("check", &manifests).report(1);
    assert!(report.lines().nth(1).unwrap().ends_with("  4 of 7"), "{report}");
}

#[test]
fn a_limit_that_one_container_lacks_shows_as_none() {
    let manifest = pod("web", "{limits: {cpu: 1, memory: 1Gi}}") + "    - {name: b, image: b}\n";
    let report = piped("check", &manifest).report(0);
    assert!(report.contains("1 / none") && report.contains("1Gi / none"), "{report}");
}

#[test]
fn fail_on_sets_the_least_severity_that_fails() {
    let codes = |resources| {
        ["", "--fail-on error", "--fail-on warning", "--fail-on info", "--fail-on never"]
            .map(|flag| piped(&format!("check {flag}"), &pod("web", resources)).code)
    };
    assert_eq!(codes(REQUEST_ABOVE_LIMIT), [1, 1, 1, 1, 0]);
    assert_eq!(codes(MILLIBYTES), [0, 0, 1, 1, 0]);
    assert_eq!(codes("{limits: {cpu: 1, memory: 1Gi}}"), [0, 0, 0, 0, 0]);
}

#[test]
fn input_with_no_object_is_unusable_and_its_findings_are_still_shown() {
    let run = piped("check --fail-on never", "kind: [Pod\n");
    assert_eq!(run.code, 2);
    assert!(run.stdout.contains("<stdin>:"), "{run:?}");
    assert_eq!(run.stderr, "error: found no Kubernetes object in the input\n");
}

#[test]
fn many_workloads_are_explained_only_when_asked() {
    let pods = |count| (0..count).map(|index| pod(&format!("pod-{index}"), "{}")).collect::<String>();
    let explained = |arguments, count| piped(arguments, &pods(count)).report(0).contains("BestEffort because");
    assert!(explained("check", 25));
    assert!(!explained("check", 26));
    assert!(explained("check --explain", 26));
}

#[test]
fn json_has_the_documented_fields() {
    let report = piped("check -o json", &pod("web", REQUEST_ABOVE_LIMIT)).json();
    assert_eq!((&report["schemaVersion"], &report["module"]), (&json!(1), &json!("[module]")));
    assert!(report["assumptions"].is_array());

    let workload = &report["workloads"][0];
    let fields = ["kind", "namespace", "name", "qosClass", "admitted"].map(|field| &workload[field]);
    assert_eq!(json!(fields), json!(["Pod", "default", "web", "Burstable", false]));
    assert!(workload["messages"][0].as_str().unwrap().contains("must be less than or equal to cpu limit"));
    let container = ["name", "requests", "limits"].map(|field| &workload["containers"][0][field]);
    assert_eq!(json!(container), json!(["app", {"cpu": "2"}, {"cpu": "1"}]));

    let finding = &report["findings"][0];
    assert_eq!(json!(["severity", "file", "line"].map(|field| &finding[field])), json!(["error", "<stdin>", 10]));
    assert!(finding["rule"].is_string() && finding["message"].is_string() && finding["column"].is_u64());
}

#[test]
fn the_namespace_picks_what_is_reported() {
    let report = podfit("check examples/web.yaml examples/limit-range.yaml -n shop -o json").json();
    assert_eq!(column(&report["workloads"], "name"), ["web"]);
}

#[test]
fn a_namespace_with_no_workload_is_pointed_out() {
    let run = podfit("check examples/web.yaml -n shpo");
    assert_eq!((run.code, run.stderr.as_str()), (0, "note: the input has no workload in namespace shpo\n"));
}

#[test]
fn a_finding_far_along_a_line_keeps_its_column() {
    let manifest = pod("web", &format!("{}{MILLIBYTES}", " ".repeat(5000)));
    let column = manifest.lines().last().unwrap().find("400m").unwrap() + 1;
    let report = piped("check", &manifest).report(0);
    assert!(report.contains(&format!("--> <stdin>:10:{column}\n")), "{report}");
}

#[test]
fn the_release_and_its_gates_change_the_answer() {
    let manifest = pod("web", "{}") + "  resources: {limits: {cpu: 1, memory: 1Gi}}\n";
    let class = |flags| piped(&format!("check -o json {flags}"), &manifest).json()["workloads"][0]["qosClass"].take();
    assert_eq!(class("--kube-version 1.34"), "Guaranteed");
    assert_eq!(class("--kube-version 1.33"), "BestEffort");
    assert_eq!(class("--kube-version 1.33 --feature-gates PodLevelResources=true"), "Guaranteed");
    let twice = "--kube-version 1.34 --feature-gates PodLevelResources=true --feature-gates PodLevelResources=false";
    assert_eq!(class(twice), "BestEffort");
}

#[test]
fn an_unknown_release_or_a_malformed_gate_is_unusable() {
    podfit("check examples/web.yaml --kube-version 1.2").assert_unusable("1.34");
    podfit("check examples/web.yaml --feature-gates PodLevelResources").assert_unusable("NAME=true");
}

#[test]
fn who_can_resize_has_a_section() {
    let binding = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: ci},
        roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: ci, namespace: build}]}";
    let report = piped("check", binding).report(0);
    assert!(
        report.contains("serviceaccount/build:ci  cluster-wide  clusterrole/cluster-admin, a default role"),
        "{report}"
    );
}
