use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::capacity::gke::{self, labels};
use crate::capacity::{Misfit, Rung};
use crate::prose::capitalised;

rule! {
    /// A rung of a ComputeClass never gives a node.
    ///
    /// Each pool belongs to the first rung that it matches. So a rung that repeats or narrows an earlier one is left
    /// with none, and is no fallback for it. A rung that every workload of the input passes over, as pods with no
    /// toleration do an Arm rung, is only noted, since other workloads may use it.
    ///
    /// ```yaml
    /// apiVersion: cloud.google.com/v1
    /// kind: ComputeClass
    /// metadata: {name: prefer-n4}
    /// spec:
    ///   nodePoolAutoCreation: {enabled: true}
    ///   priorities:
    ///   - machineFamily: n4
    ///   - machineType: n4-standard-8
    /// ```
    ///
    /// Put the narrower rung first, or fall back to another family, zone or provisioning model.
    "unreachable-rung", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    for (class, id, ladder) in survey.classes() {
        let shapes = survey.shapes(id);
        let passed_over = |rung: &Rung| {
            let misfits: Option<Vec<_>> = shapes.iter().map(|kin| survey.misfit(rung, *kin)).collect();
            misfits?.into_iter().next().filter(Misfit::is_foreseen)
        };
        let misfits: Vec<_> = ladder.rungs.iter().map(passed_over).collect();
        // Pods that no rung takes have a finding of their own.
        let is_used = misfits.iter().any(Option::is_none);
        for (index, shadow) in gke::shadows(class, ladder, survey.world()).into_iter().enumerate() {
            let place = class.head.field(format!("spec.priorities[{index}]"));
            let rung = format!("{} of {}", capitalised(ladder.describe(index)), class.head);
            if let Some(earlier) = shadow {
                let lacks_spot = class.priorities[index].spot == Some(true) && class.priorities[earlier].spot.is_none();
                findings
                    .add(place, format!("{rung} is never reached, because {} has its nodes", ladder.describe(earlier)))
                    .why(
                        "A pool belongs to the first rung that it matches. When that rung fails, this one has \
                         nothing else to try.",
                    )
                    .fix(if lacks_spot {
                        "Set `spot: false` on that rung. Without it, that rung matches Spot pools too."
                    } else {
                        "Put it before that rung, make it differ in family, zone or Spot, or remove it."
                    });
            } else if let Some(misfit) = misfits[index].as_ref().filter(|_| is_used) {
                findings
                    .add(place, format!("{rung} suits no workload of the input"))
                    .severity(Severity::Info)
                    .why(format!("{}.", capitalised(misfit.describe())))
                    .fix(match misfit {
                        Misfit::Taint(taint) if taint.key == labels::ARCH => {
                            "If the images run on Arm, tolerate the taint, or set \
                             nodePoolConfig.taintConfig.architectureTaintBehavior to NONE."
                        }
                        _ => "Change the rung or the pods, unless it is there for other workloads.",
                    });
            }
        }
    }
}
