use super::Findings;
use crate::admission::Applied;
use crate::model::strict::FaultKind;

rule! {
    /// An `apiVersion` is served, with a warning that it is deprecated.
    ///
    /// CapacityQuota's `v1alpha1` has the same fields as `v1beta1`.
    ///
    /// ```yaml
    /// apiVersion: autoscaling.x-k8s.io/v1alpha1
    /// kind: CapacityQuota
    /// metadata: {name: n4}
    /// spec:
    ///   selector:
    ///     matchLabels: {cloud.google.com/machine-family: n4}
    ///   limits:
    ///     resources: {cpu: 100}
    /// ```
    ///
    /// Change the version, once the cluster's CRD serves the new one.
    "deprecated-version", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    for (head, fault, place) in findings.faults() {
        let FaultKind::Deprecated(given) = &fault.kind else { continue };
        let (kind, current) = (head.kind, head.kind.api_version());
        findings
            .add(place, format!("{head} has a deprecated apiVersion"))
            .why(format!("The server warns: {given} {kind} is deprecated; use {current} {kind}"))
            .fix(format!("Write {current}, which has the same fields."))
            .retype(&fault.span, given, current);
    }
}
