//! The nearest resize that lands.

use policy_api::{Options, Outcome, QosClass, ResizeReport};
use proptest::prelude::*;

use crate::kubelet::{node, running};
use crate::support::{Podfit, object, pod, quota, release, seeded, sizes};

const BURSTABLE: &str = "resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 4, memory: 1Gi}}";
const MEMORY_RESTARTS: &str = "resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]";

fn resize(text: String, requests: &str, limits: &str) -> ResizeReport {
    Podfit::with(text).resize(Options::default(), "pod/web", &[sizes("app", requests, limits)])
}

/// Each as `requests | limits | what binds it`.
fn ways(report: &ResizeReport) -> Vec<String> {
    report
        .ways_out
        .iter()
        .map(|way| format!("{} | {} | {}", way.changes[0].requests, way.changes[0].limits, way.bound_by.join(", ")))
        .collect()
}

#[test]
fn the_nearest_size_is_found_with_what_binds_it() {
    let web = running("web", BURSTABLE, "", "");
    let range = object("LimitRange", "caps", "spec: {limits: [{type: Container, max: {cpu: 6, memory: 3Gi}}]}");
    assert_eq!(ways(&resize(node("") + &web, "cpu=3", "")), ["cpu=2 |  | node n"]);
    assert_eq!(
        ways(&resize(quota("requests.cpu: 1750m") + &web, "cpu=3", "")),
        ["cpu=1750m |  | ResourceQuota compute"]
    );
    assert_eq!(ways(&resize(range + &web, "cpu=2", "memory=4Gi")), ["cpu=2 | memory=3Gi | LimitRange caps"]);
    assert_eq!(ways(&resize(web.clone(), "cpu=4", "")), ["cpu=3999m |  | the QoS class"]);
    let used = object("Scenario", "s", "spec: {usage: [{memory: 700Mi}]}");
    assert_eq!(
        ways(&resize(used + &web, "", "memory=512Mi")),
        ["memory=876Mi | memory=876Mi | the memory that container app uses"]
    );
}

#[test]
fn a_limit_is_moved_along_where_the_rules_demand_it() {
    assert_eq!(
        ways(&resize(pod("web", "resources: {limits: {cpu: 1, memory: 1Gi}}"), "", "cpu=2")),
        ["cpu=2 | cpu=2 | the QoS class"]
    );
    assert_eq!(
        ways(&resize(pod("web", BURSTABLE), "memory=2Gi", "")),
        ["memory=2Gi | memory=2Gi | the API server's validation"]
    );
}

#[test]
fn where_the_nearest_restarts_the_nearest_live_one_is_given_too() {
    let report = resize(
        node("") + &running("web", &format!("{BURSTABLE}, {MEMORY_RESTARTS}"), "", ""),
        "cpu=1500m,memory=3Gi",
        "memory=3Gi",
    );
    assert_eq!(ways(&report), ["cpu=1500m,memory=2Gi | memory=3Gi | node n", "cpu=1500m |  | the resizePolicy of app"]);
    assert_eq!(report.ways_out.iter().map(|way| way.outcome).collect::<Vec<_>>(), [Outcome::Restart, Outcome::InPlace]);
}

#[test]
fn a_stuck_pods_own_status_says_what_else_is_stuck() {
    let stuck = |condition: &str| {
        let reported = "{name: app, allocatedResources: {cpu: 1, memory: 4Gi}, resources: {requests: {cpu: 1, memory: 4Gi}, limits: {memory: 4Gi}}}";
        let desired = "resources: {requests: {cpu: 3, memory: 1Gi}, limits: {memory: 1Gi}}";
        running("web", desired, "", &format!("containerStatuses: [{reported}], conditions: [{{{condition}}}]"))
    };
    let pending = |reason, message| stuck(&format!("type: PodResizePending, reason: {reason}, message: \"{message}\""));
    let pinned = pending("Infeasible", "Resize is infeasible for Guaranteed Pods alongside CPU Manager policy static");
    assert_eq!(resize(pinned, "cpu=2", "").outcome, Outcome::Infeasible);
    let crowded =
        pending("Deferred", "Node didn't have enough resource: cpu, requested: 3000, used: 2500, capacity: 4000");
    let beyond = ["1.34", "1.36"].map(|version| {
        Podfit::with(&crowded).resize(release(version), "pod/web", &[sizes("app", "cpu=5", "")]).outcome
    });
    assert_eq!(beyond, [Outcome::Infeasible, Outcome::Rejected]);
    assert_eq!(resize(crowded, "cpu=3", "").ways_out[0].changes[0].requests.get("cpu"), Some("1500m"));
    let failing = stuck(
        "type: PodResizeInProgress, reason: Error, message: 'attempting to set pod memory limit (1) below current usage (3000000000)'",
    );
    assert_eq!(resize(failing, "cpu=4", "").outcome, Outcome::Blocked);

    let way = &resize(pending("Deferred", "who knows"), "cpu=3", "").ways_out[0];
    assert!(way.summary.contains("withdraws") && way.changes[0].requests.get("cpu") == Some("1"), "{way:?}");
}

#[test]
fn a_new_limit_is_approached_from_above_and_never_goes_below_a_heap() {
    let used = object("Scenario", "s", "spec: {usage: [{memory: 800Mi}]}");
    let unlimited = used.clone() + &running("web", "resources: {requests: {memory: 256Mi}}", "", "");
    assert_eq!(resize(unlimited, "", "memory=512Mi").ways_out[0].changes[0].limits.get("memory"), Some("1001Mi"));
    let jvm = used
        + &running(
            "web",
            "command: [java, -Xmx3g], resources: {requests: {memory: 512Mi}, limits: {memory: 4Gi}}",
            "",
            "",
        );
    assert_eq!(resize(jvm, "", "memory=512Mi").ways_out[0].bound_by, ["the heap of app"]);
}

#[test]
fn a_request_keeps_up_with_its_limit_under_a_ratio() {
    let range = object("LimitRange", "ratio", "spec: {limits: [{type: Container, maxLimitRequestRatio: {cpu: 4}}]}");
    assert_eq!(ways(&resize(range + &pod("web", BURSTABLE), "", "cpu=8")), ["cpu=2 | cpu=8 | LimitRange ratio"]);
}

#[test]
fn a_replica_of_another_size_is_left_out_of_the_suggestion() {
    let replica = |name, cpu| {
        let name = format!("{name}, ownerReferences: [{{kind: StatefulSet, name: db, controller: true}}]");
        running(&name, &format!("resources: {{requests: {{cpu: {cpu}}}}}"), "", "")
    };
    let text = [
        node(""),
        crate::support::controller("StatefulSet", "db", "replicas: 2", ""),
        replica("db-0", "500m"),
        replica("db-1", "2").replace("\"n\"", "roomy"),
    ];
    let report = Podfit::with(text.concat()).resize(Options::default(), "sts/db", &[sizes("app", "cpu=3", "")]);
    assert!(report.ways_out[0].pods == ["db-0"] && !report.ways_out[0].command.contains("db-1"));
}

#[test]
fn a_template_is_held_to_the_nodes_that_it_can_go_to() {
    let nodes = ["a", "b"].map(|name| object("Node", name, "status: {allocatable: {cpu: 3, memory: 8Gi}}")).concat();
    assert_eq!(ways(&resize(nodes + &pod("web", BURSTABLE), "cpu=3500m", ""))[0], "cpu=3 |  | node b");
    let windows = object(
        "Pod",
        "web",
        &format!(
            "spec: {{nodeSelector: {{kubernetes.io/os: windows}}, containers: [{{name: app, image: a, {BURSTABLE}}}]}}"
        ),
    );
    assert_eq!(resize(windows, "cpu=2", "").outcome, Outcome::Infeasible);
}

#[test]
fn a_best_effort_pod_has_no_way_out() {
    let report = resize(pod("web", ""), "cpu=1", "");
    assert!(report.ways_out.is_empty() && report.no_way_out.unwrap().contains("Only a new pod"));
}

#[test]
fn an_added_limit_cannot_be_undone_nor_in_1_33_a_raised_one() {
    assert!(
        resize(pod("web", "resources: {requests: {cpu: 1}}"), "", "cpu=2")
            .irreversible
            .unwrap()
            .contains("limits cannot be removed")
    );
    let raised = |version| {
        Podfit::with(pod("web", BURSTABLE))
            .resize(release(version), "web", &[sizes("app", "", "memory=2Gi")])
            .irreversible
    };
    assert_eq!(["1.33", "1.34"].map(|version| raised(version).is_some()), [true, false]);
}

/// Some of `cpu=…,memory=…`, from a few sizes so that values often coincide.
fn amounts() -> impl Strategy<Value = String> {
    let cpu = prop::option::of(prop::sample::select(&["0", "250m", "1", "1500m", "3", "9"][..]));
    let memory = prop::option::of(prop::sample::select(&["0", "256Mi", "1Gi", "1500M", "3Gi", "9Gi"][..]));
    (cpu, memory).prop_map(|(cpu, memory)| {
        [("cpu", cpu), ("memory", memory)]
            .iter()
            .filter_map(|(name, value)| Some(format!("{name}={}", (*value)?)))
            .collect::<Vec<_>>()
            .join(",")
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn an_accepted_resize_keeps_its_class_and_every_suggestion_lands(
        start in prop::sample::select(&[BURSTABLE, "resources: {limits: {cpu: 1, memory: 1Gi}}", "resources: {requests: {cpu: 250m}}", "resources: {}"][..]),
        (requests, limits) in (amounts(), amounts()),
        [restarts, on_node, has_quota, has_range, has_pod_level, has_usage] in any::<[bool; 6]>(),
        version in prop::sample::select(&["1.33", "1.34", "1.35", "1.36", "1.37"][..]),
    ) {
        let only = |is_on: bool, text: String| if is_on { text } else { String::new() };
        let container = format!("{{name: app, image: app, {start}, {}}}", only(restarts, MEMORY_RESTARTS.into()));
        let pod_level = only(has_pod_level && !on_node, "resources: {limits: {cpu: 4, memory: 2Gi}}".into());
        let text = [
            object("Pod", "web", &format!("spec: {{containers: [{container}], {pod_level}}}")),
            only(on_node, node("")),
            only(has_quota, quota("requests.cpu: 4")),
            only(has_range, object("LimitRange", "caps", "spec: {limits: [{type: Container, max: {memory: 2Gi}}]}")),
            only(has_usage, object("Scenario", "s", "spec: {usage: [{memory: 300Mi}]}")),
        ];
        let mut podfit = Podfit::with(text.concat());
        let report = podfit.resize(release(version), "pod/web", &[sizes("app", &requests, &limits)]);
        if report.outcome != Outcome::Rejected {
            prop_assert_eq!(report.qos_class_asked, report.qos_class_before);
        }
        prop_assert!(report.qos_class != QosClass::BestEffort || report.ways_out.iter().all(|way| way.outcome == Outcome::InPlace));
        for way in report.ways_out {
            let tried = podfit.resize(release(version), "pod/web", &way.changes);
            prop_assert!(tried.outcome.lands() && tried.outcome == way.outcome, "{}: {}", way.summary, tried.summary);
        }
    }
}
