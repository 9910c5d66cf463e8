//! The chain from replicas to nodes. An `n2-standard-4` holds three of these pods.

use policy_api::{BoundKind, CapacitySeries, CapacitySummary};
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::support::{quota, seeded};

const CORE: &str = "resources: {requests: {cpu: 1, memory: 512Mi}}";
const RUNGS: &str = "{machineType: n2-standard-4}, {machineType: n2d-standard-4}";
/// Three pods at a target of 50%; from the tenth minute nine; from the fortieth three again.
const RUSH: &str = "cpu: {shape: spike, base: 1500m, peak: 4500m, at: 10m, length: 30m}";

/// The cluster's default class. `spec` holds more of its fields.
fn class(rungs: &str, spec: &str) -> String {
    let spec = format!("priorities: [{rungs}], nodePoolAutoCreation: {{enabled: true}}, {spec}");
    autoscaler("cloud.google.com/v1", "ComputeClass", &spec).replace("name: web", "name: default")
}

fn cap(family: &str, cores: u32) -> String {
    let selector = format!("{{matchLabels: {{cloud.google.com/machine-family: {family}}}}}");
    let spec = format!("selector: {selector}, limits: {{resources: {{cpu: {cores}}}}}");
    autoscaler("autoscaling.x-k8s.io/v1beta1", "CapacityQuota", &spec).replace("name: web", &format!("name: {family}"))
}

fn node(name: &str, cpu: &str) -> String {
    object("Node", name, &format!("status: {{allocatable: {{cpu: {cpu}, memory: 16Gi}}}}"))
}

fn with_pod_spec(workload: &str, fields: &str) -> String {
    workload.replace("spec: {containers", &format!("spec: {{{fields}, containers"))
}

fn rush(more: &[String]) -> SimulatedRun {
    run(&[web(3, CORE), hpa(3, 30, &cpu(50)), scenario("90m", RUSH), more.concat()])
}

fn series(run: &SimulatedRun) -> &CapacitySeries {
    run.series.capacity.as_ref().expect("the run has nodes")
}

fn figures(run: &SimulatedRun) -> &CapacitySummary {
    run.summary.capacity.as_ref().expect("the run has nodes")
}

fn bounds(run: &SimulatedRun) -> Vec<(BoundKind, &str)> {
    figures(run).bounds.iter().map(|bound| (bound.kind, bound.name.as_str())).collect()
}

fn first_row(values: &[i64], holds: impl Fn(i64) -> bool) -> usize {
    values.iter().position(|value| holds(*value)).expect("it holds at some time")
}

#[test]
fn without_nodes_the_report_says_nothing_of_them() {
    let json = serde_json::to_string(&rush(&[])).unwrap();
    assert!(!json.contains("\"capacity\""), "{json}");
}

#[test]
fn a_pod_waits_for_its_node_and_then_for_its_own_start() {
    let run = rush(&[class(RUNGS, ""), settings("podStartup: 45s, capacity: {nodeStartup: 3m}")]);
    let asked = first_row(&series(&run).nodes, |nodes| nodes > 1);
    assert_eq!(first_row(&run.series.replicas, |replicas| replicas > 3), asked - 1);
    let pending = &series(&run).pending_pods;
    assert!(pending[asked..asked + minute(3)].iter().all(|pods| *pods > 0), "{pending:?}");
    assert_eq!(first_row(&run.series.ready_pods, |ready| ready > 3), asked + minute(3) + 3);
    assert_eq!((figures(&run).most_nodes, bounds(&run), problems(&run)), (3, vec![], vec![]));
}

#[test]
fn a_full_quota_spills_to_the_next_rung_and_the_cost_follows_the_nodes() {
    let prices =
        "capacity: {machineTypes: [{name: n2-standard-4, usdPerHour: 1}, {name: n2d-standard-4, usdPerHour: 10}]}";
    let run = rush(&[class(RUNGS, ""), cap("n2", 8), settings(prices)]);
    let at_peak: Vec<_> = series(&run).rungs.iter().map(|rung| (rung.name.as_str(), rung.nodes[minute(30)])).collect();
    assert_eq!(at_peak, [("rung 1 (n2-standard-4)", 2), ("rung 2 (n2d-standard-4)", 1)]);
    assert_eq!([0, 30].map(|at| series(&run).usd_per_hour[minute(at)]), [1.0, 12.0]);
    let by_rows = series(&run).usd_per_hour[..minute(90)].iter().sum::<f64>() / 240.0;
    assert!((figures(&run).usd - by_rows).abs() < 0.01, "{} and {by_rows}", figures(&run).usd);
    assert_eq!((bounds(&run), problems(&run)), (vec![(BoundKind::Cap, "quota n2 (cpu: 8)")], vec![]));
    assert!(
        run.summary.sentence.contains("What binds first is quota n2 (cpu: 8), after 1"),
        "{}",
        run.summary.sentence
    );
}

#[test]
fn past_the_last_rung_pods_stay_pending_with_the_autoscalers_event() {
    let run = rush(&[class(RUNGS, ""), cap("n2", 4), cap("n2d", 4)]);
    assert_eq!((run.series.ready_pods[minute(30)], problems(&run)), (6, vec![ProblemKind::PodsPending]));
    let pending = events(&run, EventKind::PodsPending)[0];
    assert!(pending.message.contains("exceeded quota: \"CapacityQuota/n2d\", resources: cpu"), "{pending:?}");
    assert!(pending.until > 40 * 60 && series(&run).pending_pods[minute(60)] == 0, "{pending:?}");
}

#[test]
fn pods_that_a_resource_quota_refuses_ask_for_no_node() {
    let run = rush(&[class(RUNGS, ""), quota("requests.cpu: 6")]);
    assert_eq!((figures(&run).most_nodes, problems(&run)), (2, vec![ProblemKind::PodsRefused]));
    assert_eq!(bounds(&run), [(BoundKind::Admission, "ResourceQuota compute")]);
    assert_eq!(series(&run).refused_pods[minute(30)], run.series.replicas[minute(30)] - 6);
}

#[test]
fn an_idle_node_goes_after_the_delay_of_its_class_or_of_the_scenario() {
    let idle_for = |class_spec: &str, capacity: &str| {
        let run = rush(&[class(RUNGS, class_spec), settings(&format!("capacity: {{{capacity}}}"))]);
        let fallen = first_row(&run.series.replicas[minute(40)..], |replicas| replicas == 3);
        let gone = series(&run).nodes[minute(40)..].iter().position(|nodes| *nodes == 1)?;
        Some((gone - fallen) / 4)
    };
    assert_eq!(idle_for("", ""), Some(10));
    assert_eq!(idle_for("", "scaleDownAfter: 20m"), Some(20));
    assert_eq!(idle_for("", "autoscalerFlags: [--scale-down-unneeded-time=15m]"), Some(15));
    assert_eq!(idle_for("autoscalingPolicy: {consolidationDelayMinutes: 2}", "scaleDownAfter: 20m"), Some(2));
    assert_eq!(idle_for("", "autoscalerFlags: [--scale-down-enabled=false]"), None);
}

/// Four pods on two nodes, three and one, which a resize to a quarter leaves both nearly empty.
fn shrunk(workload: &str, more: &str) -> SimulatedRun {
    let load = "cpu: {base: 100m}, events: [{at: 5m, resize: {requests: {cpu: 250m}}}]";
    run(&[workload.to_owned(), class(RUNGS, ""), scenario("1h", load), more.to_owned()])
}

#[test]
fn a_little_used_node_is_drained_unless_its_pods_may_not_be_evicted() {
    let ending = |run: SimulatedRun| (figures(&run).final_nodes, figures(&run).drained_pods, run.summary.evictions);
    assert_eq!(ending(shrunk(&web(4, CORE), "")), (1, 1, 0));

    let budget = |spec| autoscaler("policy/v1", "PodDisruptionBudget", &format!("selector: {{}}, {spec}"));
    assert_eq!(ending(shrunk(&web(4, CORE), &budget("maxUnavailable: 1"))), (1, 1, 0));
    assert_eq!(ending(shrunk(&web(4, CORE), &budget("minAvailable: 4"))), (2, 0, 0));
    let unsafe_to_evict = "metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'}, labels";
    assert_eq!(ending(shrunk(&web(4, CORE).replace("metadata: {labels", unsafe_to_evict), "")), (2, 0, 0));
}

#[test]
fn the_threshold_of_a_class_comes_before_the_flag() {
    // The emptier node is 12% requested and the fuller one 25%.
    let left = |class_spec: &str, flag: &str| {
        let flags = settings(&format!("capacity: {{autoscalerFlags: [--scale-down-utilization-threshold={flag}]}}"));
        let load = scenario("1h", "cpu: {base: 100m}, events: [{at: 5m, resize: {requests: {cpu: 250m}}}]");
        figures(&run(&[web(4, CORE), class(RUNGS, class_spec), load, flags])).final_nodes
    };
    assert_eq!([left("", "0.1"), left("", "0.2")], [2, 1]);
    assert_eq!(left("autoscalingPolicy: {consolidationThreshold: 20}", "0.1"), 1);
    assert_eq!(left("autoscalingPolicy: {consolidationThreshold: 10, gpuConsolidationThreshold: 90}", "0.2"), 2);
}

#[test]
fn a_replica_set_thins_its_fullest_nodes_first_so_that_a_slow_fall_empties_none() {
    let falling = "{at: 0s, value: 3}, {at: 10m, value: 2500m}, {at: 20m, value: 2}, {at: 30m, value: 1500m}";
    let load = scenario("40m", &format!("cpu: {{points: [{falling}]}}"));
    let run =
        run(&[web(6, CORE), hpa(1, 9, &cpu(50)), class(RUNGS, ""), load, settings("capacity: {scaleDownAfter: 1m}")]);
    assert_eq!((run.summary.final_replicas, figures(&run).final_nodes, figures(&run).drained_pods), (3, 1, 1));
}

#[test]
fn karpenters_node_pools_spill_by_weight() {
    let pool = |name: &str, spec: &str| {
        let spec = format!("template: {{spec: {{requirements: []}}}}, {spec}");
        autoscaler("karpenter.sh/v1", "NodePool", &spec).replace("name: web", &format!("name: {name}"))
    };
    let types = settings("capacity: {machineTypes: [{name: m7i.xlarge, cpu: 4, memory: 16Gi}]}");
    let run = rush(&[pool("reserved", "weight: 50, limits: {cpu: 8}"), pool("on-demand", ""), types]);
    let at = |minutes| series(&run).rungs.iter().map(|rung| rung.nodes[minute(minutes)]).collect::<Vec<_>>();
    assert_eq!([0, 30, 90].map(at), [[1, 0], [2, 1], [1, 0]]);
    assert!(matches!(bounds(&run)[..], [(BoundKind::Cap, name)] if name.contains("reserved")), "{:?}", bounds(&run));
}

#[test]
fn a_class_or_quota_that_the_server_refuses_is_never_dropped_in_silence() {
    let unfilled = cap("n2", 8).replace("cpu: 8", "cpu: '${CORES}'");
    let message = ask(&[web(3, CORE), class(RUNGS, ""), unfilled], thinned()).unwrap_err().message;
    assert!(message.contains("CapacityQuota n2") && message.ends_with("${CORES} is not filled in"), "{message}");

    let endless = class(RUNGS, &format!("autoscalingPolicy: {{consolidationDelayMinutes: {}}}", i64::MAX));
    let assumptions = report(&[web(3, CORE), endless, scenario("10m", "")]).header.assumptions;
    let words = "Nodes are not simulated. The API server refuses ComputeClass default";
    assert!(assumptions.iter().any(|it| it.starts_with(words)), "{assumptions:?}");
}

#[test]
fn anti_affinity_takes_a_node_for_each_pod_and_gives_it_back() {
    let term = "{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}";
    let apart = format!("affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}");
    let run =
        run(&[with_pod_spec(&web(3, CORE), &apart), hpa(3, 9, &cpu(50)), class(RUNGS, ""), scenario("90m", RUSH)]);
    assert_eq!([0, 30, 90].map(|at| series(&run).nodes[minute(at)]), [3, 9, 3]);
    assert_eq!(figures(&run).drained_pods, 0);
}

#[test]
fn the_inputs_nodes_are_all_there_is_and_other_workloads_hold_their_room() {
    let nodes = node("a", "4500m") + &node("b", "4500m");
    let alone = rush(std::slice::from_ref(&nodes));
    let shared = rush(&[nodes, controller("Deployment", "batch", "replicas: 3", CORE)]);
    assert_eq!([&alone, &shared].map(|run| run.series.ready_pods[minute(30)]), [8, 5]);
    assert_eq!(bounds(&shared), [(BoundKind::Nodes, "the room on the nodes")]);
    assert!(series(&shared).nodes.iter().all(|nodes| *nodes == 2));
}

#[test]
fn a_workloads_own_pods_in_a_dump_are_not_counted_twice() {
    let owner = "ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: web, uid: u, controller: true}]";
    let spec =
        format!("spec: {{nodeName: a, containers: [{{name: app, image: app, {CORE}}}]}}, status: {{phase: Running}}");
    let pods = [0, 1].map(|index| object("Pod", &format!("web-{index}, {owner}"), &spec)).concat();
    let run = run(&[controller("StatefulSet", "web", "replicas: 3", CORE), pods, node("a", "3"), scenario("10m", "")]);
    assert_eq!((run.series.ready_pods[minute(10)], figures(&run).most_pending_pods), (3, 0));
}

#[test]
fn a_resize_is_deferred_on_a_full_node_and_lands_once_a_neighbour_goes() {
    let load = "cpu: {points: [{at: 0s, value: 1500m}, {at: 20m, value: 1}]}, events: [{at: 5m, resize: {requests: {cpu: 1500m}}}]";
    let by_value = "{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}}";
    let run = run(&[web(3, CORE), hpa(1, 9, by_value), class(RUNGS, ""), scenario("40m", load)]);
    // 3702m are free for them: the first grows, and the others wait.
    let (stuck, landed) = (events(&run, EventKind::ResizeStuck), events(&run, EventKind::Resize));
    assert_eq!((stuck[0].time, stuck[0].count), (300, 2));
    assert!(stuck[0].message.contains("Deferred. The node is 298m of cpu short"), "{stuck:?}");
    assert_eq!(landed.iter().map(|it| (it.time / 60, it.count)).collect::<Vec<_>>(), [(5, 1), (25, 1)]);
    assert_eq!((bounds(&run), figures(&run).most_nodes), (vec![(BoundKind::NodeRoom, "a full node")], 1));
}

#[test]
fn a_vpa_that_falls_back_to_eviction_gets_the_node_that_a_deferred_resize_does_not() {
    let grown = |mode| {
        let vpa = vpa(mode, "controlledResources: [cpu], minAllowed: {cpu: 1800m}");
        run(&[web(3, CORE), vpa, class(RUNGS, ""), scenario("1h", "cpu: {base: 3}")])
    };
    let (in_place, falling_back) = (grown("InPlace"), grown("InPlaceOrRecreate"));
    assert_eq!((figures(&in_place).final_nodes, problems(&in_place)), (1, vec![ProblemKind::Starvation]));
    assert_eq!((figures(&falling_back).final_nodes, falling_back.series.ready_pods[minute(60)]), (2, 3));
}

#[test]
fn what_the_input_does_not_show_is_an_assumption_and_never_a_pending_pod() {
    let assumed = |workload: String, more: String, words: &str| {
        let report = report(&[workload, hpa(3, 30, &cpu(50)), scenario("1h", RUSH), more]);
        assert!(report.header.assumptions.iter().any(|it| it.contains(words)), "{:?}", report.header.assumptions);
        assert_eq!((problems(&report.runs[0]), report.runs[0].summary.most_replicas), (vec![], 9));
    };
    assumed(web(3, CORE), class("{nodepools: [unseen]}", ""), "find a node at once, and it is not counted");
    assumed(web(3, CORE), object("Node", "a", "spec: {}"), "do not give their allocatable");
    assumed(with_pod_spec(&web(3, CORE), "nodeSelector: {disk: ssd}"), node("a", "4"), "No node or ladder");
}

#[test]
fn a_bad_duration_or_flag_is_named() {
    for (capacity, words) in [
        ("nodeStartup: soon", "capacity.nodeStartup"),
        ("scaleDownAfter: '-1m'", "capacity.scaleDownAfter"),
        ("autoscalerFlags: [--scale-down-utilization-threshold=50]", "a number from 0 to 1"),
    ] {
        let documents = [web(3, CORE), class(RUNGS, ""), settings(&format!("capacity: {{{capacity}}}"))];
        let message = ask(&documents, thinned()).unwrap_err().message;
        assert!(message.contains(words), "{message}");
    }
}

prop_compose! {
    /// With the cores that each family may have, and the request of a pod.
    fn chain()(
        (caps, request, others) in ([0..24u32, 0..24u32], 200..2500u32, 0..4u32),
        shape in select(&["ramp, length: 40m", "spike, at: 5m, length: 15m, every: 45m", "step, at: 20m"][..]),
        (base, peak, seed, hard) in (0..3000u32, 0..20_000u32, 0..1000u32, 4..60u32),
        (startup, after) in (0..400u32, 0..900u32),
        key in select(&["", "kubernetes.io/hostname", "topology.kubernetes.io/zone"][..]),
    ) -> (String, [u32; 2], u32) {
        let mut workload = web(3, &format!("resources: {{requests: {{cpu: {request}m, memory: 512Mi}}}}"));
        if !key.is_empty() {
            let rule = format!("maxSkew: 1, topologyKey: {key}, whenUnsatisfiable: DoNotSchedule, labelSelector: {{}}");
            workload = with_pod_spec(&workload, &format!("topologySpreadConstraints: [{{{rule}}}]"));
        }
        let documents = [
            workload,
            controller("Deployment", "batch", &format!("replicas: {others}"), REQUESTS),
            hpa(1, 40, &cpu(60)),
            quota(&format!("requests.cpu: {hard}")),
            class(RUNGS, ""),
            cap("n2", caps[0]),
            cap("n2d", caps[1]),
            scenario("2h", &format!("cpu: {{shape: {shape}, base: {base}m, peak: {peak}m, noise: 0.3}}")),
            settings(&format!("seed: {seed}, capacity: {{nodeStartup: {startup}s, scaleDownAfter: {after}s}}")),
        ];
        (documents.concat(), caps, request)
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    /// In a debug build the run also adds up the pods of each node, whenever one has changed.
    #[test]
    fn at_no_time_is_a_quota_passed_or_a_node_overfilled(
        (documents, caps, request) in chain(),
        mode in select(&["Off", "Recreate", "InPlaceOrRecreate", "InPlace"][..]),
    ) {
        let run = run(&[documents, vpa(mode, "")]);
        let CapacitySeries { nodes, rungs, pending_pods, refused_pods, .. } = series(&run);
        for row in 1..nodes.len() {
            prop_assert!(rungs.iter().zip(caps).all(|(rung, cores)| 4 * rung.nodes[row] <= cores.into()));
            prop_assert_eq!(rungs.iter().map(|rung| rung.nodes[row]).sum::<i64>(), nodes[row]);
            let placed = run.series.replicas[row - 1] - pending_pods[row] - refused_pods[row];
            prop_assert!(run.series.ready_pods[row] <= placed);
            prop_assert!(mode != "Off" || placed <= nodes[row] * i64::from(3702 / request));
        }
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_quota_that_the_autoscaler_ignores_changes_nothing((documents, ..) in chain()) {
        let invalid = cap("n2", 0).replace("name: n2", "name: invalid").replace("matchLabels: {cloud.google.com/machine-family: n2}", "matchExpressions: [{key: a, operator: In}]");
        prop_assert_eq!(run(&[documents.clone(), invalid]), run(&[documents]));
    }
}
