//! What befalls pods: start-up, limits, quotas, nodes and resizes.

use super::*;
use crate::support::quota;

const STEP: &str = "cpu: {shape: step, base: 1, peak: 3, at: 10m}";

fn first_above(column: &[i64], value: i64) -> usize {
    column.iter().position(|own| *own > value).unwrap()
}

#[test]
fn the_hpa_acts_after_the_metrics_delay_and_pods_serve_after_their_start_up() {
    let timing = settings("podStartup: 2m, metricsDelay: 1m");
    let series = run(&[web(4, REQUESTS), hpa(2, 20, &cpu(50)), scenario("30m", STEP), timing]).series;
    assert_eq!([first_above(&series.replicas, 4), first_above(&series.ready_pods, 4)], [minute(11), minute(13)]);
    assert_eq!(series.replicas.last(), Some(&12));
}

#[test]
fn cpu_that_new_pods_burn_to_warm_up_makes_the_hpa_overshoot() {
    let most = |warm_up| {
        let load = scenario("30m", &format!("{STEP}, {warm_up}"));
        run(&[web(4, REQUESTS), hpa(2, 60, &cpu(50)), load]).summary.most_replicas
    };
    assert!(most("warmUp: {cpu: 400m, length: 2m}") > most("") + 10);
}

#[test]
fn demand_above_the_limits_is_unserved() {
    let run = run(&[web(2, "resources: {limits: {cpu: 500m}}"), scenario("2h", "cpu: {base: 1500m}")]);
    assert_eq!((run.series.cpu_usage[0], run.series.cpu_capacity[0]), (500, 1000));
    let summary = &run.summary;
    assert_eq!([summary.unserved_core_hours, summary.requested_core_hours, summary.replica_hours], [1.0, 2.0, 4.0]);
    assert_eq!(problems(&run), [ProblemKind::UnservedDemand]);
}

#[test]
fn an_hpa_never_moves_without_a_request_or_with_a_target_beyond_the_limit() {
    for (container, percent, why) in [("", 50, "has no request"), ("resources: {limits: {cpu: 250m}}", 95, "throttled")]
    {
        let run = run(&[web(4, container), hpa(2, 20, &cpu(percent)), scenario("1h", STEP)]);
        assert_eq!((problems(&run)[0], run.summary.scale_events), (ProblemKind::HpaNeverMoves, 0));
        assert!(run.summary.sentence.contains(why), "{}", run.summary.sentence);
    }
}

#[test]
fn an_hpa_that_has_no_reason_to_move_is_no_problem() {
    assert_eq!(problems(&run(&[web(4, REQUESTS), hpa(2, 20, &cpu(50)), scenario("1h", "cpu: {base: 1}")])), []);
}

#[test]
fn a_container_over_its_memory_limit_backs_off_up_to_five_minutes() {
    let run = run(&[web(1, "resources: {limits: {memory: 256Mi}}"), scenario("1h", "memory: {perPod: 300Mi}")]);
    // Seven waits from 0 to 300 s take the first 11 minutes, and nine of 300 s the rest.
    assert_eq!((problems(&run)[0], run.summary.oom_kills, run.summary.restarts), (ProblemKind::OomKills, 17, 17));
    assert!(run.series.ready_pods.iter().all(|ready| *ready == 0));
}

#[test]
fn the_vpa_heals_oom_kills_only_if_it_may_raise_the_limit() {
    let with = |policy| {
        let load = scenario("2h", "cpu: {base: 1}, memory: {perPod: 600Mi}");
        report(&[web(2, "resources: {requests: {cpu: 500m}, limits: {memory: 512Mi}}"), vpa("Recreate", policy), load])
    };
    assert_eq!(with("").runs[0].series.ready_pods.last(), Some(&2));
    let stuck = with("controlledValues: RequestsOnly");
    assert_eq!(stuck.runs[0].series.ready_pods.last(), Some(&0));
    assert!(stuck.remedies[0].patch.contains("controlledValues: RequestsAndLimits"), "{:?}", stuck.remedies);
}

#[test]
fn a_quota_that_others_share_refuses_the_scale_out() {
    let other = controller("Deployment", "other", "replicas: 2", REQUESTS).replace("app: web", "app: other");
    let run = run(&[web(4, REQUESTS), other, quota("requests.cpu: 4"), hpa(2, 20, &cpu(50)), scenario("1h", STEP)]);
    assert_eq!(run.series.ready_pods.last(), Some(&6));
    assert_eq!(problems(&run), [ProblemKind::PodsRefused]);
    assert!(events(&run, EventKind::PodsRefused)[0].message.contains("ResourceQuota compute"));
}

#[test]
fn new_pods_get_the_vpas_patch_within_the_limit_range() {
    let range =
        object("LimitRange", "bounds", "spec: {limits: [{type: Container, max: {cpu: 1}, default: {cpu: 400m}}]}");
    let pods = web(2, "resources: {requests: {cpu: 100m}}");
    let series = run(&[pods, range, vpa("Recreate", ""), scenario("14h", "cpu: {base: 760m}")]).series;
    // The limit keeps its ratio of four, and may be 1 at most.
    assert_eq!([series.cpu_capacity[0], *series.cpu_capacity.last().unwrap()], [800, 2000]);
    assert_eq!(series.cpu_request.last(), Some(&250));
}

#[test]
fn under_initial_only_new_pods_change_and_the_newest_go_first() {
    let load = scenario("2h", "cpu: {shape: spike, base: 800m, peak: 2, at: 30m, length: 30m}");
    let run = run(&[web(4, REQUESTS), hpa(4, 8, &cpu(50)), vpa("Initial", ""), load]);
    let request = &run.series.cpu_request;
    assert!(request[minute(50)] < 500 && run.summary.evictions == 0);
    assert_eq!((request.last(), run.summary.final_replicas), (Some(&500), 4));
}

#[test]
fn a_disruption_budget_paces_evictions() {
    let fewest_ready = |budget: &str| {
        let spec = format!("selector: {{matchLabels: {{app: web}}}}, {budget}");
        let pdb = autoscaler("policy/v1", "PodDisruptionBudget", &spec);
        let run = run(&[web(8, REQUESTS), vpa("Recreate", ""), pdb, scenario("1h", "cpu: {base: 8}")]);
        (run.series.ready_pods.into_iter().min().unwrap(), run.summary.evictions)
    };
    assert_eq!(
        ["maxUnavailable: 8", "maxUnavailable: 1", "maxUnavailable: 0"].map(fewest_ready),
        [(4, 8), (7, 8), (8, 0)]
    );
}

#[test]
fn a_new_pod_is_boosted_until_it_is_ready() {
    let spec = format!(
        "targetRef: {TARGET}, updatePolicy: {{updateMode: 'Off'}}, startupBoost: {{cpu: {{type: Factor, factor: 3}}}}"
    );
    let boost = autoscaler("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", &spec);
    let run = run(&[web(2, REQUESTS), hpa(4, 4, &cpu(50)), boost, scenario("5m", "cpu: {base: 1}")]);
    assert_eq!([run.series.cpu_request[1], run.series.cpu_request[minute(5)]], [1000, 500]);
    assert_eq!(run.summary.resizes, 2);
}

#[test]
fn a_resize_restarts_a_container_whose_policy_says_so() {
    let pods =
        web(3, &format!("{REQUESTS}, resizePolicy: [{{resourceName: memory, restartPolicy: RestartContainer}}]"));
    let run = run(&[pods, scenario("10m", "events: [{at: 5m, resize: {requests: {memory: 1Gi}}}]")]);
    assert_eq!((run.summary.resizes, run.summary.restarts, events(&run, EventKind::Restart).len()), (3, 3, 1));
    assert_eq!(run.series.ready_pods[minute(5) - 1..minute(5) + 3], [3, 0, 0, 3]);
}

#[test]
fn a_memory_limit_falls_only_once_usage_is_below_it() {
    let load = "cpu: {shape: step, base: 2, peak: 1, at: 20m}, memory: {perCore: 200Mi},
        events: [{at: 5m, resize: {requests: {memory: 300Mi}, limits: {memory: 300Mi}}}]";
    let run = run(&[web(1, "resources: {limits: {memory: 1Gi}}"), scenario("30m", load)]);
    let times = |kind| events(&run, kind).iter().map(|event| event.time).collect::<Vec<_>>();
    assert_eq!([times(EventKind::ResizeStuck), times(EventKind::Resize)], [[300], [1200]]);
    assert_eq!(run.summary.oom_kills, 0);
}

/// Pods that need 900m each, on nodes that have room for 600m.
fn crowded(mode: &str, more: &str) -> [String; 5] {
    let node = settings("nodes: [{allocatable: {cpu: 4, memory: 16Gi}, otherRequests: {cpu: 3400m}}]");
    let vpa = vpa(mode, "controlledResources: [cpu]");
    [web(4, REQUESTS), vpa, node, scenario("3h", "cpu: {base: 3600m}"), more.to_owned()]
}

#[test]
fn a_deferred_resize_starves_under_in_place_and_is_evicted_otherwise() {
    let report = report(&crowded("InPlace", ""));
    assert_eq!((problems(&report.runs[0]), report.runs[0].summary.evictions), (vec![ProblemKind::Starvation], 0));
    assert!(report.remedies[0].cures && report.remedies[0].patch.contains("InPlaceOrRecreate"));
    assert_eq!(report.remedies[0].summary, thinned_run(&crowded("InPlaceOrRecreate", "")).summary);
    assert_eq!(report.remedies[0].summary.evictions, 4);
}

#[test]
fn a_request_that_is_only_asked_for_masks_a_scale_out() {
    let resize = scenario("1h", &format!("{STEP}, events: [{{at: 9m, resize: {{requests: {{cpu: 1500m}}}}}}]"));
    let node = settings("nodes: [{allocatable: {cpu: 4}, otherRequests: {cpu: 3}}]");
    let run = run(&[web(4, REQUESTS), hpa(2, 20, &cpu(50)), node, resize]);
    assert_eq!((problems(&run), run.summary.final_replicas), (vec![ProblemKind::MaskedScaleOut], 4));
}

#[test]
fn the_successor_of_an_evicted_pod_waits_if_no_node_can_hold_it() {
    let run = run(&crowded("Recreate", &settings("nodes: [{allocatable: {cpu: 1}}]")));
    assert_eq!(problems(&run), [ProblemKind::PodsRefused]);
    assert!(run.summary.sentence.contains("No node is large enough"), "{}", run.summary.sentence);
}

#[test]
fn an_hpa_that_is_held_at_its_maximum_is_offered_a_higher_one() {
    let report = report(&[web(4, REQUESTS), hpa(2, 8, &cpu(50)), scenario("1h", STEP)]);
    assert_eq!(problems(&report.runs[0]), [ProblemKind::Saturated]);
    assert_eq!((report.remedies[0].cures, report.remedies[0].summary.final_replicas), (true, 12));
}
