use super::Findings;
use crate::admission::Applied;
use crate::prose::counted;

rule! {
    /// A quota has room for less than a rollout's whole surge.
    ///
    /// The rollout finishes, but in smaller steps, with `FailedCreate` events and the controller's back-off between
    /// them.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: ResourceQuota
    /// metadata: {name: compute}
    /// spec: {hard: {requests.cpu: 9}}
    /// ---
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: web}
    /// spec:
    ///   replicas: 8
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - {name: app, image: "web:1", resources: {requests: {cpu: 1}}}
    /// ```
    ///
    /// Raise the quota, or lower `maxSurge` to what fits.
    "rollout-slowed", Info
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    for (row, squeeze) in findings.squeezes().iter().filter(|(_, squeeze)| !squeeze.stalls) {
        let head = row.head();
        findings
            .add(head.field(squeeze.field()), format!("The next rollout of {head} will be slowed by a quota"))
            .why(format!("It asks for {} at a time. {squeeze}", counted(squeeze.extra, "extra pod")))
            .fix(format!("Raise {}, or lower maxSurge to {}.", squeeze.remedy(squeeze.extra), squeeze.tightest.room()));
    }
}
