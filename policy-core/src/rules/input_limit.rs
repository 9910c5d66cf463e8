use super::Findings;
use crate::admission::Applied;
use crate::manifest::Trouble;
use crate::model::strict::FaultKind;

rule! {
    /// A document is past one of podfit's limits of size, nesting or aliases.
    ///
    /// The limits are far above what Kubernetes itself takes, and keep a hostile or runaway file from using up time and
    /// memory. The document is not judged; the rest are.
    ///
    /// ```yaml
    /// a: &a [x, x, x, x, x, x, x, x, x, x]
    /// b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a]
    /// c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b]
    /// d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c]
    /// e: [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d]
    /// ```
    ///
    /// Split or simplify the document.
    "input-limit", Error
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let of_text = findings.problems().filter_map(|(_, problem, place)| match &problem.trouble {
        Trouble::Limit(limit) => Some((limit, place)),
        _ => None,
    });
    let of_objects = findings.faults().filter_map(|(_, fault, place)| match &fault.kind {
        FaultKind::TooMany(limit) => Some((limit, place)),
        _ => None,
    });
    for (limit, place) in of_text.chain(of_objects) {
        findings
            .add(place, format!("This is not judged: {limit}"))
            .why("The limit keeps a runaway file from using up time and memory.")
            .fix("Split or simplify the document.");
    }
}
