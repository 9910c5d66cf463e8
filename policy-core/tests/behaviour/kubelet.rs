//! The kubelet's half of a resize. R1 to R29 are cases from upstream's tests, its proposals and a real scheduler.

use policy_api::{Options, Outcome, Readiness, ResizeReport, SizeChange};

use crate::support::{Podfit, check, gated, object, release, rules, sizes};

const MEMORY_RESTARTS: &str = "resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]";
const REQUESTS: &str = "resources: {requests: {cpu: 1, memory: 1Gi}}";
const GUARANTEED: &str = "resources: {limits: {cpu: 1, memory: 1Gi}, requests: {cpu: 1, memory: 1Gi}}";

/// A running pod on node `n`, whose one container `app` has the given fields.
pub(crate) fn running(name: &str, container: &str, spec: &str, status: &str) -> String {
    let spec = format!("{{nodeName: \"n\", containers: [{{name: app, image: app, {container}}}], {spec}}}");
    object("Pod", name, &format!("spec: {spec}, status: {{phase: Running, {status}}}"))
}

/// Allocatable 4 and 4Gi, of which another pod holds half.
pub(crate) fn node(status: &str) -> String {
    let status =
        format!("status: {{capacity: {{cpu: 8, memory: 8Gi}}, allocatable: {{cpu: 4, memory: 4Gi}}, {status}}}");
    object("Node", "\"n\"", &status) + &running("neighbour", "resources: {requests: {cpu: 2, memory: 2Gi}}", "", "")
}

fn scenario(spec: &str) -> String {
    object("Scenario", "facts", &format!("spec: {{{spec}}}"))
}

fn kubelet(fields: &str) -> String {
    format!("---\n{{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, {fields}}}\n")
}

fn resize(text: &str, version: &str, requests: &str, limits: &str) -> ResizeReport {
    Podfit::with(text).resize(release(version), "pod/web", &[sizes("app", requests, limits)])
}

fn reported(name: &str, allocated: &str, actual: &str) -> String {
    format!(
        "{{name: {name}, state: {{running: {{}}}}, allocatedResources: {{cpu: {allocated}}}, resources: {{requests: {{cpu: {actual}}}}}}}"
    )
}

fn pending(reason: &str, since: &str) -> String {
    format!(
        "conditions: [{{type: PodResizePending, status: 'True', reason: {reason}, message: why, lastTransitionTime: '2026-01-05T{since}:00Z'}}]"
    )
}

/// A pod whose CPU request is desired, allocated and actual at these values.
fn mid_resize(name: &str, [desired, allocated, actual]: [&str; 3], spec: &str, status: &str) -> String {
    let status = format!("containerStatuses: [{}], {status}", reported("app", allocated, actual));
    running(name, &format!("resources: {{requests: {{cpu: {desired}}}}}"), spec, &status)
}

fn writes(report: &ResizeReport) -> Vec<String> {
    report
        .cgroup_writes
        .iter()
        .map(|write| format!("{} {} {}", write.container.as_deref().unwrap_or("pod"), write.file, write.after))
        .collect()
}

#[test]
fn r1_r2_r3_a_resize_is_allocated_if_it_fits_beside_the_neighbours() {
    let text = node("") + &running("web", REQUESTS, "", "");
    assert_eq!(resize(&text, "1.37", "cpu=500m,memory=500Mi", "").outcome, Outcome::InPlace);
    assert_eq!(resize(&text, "1.37", "cpu=1500m,memory=500Mi", "").outcome, Outcome::InPlace);

    let report = resize(&text, "1.37", "cpu=2500m,memory=2500Mi", "");
    assert_eq!(report.messages, ["Node didn't have enough resource: cpu, requested: 2500, used: 2000, capacity: 4000"]);
    assert_eq!(
        (report.outcome, report.containers[0].allocated.to_string().as_str()),
        (Outcome::Deferred, "cpu=1,memory=1Gi")
    );
    let room = &report.nodes[0];
    assert_eq!((room.resources[0].short.as_deref(), room.neighbours[0].name.as_str()), (Some("500m"), "neighbour"));
}

#[test]
fn r4_r5_more_than_allocatable_is_infeasible_until_1_37() {
    let report = resize(&(node("") + &running("web", REQUESTS, "", "")), "1.35", "memory=4500Mi", "");
    assert_eq!(
        report.messages,
        ["Node didn't have enough capacity: memory, requested: 4718592000, capacity: 4294967296"]
    );
    assert_eq!(report.outcome, Outcome::Infeasible);

    // It reaches a 1.37 kubelet only if the server's copy of the Node is out of date.
    let stale = node("").replace("memory: 4Gi", "memory: 8Gi") + &scenario("nodes: [{allocatable: {memory: 4Gi}}]");
    let report = resize(&(stale + &running("web", REQUESTS, "", "")), "1.37", "memory=4500Mi", "");
    assert_eq!(
        report.messages,
        ["Node didn't have enough resource: memory, requested: 4718592000, used: 2147483648, capacity: 4294967296"]
    );
    assert_eq!(report.outcome, Outcome::Deferred);
}

#[test]
fn r6_r7_r8_a_static_manager_binds_guaranteed_pods_and_from_1_34_only_its_own_resource() {
    let (cpu, memory, pod) = (
        kubelet("cpuManagerPolicy: static"),
        kubelet("memoryManagerPolicy: Static"),
        running("web", GUARANTEED, "", ""),
    );
    let grown = |config: &str, version, size| resize(&(config.to_owned() + &pod), version, size, size);
    assert_eq!(
        grown(&cpu, "1.37", "cpu=2").messages,
        [r#"Resize is infeasible for Guaranteed Pods alongside CPU Manager policy "static""#]
    );
    assert_eq!(
        grown(&memory, "1.37", "memory=2Gi").messages,
        [r#"Resize is infeasible for Guaranteed Pods alongside Memory Manager policy "Static""#]
    );
    assert_eq!(
        ["1.33", "1.34"].map(|version| grown(&cpu, version, "memory=2Gi").outcome),
        [Outcome::Infeasible, Outcome::InPlace]
    );
    let lifted =
        kubelet("cpuManagerPolicy: static, featureGates: {InPlacePodVerticalScalingExclusiveCPUs: true, Other: true}");
    assert_eq!(grown(&lifted, "1.37", "cpu=2").outcome, Outcome::InPlace);

    let burstable = running("web", "resources: {requests: {cpu: 500m}, limits: {cpu: 1}}", "", "");
    assert_eq!(resize(&(cpu + &burstable), "1.37", "cpu=2", "cpu=2").outcome, Outcome::InPlace);
}

#[test]
fn r9_a_memory_volume_resizes_on_cgroup_v2_alone() {
    let pod = running("web", REQUESTS, "volumes: [{name: cache, emptyDir: {medium: Memory, sizeLimit: 100Mi}}]", "");
    let patched = |cgroup: u8, on: bool| {
        let text = r#"{"spec": {"volumes": [{"name": "cache", "emptyDir": {"sizeLimit": "200Mi"}}]}}"#.to_owned();
        let options = gated("1.37", [("InPlacePodVerticalScalingMemoryBackedVolumes", on)]);
        let change = policy_api::Change::Patch(policy_api::Patch { text, ..Default::default() });
        let mut podfit = Podfit::with(scenario(&format!("nodes: [{{cgroupVersion: {cgroup}}}]")) + &pod);
        podfit.ask(policy_api::ResizeRequest { options, change, ..Default::default() }).unwrap()
    };
    assert_eq!(writes(&patched(2, true)), ["pod size of volume cache 209715200"]);
    assert_eq!(patched(1, true).messages, ["Memory-backed emptyDir volume resize is not supported on cgroups v1"]);
    assert!(
        patched(2, false).outcome == Outcome::NoChange && patched(2, false).warnings[0].contains("silently discards")
    );
}

#[test]
fn r10_the_queue_goes_by_growth_priority_class_and_age() {
    let grows = ["2", "100m", "100m"];
    let text = [
        node(""),
        running("web", REQUESTS, "", ""),
        mid_resize("newer", grows, "", &pending("Deferred", "09:30")),
        mid_resize("older", grows, "", &pending("Deferred", "09:00")),
        mid_resize("guaranteed", grows, "", &format!("qosClass: Guaranteed, {}", pending("Deferred", "10:00"))),
        mid_resize("important", grows, "priority: 100", &pending("Deferred", "10:00")),
        mid_resize("shrinking", ["50m", "100m", "100m"], "", &pending("Deferred", "10:00")),
        mid_resize("hopeless", grows, "", &pending("Infeasible", "08:00")),
    ];
    let queue = resize(&text.concat(), "1.37", "cpu=3", "").nodes.remove(0).queue;
    let order: Vec<_> = queue.iter().map(|queued| queued.name.as_str()).collect();
    assert_eq!(order, ["shrinking", "important", "guaranteed", "older", "newer", "web"]);
}

#[test]
fn r11_growth_is_the_pods_total_and_disk_pressure_defers_even_that() {
    let pod = running("web", &format!("{REQUESTS}}}, {{name: other, image: other, {REQUESTS}"), "", "");
    let mut podfit = Podfit::with(node("conditions: [{type: DiskPressure, status: 'True'}]") + &pod);
    let report =
        podfit.resize(Options::default(), "web", &[sizes("app", "cpu=1500m", ""), sizes("other", "cpu=500m", "")]);
    assert_eq!((report.outcome, report.nodes[0].queue[0].increasing), (Outcome::Deferred, false));
}

#[test]
fn r12_r13_r14_r15_a_later_resize_replaces_a_pending_one() {
    let facts = node("") + &scenario("nodes: [{cgroupVersion: 1, otherRequests: {cpu: 300m}}]");
    let step =
        |sizes, status: &str, to| resize(&(facts.clone() + &mid_resize("web", sizes, "", status)), "1.35", to, "");
    let allocated = |report: &ResizeReport| (report.outcome, report.containers[0].allocated.to_string());

    let first = step(["1", "1", "1"], "", "cpu=1500m");
    assert_eq!((first.cgroup_writes[1].before.as_str(), first.cgroup_writes[1].after.as_str()), ("1024", "1536"));
    assert_eq!(allocated(&step(["1500m", "1500m", "1"], "", "cpu=2")), (Outcome::Deferred, "cpu=1500m".into()));
    let third = step(["2", "1500m", "1500m"], &pending("Deferred", "09:00"), "cpu=1600m");
    assert_eq!(
        (third.outcome, writes(&third)),
        (Outcome::InPlace, vec!["pod cpu.shares 1638".into(), "app cpu.shares 1638".into()])
    );
    assert_eq!(allocated(&step(["1600m", "1600m", "1600m"], "", "cpu=100")), (Outcome::Infeasible, "cpu=1600m".into()));
}

#[test]
fn asking_again_for_a_stuck_size_is_still_stuck_and_going_back_withdraws_it() {
    let text = mid_resize("web", ["2", "1", "1"], "", &pending("Deferred", "09:00"));
    assert_eq!(resize(&text, "1.37", "cpu=2", "").outcome, Outcome::Deferred);
    let back = resize(&(node("conditions: [{type: PIDPressure, status: 'True'}]") + &text), "1.37", "cpu=1", "");
    assert!(back.outcome == Outcome::InPlace && back.summary.contains("withdraws") && back.cgroup_writes.is_empty());
}

#[test]
fn r16_r17_r18_only_the_resource_with_the_policy_restarts() {
    let text = running(
        "web",
        &format!(
            "resources: {{requests: {{cpu: 700m, memory: 200Mi}}, limits: {{cpu: 700m, memory: 200Mi}}}}, {MEMORY_RESTARTS}"
        ),
        "",
        "",
    );
    let restarts = ["cpu=800m", "memory=300Mi", "cpu=800m,memory=300Mi"]
        .map(|size| resize(&text, "1.37", size, size).restarts.len());
    assert_eq!(restarts, [0, 1, 1]);
}

#[test]
fn r19_r20_a_pod_level_limit_restarts_the_containers_that_inherit_it() {
    let second = format!(
        "{{name: own, image: own, resources: {{limits: {{memory: 100Mi}}, requests: {{memory: 100Mi}}}}, {MEMORY_RESTARTS}"
    );
    let text = running(
        "web",
        &format!("{MEMORY_RESTARTS}}}, {second}"),
        "resources: {requests: {cpu: 500m, memory: 150Mi}, limits: {cpu: 1, memory: 200Mi}}",
        "",
    );
    let pod_level = |requests, limits| {
        Podfit::with(&text).resize(
            Options::default(),
            "web",
            &[SizeChange { pod_level: true, ..sizes("", requests, limits) }],
        )
    };
    let report = pod_level("", "memory=300Mi");
    assert!(report.restarts == ["app"] && report.containers[0].reason.contains("inherits the pod's"));
    assert_eq!([pod_level("", "cpu=2").outcome, pod_level("memory=180Mi", "").outcome], [Outcome::InPlace; 2]);
}

#[test]
fn r21_r22_a_memory_limit_cannot_fall_to_what_is_in_use() {
    for (limits, used, outcome) in [
        ("memory: 200", 20, Outcome::InPlace),
        ("memory: 200", 150, Outcome::Blocked),
        ("", 10, Outcome::InPlace),
        ("", 200, Outcome::Blocked),
        ("", 100, Outcome::Blocked),
    ] {
        let pod = running(
            "web",
            &format!(
                "resources: {{requests: {{cpu: 1, memory: 50}}, limits: {{{limits}}}}}}}, {{name: other, image: other"
            ),
            "",
            "",
        );
        let report = resize(
            &(pod + &scenario(&format!("usage: [{{container: app, memory: {used}}}]"))),
            "1.37",
            "cpu=2",
            "memory=100",
        );
        assert_eq!(report.outcome, outcome, "{limits} {used}");
        if outcome == Outcome::Blocked {
            assert_eq!(
                report.messages,
                [format!(
                    "cannot decrease memory limits: attempting to set container \"app\" memory limit (100) below current usage ({used})"
                )]
            );
            assert_eq!(
                (report.containers[0].allocated.get("cpu"), report.containers[0].actual.requests.get("cpu")),
                (Some("2"), Some("1"))
            );
        }
    }
}

#[test]
fn r23_a_runtime_that_lacks_the_sandbox_update_is_no_obstacle_and_one_that_fails_it_is() {
    let outcome = |answer| {
        resize(
            &(running("web", REQUESTS, "", "") + &scenario(&format!("nodes: [{{sandboxUpdate: {answer}}}]"))),
            "1.37",
            "cpu=2",
            "",
        )
        .outcome
    };
    assert_eq!(["Unimplemented", "Error"].map(outcome), [Outcome::InPlace, Outcome::Blocked]);
}

#[test]
fn r24_r25_r26_r27_the_scheduler_bills_the_largest_size_that_is_not_infeasible() {
    let billed = |text: String, version| {
        Podfit::with(text).resize(release(version), "web", &[]).billing.unwrap().before.to_string()
    };
    assert_eq!(billed(mid_resize("web", ["2", "1", "1"], "", &pending("Deferred", "09:00")), "1.34"), "cpu=2");
    assert_eq!(billed(mid_resize("web", ["8", "1", "1"], "", &pending("Infeasible", "09:00")), "1.34"), "cpu=1");
    assert_eq!(billed(mid_resize("web", ["500m", "500m", "1500m"], "", ""), "1.34"), "cpu=1500m");

    let status = format!(
        "containerStatuses: [{}, {}], {}",
        reported("app", "500m", "500m"),
        reported("other", "1500m", "1500m"),
        pending("Deferred", "09:00")
    );
    let swap = running(
        "web",
        "resources: {requests: {cpu: 1500m}}}, {name: other, image: other, resources: {requests: {cpu: 500m}}",
        "",
        &status,
    );
    assert_eq!(["1.34", "1.37"].map(|version| billed(swap.clone(), version)), ["cpu=3", "cpu=2"]);
}

#[test]
fn r28_r29_the_oom_score_follows_the_request() {
    let scores =
        |pod: String, capacity| {
            let report = Podfit::with(pod + &scenario(&format!("nodes: [{{capacity: {{memory: {capacity}}}}}]")))
                .resize(Options::default(), "web", &[]);
            report.containers.iter().map(|container| container.oom_score_adj.unwrap()).collect::<Vec<_>>()
        };
    let sidecar =
        "initContainers: [{name: proxy, image: proxy, restartPolicy: Always, resources: {requests: {memory: 4e8}}}]";
    assert_eq!(scores(running("web", "resources: {requests: {memory: 1e9}}", sidecar, ""), "8e9"), [875, 875]);
    let three = "resources: {requests: {memory: 50Gi}}}, {name: b, image: b, resources: {requests: {memory: 100Gi}}}, {name: c, image: c";
    assert_eq!(scores(running("web", three, "resources: {requests: {memory: 180Gi}}", ""), "1000Gi"), [940, 890, 990]);
}

#[test]
fn the_pods_cgroup_grows_first_and_shrinks_last_and_memory_goes_before_cpu() {
    let text = running("web", &format!("{GUARANTEED}}}, {{name: other, image: other, {GUARANTEED}"), "", "");
    let changes =
        [sizes("app", "cpu=500m,memory=3Gi", "cpu=500m,memory=3Gi"), sizes("other", "memory=512Mi", "memory=512Mi")];
    let expected = [
        "pod memory.max 3758096384",
        "other memory.max 536870912",
        "app memory.max 3221225472",
        "app cpu.max 50000 100000",
        "app cpu.weight 59",
        "pod cpu.weight 59",
        "pod cpu.max 150000 100000",
    ];
    assert_eq!(writes(&Podfit::with(text).resize(Options::default(), "web", &changes)), expected);
}

#[test]
fn swap_and_windows_are_infeasible_and_a_critical_pod_evicts() {
    let pod = running("web", REQUESTS, "", "");
    let swapping = pod.clone() + "---\n{\"kubeletconfig\": {\"memorySwap\": {\"swapBehavior\": \"LimitedSwap\"}}}";
    assert_eq!(
        resize(&swapping, "1.37", "memory=2Gi", "").messages,
        ["In-place resize of containers with swap is not supported."]
    );
    assert_eq!(resize(&swapping, "1.37", "cpu=2", "").outcome, Outcome::InPlace);
    let windows = pod + &scenario("nodes: [{os: windows}]");
    assert_eq!(
        ["1.35", "1.36"].map(|version| resize(&windows, version, "cpu=2", "").outcome),
        [Outcome::Infeasible, Outcome::Rejected]
    );
    let critical = resize(&(node("") + &running("web", REQUESTS, "priority: 2000000000", "")), "1.37", "cpu=3", "");
    assert!(critical.outcome == Outcome::InPlace && critical.warnings[0].contains("evicts"));
}

#[test]
fn replicas_on_one_node_use_up_each_others_room_and_crowd_out_a_pending_pod() {
    let replica = |name| {
        running(
            &format!("{name}, ownerReferences: [{{kind: StatefulSet, name: db, controller: true}}]"),
            "resources: {requests: {cpu: 500m}}",
            "",
            "",
        )
    };
    let waiting = object(
        "Pod",
        "waiting",
        "spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 800m}}}]}, status: {phase: Pending}",
    );
    let text = [
        node(""),
        crate::support::controller("StatefulSet", "db", "replicas: 2", ""),
        replica("db-0"),
        replica("db-1"),
        waiting,
    ]
    .concat();
    let report = Podfit::with(text).resize(Options::default(), "sts/db", &[sizes("app", "cpu=1500m", "")]);
    assert_eq!(report.pods.iter().map(|pod| pod.outcome).collect::<Vec<_>>(), [Outcome::InPlace, Outcome::Deferred]);
    assert_eq!(
        (report.nodes[0].resources[0].short.as_deref(), report.billing.unwrap().crowds_out),
        (Some("1"), vec!["waiting".to_owned()])
    );
    assert_eq!(report.ways_out[0].changes[0].requests.get("cpu"), Some("1"));
}

#[test]
fn readiness_names_what_rules_a_resize_out() {
    let text = [
        kubelet("cpuManagerPolicy: static"),
        running("a", REQUESTS, "", ""),
        running("b", &format!("{GUARANTEED}, {MEMORY_RESTARTS}"), "", ""),
        running("c", "", "", ""),
    ];
    let report = check(text.concat());
    let states: Vec<_> = report
        .workloads
        .iter()
        .filter_map(|row| row.resize.as_ref())
        .map(|resize| [resize.cpu.readiness, resize.memory.readiness])
        .collect();
    assert_eq!(states, [[Readiness::Live; 2], [Readiness::Impossible, Readiness::Restart], [Readiness::Impossible; 2]]);
    assert_eq!((report.resize_readiness.cpu.impossible, report.resize_readiness.memory.restart), (2, 1));
}

#[test]
fn a_deferred_resize_is_stuck_once_it_has_waited_too_long() {
    let text = node("conditions: [{type: Ready, lastHeartbeatTime: '2026-01-05T09:04:00Z'}]")
        + &mid_resize("web", ["3", "1", "1"], "", &pending("Deferred", "09:00"));
    assert!(check(&text).findings.is_empty());
    let report = Podfit::with(&text).check(Options { stuck_after: Some("1m".into()), ..Options::default() });
    assert_eq!(rules(&report), ["resize-deferred"]);
    assert!(
        report.findings[0].message.contains("for 4m") && report.findings[0].fix.contains(r#"{"requests":{"cpu":"1"}}"#)
    );
}
