use super::Findings;
use crate::admission::Applied;
use crate::model::Quantity;
use crate::model::strict::FaultKind;
use crate::prose::clipped;

rule! {
    /// A value is not a Kubernetes quantity.
    ///
    /// The suffixes are `m`, `k`, `M`, `G`, `T` and `Ki`, `Mi`, `Gi`, `Ti`, in exactly that case, with no `B` and no
    /// space.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: web:1
    ///     resources:
    ///       limits: {memory: 512MiB}
    /// ```
    ///
    /// Write `512Mi`.
    "invalid-quantity", Error
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    for (head, fault, place) in findings.faults().filter(|(_, fault, _)| fault.templating().is_none()) {
        let FaultKind::BadQuantity { error, typed } = &fault.kind else { continue };
        let value = if typed.is_empty() { fault.path.clone() } else { format!("{:?}", clipped(typed)) };
        let draft = findings.add(place, format!("{head} is refused: {value} is not a quantity"));
        draft.why(format!("The server says: {error}"));
        match Quantity::likely_meant(typed) {
            Some(meant) => draft.fix(format!("Did you mean {meant}?")).retype(&fault.span, typed, &meant),
            None if fault.path.ends_with(".limits") || fault.path.ends_with(".requests") => {
                draft.fix("Did you mean to indent it less, so that requests and limits are level?")
            }
            None => draft.fix("Write a number with an optional suffix, such as 500m, 1.5 or 512Mi."),
        };
    }
}
