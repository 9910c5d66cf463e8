use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::capacity::gke::{self, labels::CLASS};
use crate::capacity::{Defect, Rung};
use crate::prose::{capitalised, listed};

rule! {
    /// A ComputeClass may not create node pools, and the input shows none that it could grow.
    ///
    /// `nodePoolAutoCreation.enabled` is false unless it is set. Then only pools that were made by hand and labelled
    /// for the class can grow, and with none its pods stay Pending. A pool may well exist outside the input, so this is
    /// never an error; Nodes, or a Scenario's `capacity.nodeGroups`, show that it does. A pool that a rung names must
    /// have the label too.
    ///
    /// ```yaml
    /// apiVersion: cloud.google.com/v1
    /// kind: ComputeClass
    /// metadata: {name: prefer-n4}
    /// spec:
    ///   priorities: [{machineFamily: n4}, {machineFamily: c4}]
    /// ```
    ///
    /// Turn auto-creation on, or create a pool for each rung with the class's label and taint.
    "class-without-pool", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    let lacks_pool = |rung: &Rung| matches!(rung.defect, Some(Defect::Unusable { reason: gke::NO_POOL, .. }));
    // An excerpt may leave the setting out, and Autopilot needs no pools.
    for (class, _, ladder) in survey.classes().filter(|(it, ..)| it.head.filled_in.is_none() && !it.is_autopilot) {
        let (head, name) = (&class.head, class.name());
        let empty: Vec<_> = (0..class.priorities.len()).filter(|index| lacks_pool(&ladder.rungs[*index])).collect();
        if empty.is_empty() {
            continue;
        }
        let shadows = gke::shadows(class, ladder, survey.world());
        let empty = empty.into_iter().filter(|index| shadows[*index].is_none());
        let (unnamed, named): (Vec<_>, Vec<_>) = empty.partition(|it| class.priorities[*it].node_pools.is_empty());
        for index in named {
            let why = ladder.rungs[index].defect.as_ref().map_or("", Defect::why);
            findings
                .add(
                    head.field(format!("spec.priorities[{index}].nodepools")),
                    format!("{} of {head} has no pool to grow", capitalised(ladder.describe(index))),
                )
                .why(format!("Pool {why}."))
                .fix(format!("Give the pool the label {CLASS}={name}, and a NoSchedule taint of the same."));
        }
        if unnamed.is_empty() {
            continue;
        }
        let rungs = listed(unnamed.into_iter().map(|index| ladder.describe(index)));
        // A class with some pools is run by hand, and one that has scaled to zero has no Node.
        let has_pools = ladder.rungs.iter().any(|rung| !rung.pools.is_empty());
        findings
            .add(
                head.field("spec.nodePoolAutoCreation.enabled"),
                format!("{head} may not create node pools, and the input has none for {rungs}"),
            )
            .severity(if has_pools { Severity::Info } else { Severity::Warning })
            .why(format!(
                "Auto-creation is off unless it is turned on. Such a rung gives a node only if a pool labelled \
                 {CLASS}={name} exists already."
            ))
            .fix(
                "Set nodePoolAutoCreation.enabled to true. If the pools exist, list them in a Scenario's \
                 capacity.nodeGroups.",
            )
            .set("spec.nodePoolAutoCreation.enabled", true);
    }
}
