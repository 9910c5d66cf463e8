use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::manifest::Trouble;
use crate::prose::listed;

rule! {
    /// A document is only part of an object, and podfit has filled in the rest.
    ///
    /// A snippet from an article, or a kustomize patch, is judged as the object that it would belong to. If it has a
    /// `kind` the finding is a warning, because applied by itself it would be refused. So is a line of `...` that
    /// stands for omitted text.
    ///
    /// ```yaml
    /// spec:
    ///   template:
    ///     spec:
    ///       containers:
    ///       - resources:
    ///           limits: {cpu: 1, memory: 1Gi}
    /// ```
    ///
    /// Nothing, if the guess is right. Otherwise give the whole object.
    "fragment", Info
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    for (.., place) in findings.problems().filter(|(_, problem, _)| problem.trouble == Trouble::Elision) {
        let draft = findings.add(place, "This is taken to stand for omitted text").severity(Severity::Warning);
        draft
            .why("podfit reads past such lines, and kubectl does not.")
            .fix("Put back what is left out before you apply it.");
    }
    for head in findings.heads() {
        let Some(filled) = &head.filled_in else { continue };
        let draft = if head.is_fragment {
            findings
                .add(head.field(""), format!("This fragment is read as part of a {}", head.kind))
                .fix("If that is not what it is, add its kind.")
        } else {
            let draft = findings.add(head.field("kind"), format!("{head} is incomplete, and is read as an excerpt"));
            draft.severity(Severity::Warning).fix(
                "Applied as it stands, it is refused. For a patch, check the output of `kubectl kustomize` instead.",
            )
        };
        draft.why(format!("podfit filled in {}.", listed(filled)));
    }
}
