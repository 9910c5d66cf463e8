use std::cell::LazyCell;

use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::capacity::{Obstacle, Rung, Stop};
use crate::prose::listed;

rule! {
    /// `activeMigration` is to move pods up to a rung that its CapacityQuota has filled.
    ///
    /// A migration starts with a scale-up, which the quota stops, so pods that spilled stay on the lower rung. A rung
    /// is filled if the input's Nodes or the quota's `status.used` say so, or if the input's workloads pass it with
    /// every HPA at its maximum. Where the input shows no use at all, the cap is only noted.
    ///
    /// ```yaml
    /// apiVersion: cloud.google.com/v1
    /// kind: ComputeClass
    /// metadata: {name: prefer-n4}
    /// spec:
    ///   nodePoolAutoCreation: {enabled: true}
    ///   activeMigration: {optimizeRulePriority: true}
    ///   priorities: [{machineFamily: n4}, {machineFamily: c4}]
    /// ---
    /// apiVersion: autoscaling.x-k8s.io/v1beta1
    /// kind: CapacityQuota
    /// metadata: {name: n4}
    /// spec:
    ///   selector:
    ///     matchLabels: {cloud.google.com/machine-family: n4}
    ///   limits:
    ///     resources: {cpu: 100}
    /// status:
    ///   used:
    ///     resources: {cpu: 100}
    ///   conditions:
    ///   - type: cluster-autoscaler.kubernetes.io/valid
    ///     status: "True"
    ///     reason: ValidationSucceeded
    ///     message: CapacityQuota is valid
    ///     lastTransitionTime: "2026-01-01T00:00:00Z"
    /// ```
    ///
    /// Raise the limit, or expect pods to move up only as that rung's nodes go away.
    "migration-blocked", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    let (world, reported) = (survey.world(), LazyCell::new(|| survey.as_reported()));
    for (class, id, ladder) in survey.classes().filter(|(class, ..)| class.migrates) {
        let last = ladder.rungs.iter().map(|rung| rung.tier).max().unwrap_or(0);
        let has_workloads = !survey.shapes(id).is_empty();
        let passed = |index: usize| {
            let mut loops = survey.peak()?.loops.iter().map(|it| &it.scale_up).filter(|it| it.rung.ladder == id);
            loops.find_map(|it| match it.passed.iter().find(|(own, _)| *own == index)? {
                (_, Stop::Obstacle(Obstacle::Limits(limits))) => Some(limits.clone()),
                _ => None,
            })
        };
        let judge = |(index, rung): (usize, &Rung)| {
            let ceiling = survey.ceiling(rung, |_| true).filter(|_| rung.tier < last)?;
            // A rung that never had room is `limit-below-node`'s, or is shut on purpose.
            let filled = reported.filled(rung, &[]);
            if filled.as_ref().is_some_and(|limits| limits.iter().all(|limit| reported.used[*limit] == 0)) {
                return None;
            }
            let is_unused = ceiling.iter().all(|limit| reported.used[*limit] == 0);
            match filled {
                Some(limits) => Some((Severity::Warning, index, limits, "has filled")),
                None if has_workloads => Some((Severity::Warning, index, passed(index)?, "will have filled")),
                None => is_unused.then_some((Severity::Info, index, ceiling, "caps")),
            }
        };
        let verdicts = ladder.rungs.iter().enumerate().filter_map(judge);
        let Some((severity, index, limits, verb)) = verdicts.min_by_key(|it| it.0 == Severity::Info) else { continue };
        let limits = listed(limits.into_iter().map(|limit| world.caps.describe(limit)));
        findings
            .add(
                class.head.field("spec.activeMigration.optimizeRulePriority"),
                format!("{} migrates pods up to {}, which {limits} {verb}", class.head, ladder.describe(index)),
            )
            .severity(severity)
            .why(
                "A migration starts with a scale-up, which a full quota stops. Pods that spilled stay on the lower \
                 rungs.",
            )
            .fix("Raise the limit, or expect pods to move up only as that rung's nodes go away.");
    }
}
