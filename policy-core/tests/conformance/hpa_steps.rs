//! The first sync of a new HPA, against kube-controller-manager's.

use std::collections::BTreeMap;

use policy_api::{HpaRequest, MetricFigures, Options};
use serde::Deserialize;
use serde_json::Value;

use crate::harness::{Differences, as_list};
use crate::releases;
use crate::sizes::ByValue;
use crate::support::Podfit;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Case {
    kube_version: String,
    now: String,
    #[serde(default)]
    feature_gates: BTreeMap<String, bool>,
    #[serde(default)]
    controller_flags: Vec<String>,
    objects: Vec<Value>,
    expect: Expected,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Expected {
    desired_replicas: i32,
    conditions: BTreeMap<String, String>,
    current_metrics: Vec<BTreeMap<String, Value>>,
}

fn by_value(figures: MetricFigures) -> ([Option<ByValue>; 2], Option<i64>) {
    ([figures.value, figures.average_value].map(|quantity| quantity.map(ByValue::from)), figures.average_utilization)
}

pub(crate) fn compare(case: Case, differences: &mut Differences) {
    let options = releases::options(&case.kube_version, case.feature_gates);
    let options = Options { now: Some(case.now), controller_flags: case.controller_flags, ..options };
    let report = Podfit::with(as_list(&case.objects)).ask(HpaRequest { options, ..HpaRequest::default() }).unwrap();
    let [sync] = &report.autoscalers[..] else { return differences.add("autoscalers", 1, report.autoscalers.len()) };

    differences.compare("desiredReplicas", case.expect.desired_replicas, sync.desired_replicas);
    differences.compare("conditions", &case.expect.conditions, &sync.conditions);
    let recorded = case.expect.current_metrics.iter().map(|status| {
        let current = status.values().find_map(|block| block.get("current"))?;
        Some((status["type"].as_str()?, by_value(serde_json::from_value(current.clone()).unwrap())))
    });
    let got = sync
        .current_metrics
        .iter()
        .map(|metric| Some((metric.metric_type.as_str(), by_value(metric.current.clone()?))));
    differences.compare("currentMetrics", recorded.collect::<Vec<_>>(), got.collect());
}
