//! The recorded timelines, replayed by the simulation itself from their load as a CSV trace.

use policy_api::{Load, LoadTrace, SimulateRequest};
use serde::Deserialize;

use crate::harness::Differences;
use crate::support::{Podfit, release};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Case {
    kube_version: String,
    objects: Vec<serde_json::Value>,
    syncs: Vec<Sync>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sync {
    total_cpu_millis: i64,
    replicas_before: i64,
    replicas_after: i64,
}

pub(crate) fn compare(case: Case, differences: &mut Differences) {
    let rows =
        case.syncs.iter().enumerate().map(|(index, sync)| format!("{},{}m\n", 15 * index, sync.total_cpu_millis));
    let trace = LoadTrace::from_file("load.csv", format!("time,cpu\n{}", rows.collect::<String>()).into_bytes());
    let request = SimulateRequest {
        options: release(&case.kube_version),
        pod_startup: Some("0s".into()),
        metrics_delay: Some("0s".into()),
        load: Some(Load::Trace(trace)),
        first_run_only: true,
        ..SimulateRequest::default()
    };
    let manifests: String = case.objects.iter().map(|object| format!("---\n{object}\n")).collect();
    let series = Podfit::with(manifests).ask(request).expect("the timeline runs").runs.swap_remove(0).series;

    let column = |value: fn(&Sync) -> i64| case.syncs.iter().map(value).collect::<Vec<_>>();
    differences.compare("time", (0..).step_by(15).take(case.syncs.len()).collect(), series.time);
    differences.compare("demand", column(|sync| sync.total_cpu_millis), series.cpu_demand);
    differences.compare("ready pods", column(|sync| sync.replicas_before), series.ready_pods);
    differences.compare("replicas", column(|sync| sync.replicas_after), series.replicas);
}
