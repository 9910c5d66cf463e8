//! A run is called healthy only if it is, and troubled only if it is.

use super::*;
use crate::support::quota;

#[test]
fn work_that_waits_while_there_are_no_pods_is_unserved() {
    let trigger =
        "triggers: [{type: rabbitmq, metadata: {mode: QueueLength, value: '20', activationValue: '1000000'}}]";
    let load = scenario("1h", "metrics: [{arrivals: {base: 30}, servedPerPod: 5}]");
    assert_eq!(problems(&run(&[web(0, REQUESTS), scaled_object(trigger), load])), [ProblemKind::UnservedDemand]);
}

#[test]
fn following_a_schedule_is_not_flapping() {
    let cron =
        "{type: cron, metadata: {timezone: UTC, start: '0,30 * * * *', end: '10,40 * * * *', desiredReplicas: '5'}}";
    for floor in [0, 1] {
        let scaled = scaled_object(&format!("minReplicaCount: {floor}, triggers: [{cron}]"));
        let run = run(&[web(floor, REQUESTS), scaled, scenario("4h", "")]);
        assert!(run.summary.reversals > 10 && problems(&run).is_empty(), "{}", run.summary.sentence);
    }
}

#[test]
fn an_hpa_that_may_not_scale_up_never_moves() {
    let disabled =
        hpa(2, 20, &cpu(70)).replace("minReplicas", "behavior: {scaleUp: {selectPolicy: Disabled}}, minReplicas");
    assert_eq!(
        problems(&run(&[web(4, REQUESTS), disabled, scenario("3h", "cpu: {base: 20}")])),
        [ProblemKind::HpaNeverMoves]
    );
}

#[test]
fn where_a_quota_binds_the_maximum_is_not_blamed() {
    let run = run(&[quota("pods: 5"), web(4, REQUESTS), hpa(2, 10, &cpu(70)), scenario("2h", "cpu: {base: 6}")]);
    assert_eq!(problems(&run), [ProblemKind::PodsRefused]);
}

#[test]
fn a_misspelt_target_or_load_is_refused_and_not_made_up() {
    let misnamed = [controller("Deployment", "webb", "", REQUESTS), hpa(2, 10, &cpu(70))];
    let stray = [web(2, REQUESTS), hpa(2, 10, &cpu(70)), scenario("1h", "workload: wbe, cpu: {base: 60}")];
    for documents in [&misnamed[..], &stray] {
        assert!(ask(documents, SimulateRequest::default()).unwrap_err().message.contains("did you mean web"));
    }
}

#[test]
fn a_trace_of_many_pods_counts_only_the_workloads_own() {
    let text = "time,pod,cpu\n0,web-7d9f8b6c5d-x7k2p,1\n0,web-redis-0,1\n0,web-api-0,1\n".to_owned();
    let load = Some(policy_api::Load::Trace(policy_api::LoadTrace { text, ..Default::default() }));
    let report =
        ask(&[web(2, REQUESTS), settings("duration: 10m")], SimulateRequest { load, ..Default::default() }).unwrap();
    assert_eq!(report.runs[0].series.cpu_demand[0], 1000);
}

#[test]
fn a_metric_that_is_only_named_like_a_schedule_can_flap() {
    let metric =
        "{type: External, external: {metric: {name: s0-cron-backlog}, target: {type: AverageValue, averageValue: 1}}}";
    let load = scenario("3h", "metrics: [{value: {shape: spike, base: 2, peak: 8, length: 5m, every: 20m}}]");
    assert_eq!(problems(&run(&[web(2, REQUESTS), hpa(2, 20, metric), load])), [ProblemKind::Flapping]);
}

#[test]
fn a_target_whose_scale_cannot_be_read_is_not_simulated_as_scaling() {
    let autoscaler = hpa(2, 10, &cpu(70));
    for (documents, why) in [
        ([web(2, REQUESTS), autoscaler.replace("apps/v1", "extensions/v1beta1")], "A Deployment is in apps/v1"),
        ([String::new(), autoscaler.replace("Deployment", "DaemonSet")], "A DaemonSet has no scale subresource"),
    ] {
        let error = ask(&documents, thinned()).unwrap_err();
        assert!(error.message.contains(why), "{error}");
    }
}

#[test]
fn a_second_hpa_stops_the_first_only_if_the_server_stores_it() {
    let beside = |first: String, min, metadata: &str| {
        let second = hpa(min, 10, &cpu(70)).replacen("name: web", &format!("name: second, {metadata}"), 1);
        problems(&run(&[web(2, REQUESTS), first, second, scenario("1h", "cpu: {base: 1}")]))
    };
    assert_eq!(beside(hpa(2, 10, &cpu(70)), 2, ""), [ProblemKind::HpaNeverMoves]);
    assert_eq!(beside(hpa(2, 10, &cpu(70)), 20, ""), []);
    let scaled = scaled_object("minReplicaCount: 1, triggers: [{type: redis, metadata: {listLength: '10'}}]");
    let exempt = "annotations: {validations.keda.sh/hpa-ownership: 'false'}";
    assert_eq!(beside(scaled, 2, exempt), [ProblemKind::HpaNeverMoves]);
}

#[test]
fn an_hpa_stops_if_another_workload_s_selects_the_same_pods() {
    let through = |group: &str, replicas, app: &str| {
        let scaler = hpa(2, 10, &cpu(70)).replace("apps/v1", group);
        let other = (web(replicas, REQUESTS) + &scaler).replace("name: web", "name: other");
        let text =
            [web(2, REQUESTS), hpa(2, 10, &cpu(70)), other.replace("app: web", app), scenario("1h", "cpu: {base: 1}")];
        let target = policy_api::Target { name: Some("web".into()), ..Default::default() };
        let request = policy_api::SimulateRequest { target, ..Default::default() };
        problems(&crate::support::Podfit::with(text.concat()).ask(request).unwrap().runs[0])
    };
    let beside = |replicas, app: &str| through("apps/v1", replicas, app);
    assert_eq!(through("extensions/v1beta1", 2, "app: web"), []);
    assert_eq!(beside(2, "app: web"), [ProblemKind::HpaNeverMoves]);
    assert_eq!(beside(2, "app: other"), []);
    assert_eq!(beside(0, "app: web"), []);
}

#[test]
fn an_hpa_that_went_to_zero_itself_leaves_it() {
    let metric = "{type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: 10}}}";
    let status = "status: {conditions: [{type: ScaledToZero, status: 'True'}]}, spec:";
    let dumped = hpa(0, 10, metric).replace("spec:", status);
    let run = run(&[web(0, REQUESTS), dumped, scenario("1h", "metrics: [{value: {base: 30}}]")]);
    assert_eq!((problems(&run), run.summary.final_replicas), (vec![], 3));
}

#[test]
fn triggers_alone_are_simulated_and_get_remedies() {
    let triggers = "---\n{maxReplicaCount: 2, triggers: [{type: redis, metadata: {listLength: '10'}}]}\n";
    for workload in [web(1, REQUESTS), String::new()] {
        let report = report(&[workload, triggers.to_owned(), scenario("1h", "metrics: [{value: {base: 40}}]")]);
        assert_eq!(problems(&report.runs[0]), [ProblemKind::Saturated]);
        assert_eq!((report.remedies[0].cures, report.remedies[0].summary.final_replicas), (true, 4));
    }
}
