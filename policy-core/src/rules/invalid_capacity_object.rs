use super::Findings;
use crate::admission::Applied;
use crate::model::strict::FaultKind;

rule! {
    /// The API server refuses a ComputeClass or a CapacityQuota.
    ///
    /// Their CRDs have required fields, enums, bounds, patterns and rules across fields. A quota's limit must be spelt
    /// as an integer: `8000m`, `1.5Gi` and `100Ti` are all refused. As on the server, unknown fields are reported
    /// first, and the rules across fields last.
    ///
    /// ```yaml
    /// apiVersion: autoscaling.x-k8s.io/v1beta1
    /// kind: CapacityQuota
    /// metadata: {name: n4}
    /// spec:
    ///   selector:
    ///     matchLabels: {cloud.google.com/machine-family: n4}
    ///   limits:
    ///     resources: {cpu: 8000m}
    /// ```
    ///
    /// The finding gives the server's message, and what would be accepted.
    "invalid-capacity-object", Error
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    for (head, fault, place) in findings.faults() {
        let FaultKind::Invalid(violation) = &fault.kind else { continue };
        if fault.templating().is_some() {
            continue;
        }
        let draft = findings.add(place, format!("{head} is refused: {}", violation.problem));
        draft.why(format!("The server says: {}", violation.says)).fix(&violation.fix);
        if let Some(mend) = &violation.mend {
            draft.retype(&fault.span, &violation.typed, mend);
        }
    }
}
