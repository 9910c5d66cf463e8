//! What plugins are shown, and what becomes of their remarks.

use policy_api::plugin::{Field, NoSettings, Pluggable, PluginRun, Remarks, Review, Workload};
use policy_api::{CheckReport, CheckRequest, DiffRequest, QosClass};

use crate::support::{Podfit, controller, mended, object, pod, rules};

fn resolved(text: &str) -> Vec<Workload> {
    Podfit::with(text).ask(CheckRequest::default().resolve()).unwrap().workloads
}

/// Plays the host's part.
fn ask_with<Q: Pluggable>(podfit: &mut Podfit, request: Q, review: impl Fn(&Workload, &mut Remarks)) -> Q::Answer {
    let workloads = podfit.ask(request.resolve()).unwrap().workloads;
    let remarks = workloads.iter().flat_map(|it| Remarks::of(|it, _, remarks| review(it, remarks), it, &NoSettings {}));
    let plugin = PluginRun { name: "acme".to_owned(), ..PluginRun::default() };
    podfit.ask(request.with(vec![Review { plugin, remarks: remarks.collect() }])).unwrap()
}

fn check_with(text: &str, review: impl Fn(&Workload, &mut Remarks)) -> CheckReport {
    ask_with(&mut Podfit::with(text), CheckRequest::default(), review)
}

#[test]
fn a_workload_is_shown_with_its_defaults_and_its_autoscalers() {
    let range = object("LimitRange", "range", "spec: {limits: [{type: Container, default: {cpu: 500m, memory: 1Gi}}]}");
    let hpa = "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, \
        spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9}}\n";
    let [workload] = resolved(&(controller("Deployment", "web", "replicas: 3", "") + &range + hpa)).try_into().unwrap();
    assert_eq!((workload.qos_class, workload.replicas, workload.defaults.len()), (QosClass::Guaranteed, 3, 4));
    let requests = &workload.pod.containers[0].resources.requests;
    assert_eq!((requests["cpu"].milli, requests["memory"].units, &*requests["memory"].text), (500, 1 << 30, "1Gi"));
    assert_eq!((workload.scalers[0].min_replicas, workload.scalers[0].max_replicas), (1, 9));
}

#[test]
fn a_workload_that_is_replaced_or_has_no_known_size_is_not_shown() {
    let text = pod("twice", "") + &pod("broken", "resources: {limits: {cpu: lots}}") + &pod("twice", "");
    assert_eq!(resolved(&text).iter().map(|it| (it.id, &*it.name)).collect::<Vec<_>>(), [(2, "twice")]);
}

#[test]
fn a_pod_has_no_limit_unless_every_container_has() {
    let containers = "[{name: a, image: a, resources: {limits: {cpu: 1, memory: 1Gi}}}, \
        {name: b, image: b, resources: {limits: {memory: 1Gi}}}]";
    let workloads = resolved(&object("Pod", "web", &format!("spec: {{containers: {containers}}}")));
    let limits = workloads[0].pod.total.limits.iter().map(|(name, limit)| format!("{name}={limit}"));
    assert_eq!(limits.collect::<Vec<_>>(), ["memory=2Gi"]);
}

#[test]
fn a_remark_mends_the_field_wherever_the_kind_keeps_its_pod() {
    let template = "{spec: {restartPolicy: Never, containers: [{name: app, image: old}]}}";
    let text = object(
        "CronJob",
        "job",
        &format!("spec: {{schedule: '@daily', jobTemplate: {{spec: {{template: {template}}}}}}}"),
    );
    let report = check_with(&text, |workload, remarks| {
        remarks.error("image", workload.pod.containers[0].field("image"), "Old").set("new");
    });
    assert_eq!(rules(&report), ["acme/image"]);
    assert_eq!(mended(&text, &report.findings[0]), text.replace("image: old", r#"image: "new""#));
}

#[test]
fn an_injected_container_is_marked_and_gets_no_edit() {
    let scenario = object("Scenario", "mesh", "spec: {injectedSidecars: [{container: {name: proxy}}]}");
    let report = check_with(&(pod("web", "") + &scenario), |workload, remarks| {
        for container in workload.pod.containers.iter().filter(|container| container.is_injected) {
            remarks.info("image", container.field("image"), &container.name).set("new");
        }
    });
    assert_eq!(report.findings.iter().map(|it| (&*it.message, it.edits.len())).collect::<Vec<_>>(), [("proxy", 0)]);
}

#[test]
fn any_path_is_placed() {
    for path in
        ["", ".", "[", "]", "[]", "a..b", "spec.containers[99999999999].é", &"a.".repeat(256), &"[0]".repeat(170)]
    {
        let report = check_with(&pod("web", ""), |_, remarks| {
            remarks.info("path", Field::workload(path), "Here").set(true);
        });
        assert_eq!(rules(&report), ["acme/path"], "{path}");
    }
}

#[test]
fn one_unfit_remark_drops_them_all_and_says_why() {
    let long = &*"a".repeat(5000);
    for (rule, path, message, error) in [
        ("odd/unit", "spec", "Here", "lower-case letters"),
        ("rule", "spec", " ", "no message"),
        ("rule", long, "Here", "a path of more than"),
        ("rule", "spec", long, "a text of more than"),
    ] {
        let report = check_with(&pod("web", ""), |_, remarks| {
            remarks.info("fit", Field::pod("spec"), "Fit");
            remarks.info(rule, Field::pod(path), message);
        });
        assert!(report.findings.is_empty() && report.plugins[0].error.as_ref().unwrap().contains(error), "{error}");
    }
}

#[test]
fn a_diff_has_only_the_remarks_that_the_change_brings() {
    let mut podfit = Podfit::default();
    podfit.load("old", pod("kept", "")).load("new", pod("added", "") + &pod("kept", ""));
    let request = DiffRequest { old: vec!["old".to_owned()], new: vec!["new".to_owned()], ..DiffRequest::default() };
    let report = ask_with(&mut podfit, request, |workload, remarks| {
        remarks.error("owner", Field::workload("metadata.labels"), format!("{workload} has no owner"));
    });
    assert_eq!(report.findings.iter().map(|it| &it.message).collect::<Vec<_>>(), ["Pod added has no owner"]);
}
