use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::capacity::Room;
use crate::model::names;
use crate::prose::{clipped, is_slip};

rule! {
    /// A CapacityQuota has no limit, or one on a resource that no node has.
    ///
    /// Its keys are those of a node's `status.capacity`, and `nodes`. A ResourceQuota's `requests.cpu` is accepted here
    /// and counts nothing. It is an error where the resource that was meant is clear and is left with no limit.
    ///
    /// ```yaml
    /// apiVersion: autoscaling.x-k8s.io/v1beta1
    /// kind: CapacityQuota
    /// metadata: {name: n4}
    /// spec:
    ///   selector:
    ///     matchLabels: {cloud.google.com/machine-family: n4}
    ///   limits:
    ///     resources: {requests.cpu: 100}
    /// ```
    ///
    /// Use `cpu`, `memory`, `nodes`, `nvidia.com/gpu` or `google.com/tpu`.
    "capacity-quota-limits-nothing", Warning
}

const FIELD: &str = "spec.limits.resources";
const CHOICES: &str = "Limit cpu, memory, nodes, nvidia.com/gpu or google.com/tpu.";

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    let is_on_a_node = |key: &str| {
        let cluster = &applied.cluster;
        cluster.nodes.keys().any(|name| cluster.machine(Some(name)).capacity(key).is_some())
    };
    for (quota, _) in survey.quotas() {
        let head = &quota.head;
        if quota.limits.is_empty() && head.filled_in.is_none() {
            findings
                .add(head.field(FIELD), format!("{head} has no limit"))
                .why("An empty list is accepted, and a key with no value is dropped.")
                .fix(CHOICES);
        }
        let mut taken = Vec::new();
        for key in quota.limits.names().filter(|key| !survey.world().counts(key)) {
            let meant = meant(key);
            if (meant.is_none() && may_be_a_nodes(key)) || is_on_a_node(key) {
                continue;
            }
            let path = format!("{FIELD}[{key}]");
            let draft = findings.add(head.field(&path), format!("{head} limits {}, which no node has", clipped(key)));
            draft.why(
                "The autoscaler sums the nodes' capacity, not the pods' requests or limits, so this stops nothing.",
            );
            match meant {
                Some(meant) if quota.limits.has(meant) || taken.contains(&meant) => {
                    draft.fix(format!("Remove it, and keep one limit on {meant}."))
                }
                Some(meant) => {
                    taken.push(meant);
                    draft.severity(Severity::Error).fix(format!("Did you mean {meant}?")).rename(path, meant)
                }
                None => draft.fix(CHOICES),
            };
        }
    }
}

/// A ResourceQuota's key, another word for the resource, or a slip.
fn meant(key: &str) -> Option<&'static str> {
    let bare = ["requests.", "limits.", "count/"].iter().find_map(|prefix| key.strip_prefix(prefix)).unwrap_or(key);
    let lower = bare.to_ascii_lowercase();
    match lower.strip_suffix('s').unwrap_or(&lower) {
        "cpu" | "vcpu" | "core" => Some("cpu"),
        "mem" | "ram" => Some("memory"),
        "node" => Some("nodes"),
        "gpu" => Some("nvidia.com/gpu"),
        "tpu" => Some("google.com/tpu"),
        _ => Room::NAMES.into_iter().find(|name| is_slip(bare, name)),
    }
}

/// A device plugin or the kubelet may report it.
fn may_be_a_nodes(key: &str) -> bool {
    let is_extended = names::is_extended(key) && !key.starts_with("limits.") && !key.starts_with("count/");
    is_extended || names::is_huge_pages(key) || key.starts_with("attachable-volumes-")
}
