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
