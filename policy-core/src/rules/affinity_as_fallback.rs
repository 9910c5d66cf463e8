use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::model::Kind;
use crate::model::capacity::NodeTerm;
use crate::prose::{clipped, listed};

rule! {
    /// Preferred node affinity is used as an order of machines, which it is not.
    ///
    /// The scheduler weighs preferences among the nodes that exist. Cluster Autoscaler, GKE's included, ignores them
    /// when it chooses which node to add. Karpenter does read them, so only GKE's labels count here, and the instance
    /// type where the input has a ComputeClass or a CapacityQuota. A single preference is only noted, and one for
    /// Spot nodes, which Autopilot honours, not even that.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   containers:
    ///   - {name: app, image: "web:1"}
    ///   affinity:
    ///     nodeAffinity:
    ///       preferredDuringSchedulingIgnoredDuringExecution:
    ///       - weight: 100
    ///         preference:
    ///           matchExpressions: [{key: cloud.google.com/machine-family, operator: In, values: [n4]}]
    ///       - weight: 50
    ///         preference:
    ///           matchExpressions: [{key: cloud.google.com/machine-family, operator: In, values: [c4]}]
    /// ```
    ///
    /// Put the order in a ComputeClass's `priorities`, and select the class with `nodeSelector`.
    "affinity-as-fallback", Warning
}

const FIELD: &str = "spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution";

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let provisioning = &applied.cluster.provisioning;
    let has_autoscaler = !provisioning.classes.is_empty() || !provisioning.quotas.is_empty();
    let names_machines = |key: &str| match key.strip_prefix("cloud.google.com/") {
        Some(name) => {
            matches!(name, "machine-family" | "compute-class" | "gke-spot" | "gke-provisioning" | "gke-accelerator")
        }
        None => has_autoscaler && key.ends_with("kubernetes.io/instance-type"),
    };
    let machines = |term: &NodeTerm| {
        let wanted = term.expressions.iter().find(|it| it.operator == "In" && names_machines(&it.key))?;
        Some(format!("{}={}", wanted.key.rsplit('/').next()?, clipped(wanted.values.first()?)))
    };
    for (row, _) in applied.rows() {
        let holder = row.template.as_ref().unwrap_or(&row.workload);
        let Some(steering) = holder.pod.spec.steering.as_ref().filter(|_| row.head().kind != Kind::DaemonSet) else {
            continue;
        };
        let wanted: Vec<_> = steering.preferred.iter().filter_map(|(_, term)| machines(term)).collect();
        if wanted.iter().all(|wanted| wanted.starts_with("gke-spot=")) {
            continue;
        }
        findings
            .add(
                holder.head.field(holder.head.kind.template_path(FIELD)),
                format!("{} prefers {}, which does not steer the nodes that are added", row.head(), listed(&wanted)),
            )
            .severity(if wanted.len() > 1 { Severity::Warning } else { Severity::Info })
            .why(
                "A preference ranks the nodes that exist. The autoscaler ignores it, and adds the node that it \
                 scores best.",
            )
            .fix(
                "List the machines in order in a ComputeClass's `priorities`, and select the class with \
                 `nodeSelector`.",
            );
    }
}
