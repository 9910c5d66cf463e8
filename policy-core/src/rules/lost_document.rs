use super::Findings;
use crate::admission::Applied;
use crate::manifest::{Piece, Problem, Trouble};

rule! {
    /// An object is silently lost for want of a `---`.
    ///
    /// Without a separator two objects are one map, in which the second's keys win. After `...`, kubectl reads nothing
    /// until the next `---`.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: web:1
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: api}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: web:1
    /// ```
    ///
    /// Put `---` between the objects.
    "lost-document", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    for (piece, problem, place) in findings.problems() {
        let why = match &problem.trouble {
            Trouble::DuplicateKey(key) if key == "kind" && is_part_of_lost_object(piece, problem) => {
                "No `---` follows it, so it and the next are read as one, and the next one's keys win."
            }
            Trouble::AfterDocumentEnd => "After `...`, kubectl reads nothing until the next `---`.",
            _ => continue,
        };
        findings.add(place, "This is never applied").why(why).fix("Put `---` between the objects.");
    }
}

/// Whether a repeated key stands in the margin of a document that has two kinds there.
pub(super) fn is_part_of_lost_object(piece: &Piece, problem: &Problem) -> bool {
    let Some(text) = piece.text.as_deref() else { return false };
    let is_in_margin = matches!(text.as_bytes()[..problem.span.start].last(), None | Some(b'\n'));
    is_in_margin && text.lines().filter(|line| line.starts_with("kind:")).nth(1).is_some()
}
