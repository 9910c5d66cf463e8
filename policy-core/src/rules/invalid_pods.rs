use super::Findings;
use crate::admission::{Applied, Step};
use crate::model::Kind;

rule! {
    /// A controller is accepted, but its pods are invalid once their defaults are filled in.
    ///
    /// Defaults apply to pods and not to templates, so `kubectl apply` succeeds and the refusal shows only in the
    /// events of a ReplicaSet or Job. The usual cause is a request above a LimitRange's default limit.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: LimitRange
    /// metadata: {name: limits}
    /// spec: {limits: [{type: Container, default: {cpu: 500m}}]}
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
    ///       - {name: app, image: "web:1", resources: {requests: {cpu: 1}}}
    /// ```
    ///
    /// Set the limit in the template.
    "invalid-pods", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    findings.add_refused_pods(applied, |step, row| {
        row.head().kind != Kind::Pod && matches!(step, Step::Classes | Step::Validation)
    });
}
