//! What kube-apiserver stored for each spelling of a request.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use crate::harness::Differences;
use crate::support::Podfit;
use crate::{messages, releases};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Case {
    kube_version: String,
    resource: String,
    json: String,
    expect: Expect,
}

#[derive(Deserialize)]
struct Expect {
    allowed: bool,
    #[serde(default)]
    messages: Vec<String>,
    canonical: Option<String>,
}

pub(crate) fn compare(Case { kube_version, resource, json, expect }: Case, differences: &mut Differences) {
    let container = json!({"name": "app", "image": "app:1", "resources": {"requests": {&resource: "QUANTITY"}}});
    let pod =
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": [container]}});
    // Spliced in as text, so that `1.0` and `1e3` arrive as they were written.
    let report = Podfit::with(pod.to_string().replace("\"QUANTITY\"", &json))
        .check(releases::options(&kube_version, BTreeMap::new()));
    let [row] = &report.workloads[..] else {
        return differences.add(&format!("rows for {json}"), 1, (&report.workloads, &report.findings));
    };
    differences.compare(&format!("admitted, for {json}"), expect.allowed, row.admitted);
    messages::compare(&expect.messages, &row.messages, differences);
    if expect.allowed {
        let stored = row.containers.first().and_then(|container| container.requests.get(&resource));
        differences.compare(&format!("the stored form of {json}"), expect.canonical.as_deref(), stored);
    }
}
