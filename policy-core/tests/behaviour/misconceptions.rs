//! Where popular articles differ from the real thing: a test for each row of the table in docs/fidelity.md. Each holds
//! podfit to the answer, and to the line that says why.

use policy_api::{
    Ceiling, Change, LoadTrace, Options, Outcome, Patch, PatchType, ResizeReport, ResizeRequest, RuntimeReport,
    SimulateRequest, SpilloverReport, SpilloverRequest, VpaRequest,
};

use crate::capacity_objects::{N4, class, quota};
use crate::diff::{cpu, diff};
use crate::hpa::{hpa, sync, web};
use crate::kubelet::{node, running};
use crate::support::{Podfit, check, object, pod, release, rules, sizes};

const MEMORY_RESTARTS: &str = "resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]";
const ONE_GI: &str = "resources: {requests: {memory: 512Mi}, limits: {memory: 1Gi}}";
const CPU_50: &str = "{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}";
const VPA: &str = "---\n{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web}, \
    spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}\n";

#[track_caller]
fn says(text: &str, words: &str) {
    assert!(text.contains(words), "{text:?} lacks {words:?}");
}

fn resize(text: &str, version: &str, requests: &str, limits: &str) -> ResizeReport {
    Podfit::with(text).resize(release(version), "pod/web", &[sizes("app", requests, limits)])
}

/// Raises the memory limit to 2Gi.
fn with_more_memory(container: &str) -> (Outcome, RuntimeReport) {
    let mut report = resize(&pod("web", &format!("{ONE_GI}, {container}")), "1.37", "", "memory=2Gi");
    (report.outcome, report.containers.remove(0).runtime.unwrap())
}

/// Ten pods of one core, on a ladder of these rungs.
fn spill(rungs: &str, quota: &str) -> SpilloverReport {
    let ladder = class("main", &format!("priorities: [{rungs}], nodePoolAutoCreation: {{enabled: true}}"));
    let steered = web(10)
        .replace("cpu: 500m", "cpu: 1")
        .replace("containers:", "nodeSelector: {cloud.google.com/compute-class: main}, containers:");
    Podfit::with(ladder + quota + &steered).ask(SpilloverRequest::default()).unwrap()
}

#[test]
fn a_resize_policy_cannot_change_nor_even_be_reordered() {
    let entry = |resource, policy| format!(r#"{{"resourceName": "{resource}", "restartPolicy": "{policy}"}}"#);
    let [cpu, memory] = ["cpu", "memory"].map(|resource| entry(resource, "NotRequired"));
    let mut podfit = Podfit::with(pod("web", &format!("{ONE_GI}, resizePolicy: [{cpu}, {memory}]")));
    for policy in [format!("{cpu}, {}", entry("memory", "RestartContainer")), format!("{memory}, {cpu}")] {
        let text = format!(r#"[{{"op": "replace", "path": "/spec/containers/0/resizePolicy", "value": [{policy}]}}]"#);
        let change = Change::Patch(Patch { patch_type: PatchType::Json, text });
        let report = podfit.ask(ResizeRequest { change, ..ResizeRequest::default() }).unwrap();
        assert_eq!(report.outcome, Outcome::Rejected);
        says(&report.summary, "fixed when the pod is made, even its order");
    }
}

#[test]
fn restart_container_in_a_pod_that_never_restarts_is_refused_at_create() {
    let spec = format!("spec: {{restartPolicy: Never, containers: [{{name: app, image: app, {MEMORY_RESTARTS}}}]}}");
    let report = check(object("Pod", "web", &spec));
    assert!(!report.workloads[0].admitted);
    says(&report.findings[0].why, "there is no fallback");
}

#[test]
fn an_ordinary_patch_of_a_pods_resources_is_refused() {
    let report = diff("", &pod("web", &cpu("1")), &pod("web", &cpu("2")));
    let refusal = &report.findings[0];
    says(&refusal.message, "pod updates may not change fields other than");
    says(&refusal.why, "change only through pods/resize");
}

#[test]
fn a_resize_can_add_a_value_while_the_qos_class_holds() {
    let added = resize(&pod("web", &cpu("1")), "1.34", "memory=1Gi", "cpu=2");
    assert_eq!((added.outcome, added.containers[0].requests.get("memory")), (Outcome::InPlace, Some("1Gi")));
    says(&added.irreversible.unwrap(), "cannot be removed");

    let guaranteed = resize(&pod("web", &cpu("1")), "1.34", "memory=1Gi", "cpu=1,memory=1Gi");
    assert_eq!(guaranteed.outcome, Outcome::Rejected);
    says(&guaranteed.summary, "The pod is Burstable for life");
}

#[test]
fn a_plain_init_container_resizes_from_1_36() {
    let containers =
        format!("initContainers: [{{name: app, image: a, {}}}], containers: [{{name: b, image: b}}]", cpu("1"));
    let text = object("Pod", "web", &format!("spec: {{{containers}}}"));
    let [before, after] = ["1.35", "1.36"].map(|version| resize(&text, version, "cpu=2", ""));
    assert_eq!([before.outcome, after.outcome], [Outcome::Rejected, Outcome::InPlace]);
    says(&before.stages.iter().find_map(|stage| stage.causes.first()).unwrap().fix, "needs Kubernetes 1.36");
}

#[test]
fn a_size_between_allocatable_and_capacity_is_infeasible_and_from_1_36_refused() {
    let text = object("Node", "\"n\"", "status: {capacity: {cpu: 8}, allocatable: {cpu: 4}}")
        + &running("web", &cpu("1"), "", "");
    let [before, after] = ["1.35", "1.36"].map(|version| resize(&text, version, "cpu=6", ""));
    assert_eq!([before.outcome, after.outcome], [Outcome::Infeasible, Outcome::Rejected]);
    says(&before.summary, "has 4 allocatable");
    says(&after.messages[0], "requested: 6000, allocatable: 4000");
}

#[test]
fn a_static_policy_binds_only_guaranteed_pods_and_from_1_34_only_its_resource() {
    let kubelet =
        "---\n{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, cpuManagerPolicy: static}\n";
    let guaranteed = pod("web", "resources: {limits: {cpu: 1, memory: 1Gi}}") + kubelet;
    let grown = |version, size| resize(&guaranteed, version, size, size);
    assert_eq!(resize(&(pod("web", &cpu("1")) + kubelet), "1.33", "cpu=2", "").outcome, Outcome::InPlace);
    assert_eq!(grown("1.34", "memory=2Gi").outcome, Outcome::InPlace);
    for (report, scope) in [
        (grown("1.34", "cpu=2"), "its cpu requests, whole or fractional, cannot change"),
        (grown("1.33", "memory=2Gi"), "in 1.33 that rules out every resize"),
    ] {
        assert_eq!(report.outcome, Outcome::Infeasible);
        says(&report.summary, "The pod is Guaranteed");
        says(&report.summary, scope);
    }
}

#[test]
fn the_scheduler_bills_a_deferred_request_but_not_an_infeasible_one() {
    let text = node("") + &running("web", &cpu("1"), "", "");
    let [deferred, infeasible] = ["cpu=3", "cpu=6"].map(|size| resize(&text, "1.34", size, "").billing.unwrap());
    assert_eq!([deferred.meanwhile.get("cpu"), infeasible.meanwhile.get("cpu")], [Some("3"), Some("1")]);
    says(&infeasible.consequence, "An infeasible size is not billed");
}

#[test]
fn a_deferred_resize_that_does_not_grow_goes_before_one_of_higher_priority() {
    let status = "conditions: [{type: PodResizePending, status: 'True', reason: Deferred}], containerStatuses: \
        [{name: app, state: {running: {}}, allocatedResources: {cpu: 200m}, resources: {requests: {cpu: 200m}}}]";
    let text =
        node("") + &running("batch", &cpu("100m"), "", status) + &running("web", &cpu("1"), "priority: 1000", "");
    let report = resize(&text, "1.34", "cpu=3", "");
    assert_eq!(report.nodes[0].queue.iter().map(|queued| &queued.name).collect::<Vec<_>>(), ["batch", "web"]);
    says(&report.warnings.concat(), "whatever their priority, so batch goes before web");
}

#[test]
fn a_restart_gives_a_jvm_no_more_heap_than_its_xmx() {
    let [(outcome, fixed), (_, relative)] = ["-Xmx512m", "-XX:MaxRAMPercentage=50"]
        .map(|flag| with_more_memory(&format!("command: [java, '{flag}', -jar, app.jar], {MEMORY_RESTARTS}")));
    assert_eq!((outcome, &fixed.after.heap), (Outcome::Restart, &fixed.before.heap));
    assert_ne!(relative.after.heap, relative.before.heap);
    says(&fixed.memory.unwrap(), "stays at 512Mi, even after a restart, because of -Xmx512m");
}

#[test]
fn python_has_no_ceiling_that_a_restart_would_move() {
    let (outcome, runtime) = with_more_memory("command: [python, app.py]");
    assert_eq!((outcome, runtime.after.heap), (Outcome::InPlace, Ceiling::None));
    says(&runtime.memory.unwrap(), "has no heap ceiling of its own, so it can use the new memory at once");
}

#[test]
fn a_windows_pod_with_pod_level_resources_is_refused() {
    let finding = |windows| {
        let spec =
            format!("{windows}, resources: {{limits: {{cpu: 2, memory: 2Gi}}}}, containers: [{{name: a, image: a}}]");
        check(object("Pod", "web", &format!("spec: {{{spec}}}"))).findings.remove(0)
    };
    says(&finding("os: {name: windows}").message, "may not be set for a windows pod");
    says(&finding("nodeSelector: {kubernetes.io/os: windows}").message, "not supported on Windows");
}

#[test]
fn the_hpa_multiplies_the_ready_pods_by_a_ratio_of_whole_percents() {
    let autoscaler = hpa(&format!("metrics: [{CPU_50}]"));
    // 75.8% of four pods would ask for seven.
    let cut = sync(&(web(4) + &autoscaler), "cpu=379m");
    assert_eq!(cut.proposed_replicas, Some(6));
    says(&cut.steps[1].detail, "75%, without the fraction");

    let replica = |name: &str, phase: &str| {
        let ready = "startTime: '2026-01-05T09:00:00Z', conditions: [{type: Ready, status: 'True'}]";
        let spec = format!("spec: {{containers: [{{name: app, image: app, {}}}]}}", cpu("500m"));
        object("Pod", &format!("{name}, labels: {{app: web}}"), &format!("{spec}, status: {{phase: {phase}, {ready}}}"))
    };
    let pods = [("a", "Running"), ("b", "Running"), ("c", "Pending"), ("d", "Pending")]
        .map(|(name, phase)| replica(name, phase));
    let top = "---\nNAME CPU(cores) MEMORY(bytes)\na 125m 1Mi\nb 125m 1Mi\n";
    // Half of the four replicas would be two.
    let half = sync(&(web(4) + &autoscaler + &pods.concat() + top), "");
    assert_eq!(half.proposed_replicas, Some(1));
    says(&half.steps[1].detail, "It multiplies the ready pods, and not the 4 replicas.");
}

#[test]
fn an_empty_behavior_scales_up_faster_than_none() {
    let [without, empty] = ["", "behavior: {}"]
        .map(|behavior| sync(&(web(1) + &hpa(&format!("metrics: [{CPU_50}], {behavior}"))), "cpu=500%"));
    assert_eq!([without.desired_replicas, empty.desired_replicas], [4, 5]);
    says(&without.steps.last().unwrap().detail, "An empty behavior is not the same");
}

#[test]
fn with_one_metric_unknown_the_others_scale_up_and_never_down() {
    let queue = "{type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: 10}}}";
    let behavior = "behavior: {scaleDown: {stabilizationWindowSeconds: 0}}";
    let text = web(4) + &hpa(&format!("metrics: [{CPU_50}, {queue}], {behavior}"));
    let [up, down] = ["cpu=100%", "cpu=10%"].map(|usage| sync(&text, usage));
    assert_eq!([up.desired_replicas, down.desired_replicas], [8, 4]);
    says(&up.summary, "<unknown>, the HPA can still scale up, but not down");
    says(&down.summary, "an HPA does not scale down while any metric fails");
}

#[test]
fn a_steady_400m_lowers_a_request_of_500m_to_476m() {
    let usage = vec![LoadTrace::from_file("usage.csv", b"time,container,cpu\n0,app,400m\n60,app,400m\n".to_vec())];
    let report = Podfit::with(web(1) + VPA).ask(VpaRequest { usage, ..VpaRequest::default() }).unwrap();
    assert_eq!(report.containers[0].target.get("cpu"), Some("476m"));
    says(&report.summary, "recommends 476m of CPU for app: Deployment web requests 24m of CPU too much");
}

#[test]
fn only_a_utilization_target_loops_with_a_vpa_and_it_ratchets_one_way() {
    let average = "{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 250m}}}";
    let load = object("Scenario", "load", "spec: {duration: 2d, loads: [{cpu: {base: 1500m}}]}");
    let [looping, apart] =
        [CPU_50, average].map(|metric| Podfit::with(web(6) + &hpa(&format!("metrics: [{metric}]")) + VPA + &load));
    let [(found, ratchet), (none, rest)] = [looping, apart].map(|mut podfit| {
        let findings = podfit.check(Options::default()).findings;
        let request = SimulateRequest { first_run_only: true, points: Some(2), ..SimulateRequest::default() };
        let summary = podfit.ask(request).unwrap().runs.remove(0).summary;
        (findings.into_iter().find(|finding| finding.rule == "hpa-vpa-loop"), summary)
    });
    says(&found.unwrap().why, "requests shrink and replicas grow, over days");
    assert!(ratchet.final_replicas > 9 && ratchet.reversals == 0, "{ratchet:?}");
    assert_eq!((none, rest.final_replicas), (None, 6));
}

#[test]
fn a_spillover_emits_the_quota_event_only_when_no_rung_helps() {
    let cap = quota("n4", N4, "cpu: 8");
    let spilled = spill("{machineType: n4-standard-4}, {machineType: c4-standard-4}", &cap);
    assert_eq!((spilled.pending_pods, spilled.workloads[0].event.as_deref()), (0, None));
    says(&spilled.notes.concat(), "This spillover emits no event");

    let stuck = spill("{machineType: n4-standard-4}", &cap);
    says(stuck.workloads[0].event.as_ref().unwrap(), "exceeded quota");
    assert!(!stuck.notes.concat().contains("emits no event"));
}

#[test]
fn a_quota_that_selects_an_instance_type_is_stored_and_ignored() {
    let cap = quota("small", "matchLabels: {node.kubernetes.io/instance-type: n4-standard-4}", "cpu: 4");
    let report = spill("{machineType: n4-standard-4}", &cap);
    assert_eq!((report.pending_pods, report.quotas[0].enforced), (0, false));
    says(&report.quotas[0].explanation, "GKE marks it invalid");

    let found = check(class("main", "priorities: [{machineFamily: n4}], nodePoolAutoCreation: {enabled: true}") + &cap);
    assert_eq!(rules(&found), ["inert-capacity-quota"]);
    says(&found.findings[0].why, "The API server stores it");
}
