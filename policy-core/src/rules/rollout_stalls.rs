use super::Findings;
use crate::admission::Applied;
use crate::model::{Kind, Surge};
use crate::prose::counted;

rule! {
    /// A quota holds the workload at rest, but not the extra pods that its next rollout needs.
    ///
    /// With up to three replicas, the default strategy may not take a pod away until a new one is ready, and the quota
    /// refuses the new one. The rollout waits until its deadline. A blue-green Rollout needs room for a whole second
    /// set.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: ResourceQuota
    /// metadata: {name: compute}
    /// spec: {hard: {requests.cpu: 2}}
    /// ---
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: web}
    /// spec:
    ///   replicas: 2
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - {name: app, image: "web:1", resources: {requests: {cpu: 1}}}
    /// ```
    ///
    /// Raise the quota, or set `maxUnavailable: 1`.
    "rollout-stalls", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    for (row, squeeze) in findings.squeezes().iter().filter(|(_, squeeze)| squeeze.stalls) {
        let (head, path) = (row.head(), squeeze.field());
        let draft = findings.add(head.field(path), format!("The next rollout of {head} will stall"));
        if squeeze.tightest.is_overdrawn() {
            draft
                .why(format!("A pod that stops is not replaced while the namespace is over its quota. {squeeze}"))
                .fix(format!("Raise {}, or shrink the namespace's workloads.", squeeze.remedy(squeeze.needed)));
            continue;
        }
        draft
            .why(format!("It needs {} before it may stop an old one. {squeeze}", counted(squeeze.needed, "extra pod")));
        if squeeze.surge.is_some_and(Surge::needs_whole_set) {
            draft.fix(format!("Raise {}.", squeeze.remedy(squeeze.needed)));
        } else if head.kind == Kind::DaemonSet {
            // The server refuses a DaemonSet that has both.
            draft
                .fix(format!("Raise {}, or set maxSurge: 0 and maxUnavailable: 1.", squeeze.remedy(squeeze.needed)))
                .set(format!("{path}.maxSurge"), 0)
                .set(format!("{path}.maxUnavailable"), 1);
        } else {
            draft
                .fix(format!("Raise {}, or set maxUnavailable: 1.", squeeze.remedy(squeeze.needed)))
                .set(format!("{path}.maxUnavailable"), 1);
        }
    }
}
