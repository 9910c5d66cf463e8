use super::Findings;
use crate::admission::Applied;
use crate::model::strict::FaultKind;

rule! {
    /// kubectl reads a value differently from how it looks.
    ///
    /// In YAML 1.1 a leading zero makes a number octal, and the key `on` is `true`. A blank quantity is 0 under
    /// `create` and server-side apply, and is dropped by client-side `apply`.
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
    ///       requests: {cpu: 010}
    /// ```
    ///
    /// Drop the zero, quote the key, or fill in the value.
    "yaml-surprise", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    for (_, fault, place) in findings.faults() {
        match &fault.kind {
            FaultKind::Reread { typed, read } => findings
                .add(place, format!("{typed} is read as {read}"))
                .why(
                    "kubectl reads YAML 1.1, where a leading zero means octal and words such as on and no are \
                     booleans.",
                )
                .fix("Drop the leading zero from a number, and quote anything that is meant as text."),
            FaultKind::BlankQuantity => findings
                .add(place, format!("{} is blank, which is read as 0", fault.path))
                .why("A 0 counts as a value, so it gets no default. Client-side `kubectl apply` drops the key instead.")
                .fix("Give it a value, or remove the line."),
            _ => continue,
        };
    }
}
