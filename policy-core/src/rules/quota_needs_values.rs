use super::Findings;
use crate::admission::{Applied, Step};

rule! {
    /// A ResourceQuota counts CPU or memory, and a container does not say how much it needs.
    ///
    /// Such a quota refuses every pod in which any container, init containers included, lacks the value.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: ResourceQuota
    /// metadata: {name: compute}
    /// spec: {hard: {limits.memory: 8Gi}}
    /// ---
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: web}
    /// spec:
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - {name: app, image: "web:1"}
    /// ```
    ///
    /// Set the value, or add a LimitRange that gives a default.
    "quota-needs-values", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    findings.add_refused_pods(applied, |step, _| step == Step::QuotaValues);
}
