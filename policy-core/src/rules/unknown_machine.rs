use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::capacity::Defect;
use crate::capacity::gke::{self, Unlisted};
use crate::manifest::Templating;
use crate::prose::{capitalised, clipped, is_slip};

rule! {
    /// A rung names a machine family, a machine type or an accelerator that is not known, or asks what no machine has.
    ///
    /// The API server accepts any name. GKE reports it in the class's status, and the rung gives no node. podfit's
    /// catalogue is dated, so a name that it lacks is an error only where it cannot be a newer machine: one in upper
    /// case, a type given as a family, or a family given as a type.
    ///
    /// ```yaml
    /// apiVersion: cloud.google.com/v1
    /// kind: ComputeClass
    /// metadata: {name: prefer-n4}
    /// spec:
    ///   nodePoolAutoCreation: {enabled: true}
    ///   priorities:
    ///   - machineType: n4-standrad-8
    /// ```
    ///
    /// Mend the name, or describe a newer machine in a Scenario's `capacity.machineTypes`.
    "unknown-machine", Warning
}

const IF_NEWER: &str = "If it is newer than podfit's catalogue, add it to a Scenario's capacity.machineTypes.";

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    let catalogue = &survey.world().catalogue;
    for (class, _, ladder) in survey.classes() {
        // A pool that exists shows that its machine does.
        let rungs = class.priorities.iter().zip(&ladder.rungs).enumerate().filter(|(_, (_, it))| it.pools.is_empty());
        for (index, (priority, rung)) in rungs {
            let (head, path) = (&class.head, format!("spec.priorities[{index}]"));
            let Some(Defect::Unusable { reason, why }) = &rung.defect else { continue };
            let effect =
                format!("The API server accepts it. GKE reports {reason} in the status, and the rung gives no node.");
            let Some(Unlisted { field, what, name, meant, .. }) = gke::unlisted(priority, catalogue) else {
                if *reason == gke::NO_MACHINE {
                    findings
                        .add(
                            head.field(path),
                            format!("{} of {head} stands for no machine", capitalised(ladder.describe(index))),
                        )
                        .why(format!("{}. {effect}", capitalised(why)))
                        .fix(format!("Ask for a size and an accelerator count that one machine has. {IF_NEWER}"));
                }
                continue;
            };
            // `unrendered-template` has it.
            if Templating::of(name).is_some() {
                continue;
            }
            let path = format!("{path}.{field}");
            let draft = findings.add(head.field(&path), format!("{head} names an unknown {what}, {}", clipped(name)));
            draft.why(effect);
            let is_sized = priority.min_cores > 0 || priority.min_memory > 0;
            match (field, meant) {
                ("machineFamily", _) if catalogue.get(name).is_some() => {
                    draft.severity(Severity::Error).fix("That is a machine type. Write it as machineType.");
                    if !is_sized {
                        draft.rename(path, "machineType");
                    }
                }
                ("machineType", _) if catalogue.all().any(|machine| machine.family == name) => {
                    draft.severity(Severity::Error).fix("That is a machine family. Write it as machineFamily.");
                    draft.rename(path, "machineFamily");
                }
                (_, Some(meant)) if is_slip(name, meant) => {
                    let severity = if name.eq_ignore_ascii_case(meant) { Severity::Error } else { Severity::Warning };
                    draft.severity(severity).fix(format!("Did you mean {meant}?")).set(path, meant);
                }
                (_, Some(meant)) => _ = draft.fix(format!("Did you mean {meant}? {IF_NEWER}")),
                (_, None) => _ = draft.fix(format!("Check the name. {IF_NEWER}")),
            }
        }
    }
}
