use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::autoscale::vpa::Resource;
use crate::prose::counted;

rule! {
    /// A PodDisruptionBudget keeps a VPA from evicting.
    ///
    /// If it allows no disruption, nothing is ever updated. Otherwise it allows none once pods crash-loop, which is
    /// just when an OOM kill calls for more memory; that case is information.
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
    for vertical in autoscaled.patching().filter(|it| it.config.mode.evicts()) {
        let (pods, vpa) = (autoscaled.fewest_pods(vertical.target), &vertical.vpa.head);
        for budget in applied.cluster.pdbs_of(vertical.target.row).iter().filter(|_| pods > 0) {
            let head = &budget.head;
            if budget.disruptions_allowed(pods, pods) == 0 {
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
                findings.add(head.field("spec"), format!("{head} stops {vpa} once pods crash-loop"))
                    .severity(Severity::Info)
                    .why("Pods that are OOM-killed use up the budget, so they cannot be evicted for the larger size that they need.")
                    .fix("Set unhealthyPodEvictionPolicy: AlwaysAllow.")
                    .set("spec.unhealthyPodEvictionPolicy", "AlwaysAllow");
            }
        }
    }
}
