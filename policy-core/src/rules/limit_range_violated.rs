use super::Findings;
use crate::admission::{Applied, Step};

rule! {
    /// A pod is outside a LimitRange's minimum, maximum or ratio.
    ///
    /// The bounds apply to pods, so a controller is accepted and then makes none.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: LimitRange
    /// metadata: {name: limits}
    /// spec: {limits: [{type: Container, max: {cpu: 800m}}]}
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
    ///       - {name: app, image: "web:1", resources: {limits: {cpu: 2}}}
    /// ```
    ///
    /// Bring the value within the bound, or change the LimitRange.
    "limit-range-violated", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    findings.add_refused_pods(applied, |step, _| step == Step::LimitRange);
}
