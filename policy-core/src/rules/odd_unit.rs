use super::Findings;
use crate::admission::Applied;
use crate::model::strict::FaultKind;
use crate::model::{Quantity, names};

rule! {
    /// A quantity is accepted, but is almost certainly in the wrong unit.
    ///
    /// `400m` of memory is 0.4 bytes, `512` is 512 bytes, and `100M` of CPU is a hundred million cores. `1.1Gi` is a
    /// fractional number of bytes, of which the server warns.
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
    ///       limits: {memory: 400m}
    /// ```
    ///
    /// Write `400Mi`.
    "odd-unit", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    const MEBIBYTE: i64 = 1 << 20;
    for (_, fault, place) in findings.faults() {
        let FaultKind::OddUnit { typed, resource, quantity } = &fault.kind else { continue };
        let number = typed.trim_end_matches(char::is_alphabetic);
        let (reading, why, meant) = if !names::is_bytes(resource) {
            let meant = typed.contains('M').then(|| format!("{number}m"));
            (
                format!("{} cores", quantity.value()),
                "A capital M is a million, and a small m a thousandth. No node can hold the pod.",
                meant,
            )
        } else if *quantity >= Quantity::count(4096) {
            let meant = format!("{}Mi", (quantity.value() - 1) / MEBIBYTE + 1);
            (
                format!("stored as {quantity}, a fractional number of bytes"),
                "The server accepts it with a warning, and it is rounded up where it is used.",
                Some(meant),
            )
        } else {
            let bytes = quantity.milli_value() as f64 / 1000.0;
            let meant = (!number.contains('.'))
                .then(|| format!("{number}Mi"))
                .filter(|_| typed.ends_with('m') || bytes >= 16.0);
            (
                format!("{bytes} bytes"),
                "A small m is a thousandth, and no suffix means bytes. The server accepts it, and no container can \
                 run in it.",
                meant,
            )
        };
        let draft = findings.add(place, format!("{resource}: {typed} is {reading}")).why(why);
        // A number with an exponent takes no suffix.
        match meant.filter(|meant| meant.parse::<Quantity>().is_ok()) {
            Some(meant) => draft.fix(format!("Did you mean {meant}?")).retype(&fault.span, typed, &meant),
            None => draft.fix(if names::is_bytes(resource) {
                "Add a suffix such as Mi or Gi."
            } else {
                "Write cores, or millicores with m."
            }),
        };
    }
}
