use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::manifest::Trouble;

rule! {
    /// A document is not YAML or JSON that kubectl can read.
    ///
    /// kubectl stops at such a document. podfit passes over it and judges the rest.
    ///
    /// ```yaml
    /// kind: Pod
    /// metadata: {name: web
    /// spec: {}
    /// ```
    ///
    /// Mend the text at the place shown. The cause can be a line or two above it.
    "syntax-error", Error
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    for (_, problem, place) in findings.problems() {
        if problem.trouble == Trouble::Fence {
            let draft = findings.add(place, "This is a Markdown code fence").severity(Severity::Warning);
            draft.why("podfit reads past it, and kubectl does not.").fix("Remove the line before you apply the file.");
        } else if let Trouble::Syntax { detail, hint } = &problem.trouble {
            findings
                .add(place, format!("This cannot be read: {detail}"))
                .why("kubectl stops here, and applies nothing further from the file.")
                .fix(hint.unwrap_or("Check the indentation, quotes and brackets on this line and the ones above it."));
        }
    }
}
