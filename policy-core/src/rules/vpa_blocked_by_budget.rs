use std::cell::LazyCell;
use std::rc::Rc;

use policy_api::Severity;
use rustc_hash::FxHashMap;

use super::Findings;
use super::autoscaled::{Autoscaled, Target};
use crate::admission::Applied;
use crate::autoscale::vpa::Resource;
use crate::model::Head;
use crate::prose::counted;

rule! {
    /// A PodDisruptionBudget keeps a VPA from evicting.
    ///
    /// If it allows no disruption among all the pods that it covers, none is ever evicted. Otherwise it allows none
    /// once pods crash-loop, which is just when an OOM kill calls for more memory; that case is information.
    ///
    /// ```yaml
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: web}
    /// spec:
    ///   replicas: 3
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - name: app
    ///         image: web:1
    ///         resources: {requests: {cpu: 500m, memory: 1Gi}}
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    /// ---
    /// apiVersion: policy/v1
    /// kind: PodDisruptionBudget
    /// metadata: {name: web}
    /// spec:
    ///   minAvailable: 3
    ///   selector: {matchLabels: {app: web}}
    /// ```
    ///
    /// Allow one disruption, and set `unhealthyPodEvictionPolicy: AlwaysAllow`.
    "vpa-blocked-by-budget", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    let covered = LazyCell::new(|| pods_by_budget(applied, &autoscaled));
    for vertical in autoscaled.patching().filter(|it| it.config.mode.evicts()) {
        let (own, row, vpa) = (autoscaled.fewest_pods(vertical.target), vertical.target.row, &vertical.vpa.head);
        // Without Nodes, a DaemonSet may have any number of pods.
        let is_counted = row.replicas.is_some() || !applied.cluster.nodes.is_empty();
        for budget in applied.cluster.pdbs_of(row).iter().filter(|_| own > 0) {
            let head = &budget.head;
            let pods = covered.get(&Rc::as_ptr(head)).map_or(own, |all| own.max(*all));
            let most = if is_counted { pods } else { u32::MAX };
            if budget.disruptions_allowed(most, most) == 0 {
                let field = if budget.max_unavailable.is_some() { "spec.maxUnavailable" } else { "spec.minAvailable" };
                findings
                    .add(head.field(field), format!("{head} allows {vpa} no eviction"))
                    .why(format!(
                        "With {} it allows no disruption, and the updater never deletes a pod by other means.",
                        counted(pods, "pod")
                    ))
                    .fix("Allow at least one pod to be unavailable.");
            } else if !budget.always_allows_unhealthy && vertical.controlled().any(|it| it.resource == Resource::Memory)
            {
                findings
                    .add(head.field("spec"), format!("{head} stops {vpa} once pods crash-loop"))
                    .severity(Severity::Info)
                    .why(
                        "Pods that are OOM-killed use up the budget, so they cannot be evicted for the larger size \
                         that they need.",
                    )
                    .fix("Set unhealthyPodEvictionPolicy: AlwaysAllow.")
                    .set("spec.unhealthyPodEvictionPolicy", "AlwaysAllow");
            }
        }
    }
}

/// A budget counts the pods of all the workloads that it covers together. Those of Jobs come and go.
fn pods_by_budget(applied: &Applied, autoscaled: &Autoscaled<'_>) -> FxHashMap<*const Head, u32> {
    let mut covered = FxHashMap::<_, u32>::default();
    let targets = (0..applied.cluster.rows.len()).filter_map(|index| Target::at(applied, index));
    for target in targets.filter(|it| !it.row.is_overridden && !it.row.head().kind.runs_to_completion()) {
        for budget in applied.cluster.pdbs_of(target.row) {
            let pods = covered.entry(Rc::as_ptr(&budget.head)).or_default();
            *pods = pods.saturating_add(autoscaled.fewest_pods(target));
        }
    }
    covered
}
