//! Pod creation and `pods/resize`, as kube-apiserver answered them.

use std::collections::BTreeMap;

use policy_api::{Change, Options, Outcome, Patch, PatchType, QosClass, QuotaReport, ResizeRequest, Target};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::harness::{Differences, as_list};
use crate::sizes::{ByValue, List, Resources, list};
use crate::support::Podfit;
use crate::{messages, releases};

/// The server's warnings that bear on a pod's size.
const SIZE_WARNINGS: [&str; 2] = ["unknown field \"", "fractional byte value"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Case {
    kube_version: String,
    feature_gates: BTreeMap<String, bool>,
    objects: Vec<Value>,
    target: PodName,
    resize: Option<Resize>,
    expect: Expect,
}

#[derive(Debug, Deserialize)]
struct PodName {
    namespace: String,
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Resize {
    patch_type: PatchType,
    patch: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Expect {
    allowed: bool,
    messages: Vec<String>,
    qos_class: Option<QosClass>,
    #[serde(default)]
    resources: BTreeMap<String, Resources<ByValue>>,
    #[serde(default)]
    pod_resources: Resources<ByValue>,
    #[serde(default)]
    overhead: List<ByValue>,
    #[serde(default)]
    warnings: Vec<String>,
    #[serde(default)]
    quota_used: BTreeMap<String, List<ByValue>>,
}

pub(crate) fn compare(case: Case, differences: &mut Differences) {
    match &case.resize {
        None => compare_create(&case, differences),
        Some(resize) => compare_resize(&case, resize, differences),
    }
}

fn compare_create(case: &Case, differences: &mut Differences) {
    let Case { target, expect, .. } = case;
    let report = case.load().check(case.options());
    let found = report.workloads.iter().find(|row| row.namespace == target.namespace && row.name == target.name);
    let Some(row) = found else {
        return differences.add("a row for the target", target, &report.findings);
    };
    differences.compare("admitted", expect.allowed, row.admitted);
    messages::compare(&expect.messages, &row.messages, differences);
    if !(expect.allowed && row.admitted) {
        return;
    }
    let containers = row.containers.iter().map(|c| (c.name.clone(), Resources::new(&c.requests, &c.limits)));
    let pod_level = row.pod_resources.as_ref().map(|pod| Resources::new(&pod.requests, &pod.limits));
    differences.compare("qosClass", expect.qos_class, row.qos_class);
    differences.compare("containers", &expect.resources, &containers.collect());
    differences.compare("podResources", &expect.pod_resources, &pod_level.unwrap_or_default());
    differences.compare("overhead", &expect.overhead, &list(&row.overhead));
    compare_quotas(case, &report.quotas, differences);
}

fn compare_resize(case: &Case, resize: &Resize, differences: &mut Differences) {
    let Case { target, expect, .. } = case;
    let request = ResizeRequest {
        options: case.options(),
        target: Target {
            kind: Some("Pod".to_owned()),
            namespace: Some(target.namespace.clone()),
            name: Some(target.name.clone()),
        },
        change: Change::Patch(Patch { patch_type: resize.patch_type, text: resize.patch.to_string() }),
    };
    let report = match case.load().ask(request) {
        Ok(report) => report,
        Err(unanswerable) => return differences.add("an answer", &expect.messages, unanswerable),
    };
    // Every other outcome is the kubelet's, which the API server's answer does not depend on.
    let allowed = report.outcome != Outcome::Rejected;
    differences.compare("allowed", expect.allowed, allowed);
    if !(expect.allowed && allowed) {
        return messages::compare(&expect.messages, &report.messages, differences);
    }
    let containers = report.containers.iter().map(|c| (c.name.clone(), Resources::new(&c.requests, &c.limits)));
    let pod_level = report.pod_resources.as_ref().map(|pod| Resources::new(&pod.requests, &pod.limits));
    differences.compare("qosClass", expect.qos_class, Some(report.qos_class));
    differences.compare("containers", &expect.resources, &containers.collect());
    differences.compare("podResources", &expect.pod_resources, &pod_level.unwrap_or_default());
    compare_quotas(case, &report.quotas, differences);
    for warning in expect.warnings.iter().filter(|warning| SIZE_WARNINGS.iter().any(|kind| warning.contains(kind))) {
        if !report.warnings.iter().any(|given| given.contains(warning)) {
            differences.add("a warning", warning, &report.warnings);
        }
    }
}

/// podfit may leave out a key that no pod is charged to and, on resize, a quota whose scopes leave out the pod.
/// What it leaves out is taken to stay as it was, which the recording must then bear out.
fn compare_quotas(case: &Case, quotas: &[QuotaReport], differences: &mut Differences) {
    let mut used: BTreeMap<_, List<ByValue>> =
        quotas.iter().map(|quota| (quota.name.clone(), list(&quota.used))).collect();
    for quota in case.objects.iter().filter(|object| object["kind"] == "ResourceQuota") {
        let name = String::deserialize(&quota["metadata"]["name"]).expect("a quota has a name");
        let before = List::<ByValue>::deserialize(&quota["status"]["used"]).expect("a quota has a status");
        let scoped = ["scopes", "scopeSelector"].iter().any(|field| quota["spec"].get(field).is_some());
        let left_out = case.resize.is_some() && scoped && !used.contains_key(&name);
        let after = used.entry(name).or_default();
        for (key, quantity) in before.into_iter().filter(|(key, _)| left_out || is_extended_limit(key)) {
            after.entry(key).or_insert(quantity);
        }
    }
    differences.compare("quotaUsed", &case.expect.quota_used, &used);
}

fn is_extended_limit(key: &str) -> bool {
    key.starts_with("limits.") && key.contains('/')
}

impl Case {
    fn options(&self) -> Options {
        releases::options(&self.kube_version, self.feature_gates.clone())
    }

    /// The pods beside the target were stored, and counted in `status.used`, before the question was put, but are
    /// recorded as typed. Without the phase that the server gave them they would be new pods, and charged again.
    fn load(&self) -> Podfit {
        let mut items = self.objects.clone();
        for pod in items.iter_mut().skip(1).filter(|item| item["kind"] == "Pod" && item.get("status").is_none()) {
            pod["status"] = json!({"phase": "Pending"});
        }
        Podfit::with(as_list(&items))
    }
}
