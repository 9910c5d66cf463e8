use super::Findings;
use crate::admission::{Applied, Step};

rule! {
    /// A ResourceQuota has no room for some of a workload's pods.
    ///
    /// Pods that are already stored are counted first, and the rest in input order. In a cluster, whichever comes last
    /// is left out.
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
    ///   replicas: 3
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - {name: app, image: "web:1", resources: {requests: {cpu: 1}}}
    /// ```
    ///
    /// Ask for less, or raise the quota to the figure that the finding gives.
    "quota-exceeded", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    findings.add_refused_pods(applied, |step, _| step == Step::Quota);
}
