//! Which pods fit on a cluster's nodes, as kube-scheduler decided.

use std::collections::BTreeMap;

use policy_api::{Change, Options, Patch, PatchType, ResizeRequest, SpilloverRequest, Target};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::harness::{Differences, as_list};
use crate::releases;
use crate::support::Podfit;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Case {
    kube_version: String,
    feature_gates: BTreeMap<String, bool>,
    objects: Vec<Value>,
    pod: Value,
    replicas: usize,
    resize: Option<Value>,
    expect: Expect,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Expect {
    nodes: Vec<String>,
    nodes_meanwhile: Option<Vec<String>>,
}

pub(crate) fn compare(case: Case, differences: &mut Differences) {
    let chosen = &case.expect.nodes;
    if !case.depends_on_order() {
        differences.compare("pods that fit", chosen.len(), case.fitting(&[], case.replicas));
    }
    for step in 0..case.replicas.min(chosen.len() + 1) {
        let fits = case.fitting(&chosen[..step], 1) == 1;
        differences.compare(&format!("one more fits after {:?}", &chosen[..step]), step < chosen.len(), fits);
    }
    if let Some((patch, meanwhile)) = case.resize.as_ref().zip(case.expect.nodes_meanwhile.as_ref()) {
        differences.compare("crowded out", chosen.len() > meanwhile.len(), case.is_crowded_out(patch));
    }
}

impl Case {
    fn options(&self) -> Options {
        releases::options(&self.kube_version, self.feature_gates.clone())
    }

    /// Under a spread and a constraint over the other topology, a pod's node decides how many can follow. The real
    /// scheduler picks among equals at random.
    fn depends_on_order(&self) -> bool {
        let spec = &self.pod["spec"];
        let keys = |terms: &Value| -> Vec<Value> {
            terms.as_array().into_iter().flatten().map(|term| term["topologyKey"].clone()).collect()
        };
        let mut others = keys(&spec["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]);
        let spreads = keys(&spec["topologySpreadConstraints"]);
        others.extend(spreads.iter().cloned());
        spreads.contains(&json!("kubernetes.io/hostname")) && others.contains(&json!("topology.kubernetes.io/zone"))
    }

    /// How many `more` pods `spillover` puts on the nodes, once some have been bound to those `chosen`.
    fn fitting(&self, chosen: &[String], more: usize) -> usize {
        let (metadata, labels) = (&self.pod["metadata"], &self.pod["metadata"]["labels"]);
        // The selector must not take in the case's other pods.
        let mut own = labels.clone();
        own["is"] = json!("asked");
        let template = json!({"metadata": {"labels": own}, "spec": self.pod["spec"]});
        let spec = json!({"replicas": more, "selector": {"matchLabels": own}, "template": template});
        let deployment = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec});
        let bare =
            json!({"apiVersion": "podfit/v1", "kind": "Scenario", "spec": {"capacity": {"systemPods": {"pods": 0}}}});
        let bound = chosen.iter().zip(0..).map(|(node, number)| {
            let mut pod = self.pod.clone();
            (pod["metadata"]["name"], pod["spec"]["nodeName"]) = (json!(format!("bound-{number}")), json!(node));
            pod
        });
        let bound: Vec<_> = bound.collect();
        let mut podfit = Podfit::with(as_list(self.objects.iter().chain(&bound).chain([&deployment, &bare])));
        let report = podfit.ask(SpilloverRequest { options: self.options(), ..SpilloverRequest::default() }).unwrap();
        // A workload that no node's labels and taints allow is taken to run elsewhere, and has no row.
        let row = report.workloads.iter().find(|row| row.object.kind == "Deployment");
        row.map_or(0, |row| row.on_existing_nodes as usize)
    }

    /// Whether `resize` says that the pod, were it waiting, would lose its room.
    fn is_crowded_out(&self, patch: &Value) -> bool {
        let mut waiting = self.pod.clone();
        waiting["status"] = json!({"phase": "Pending"});
        // A stored pod has requests where it was typed with limits alone.
        for list in ["containers", "initContainers"] {
            for container in waiting["spec"].get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
                let resources = &mut container["resources"];
                for (name, limit) in resources["limits"].as_object().cloned().unwrap_or_default() {
                    let request = &mut resources["requests"][name];
                    *request = if request.is_null() { limit } else { request.take() };
                }
            }
        }
        let request = ResizeRequest {
            options: self.options(),
            target: Target::parse("pod/old"),
            change: Change::Patch(Patch { patch_type: PatchType::Strategic, text: patch.to_string() }),
        };
        let report = Podfit::with(as_list(self.objects.iter().chain([&waiting]))).ask(request).unwrap();
        report.billing.expect("the server accepted the patch").crowds_out == ["web"]
    }
}
