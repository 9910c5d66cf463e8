use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::capacity::{Cap, Defect, Route, Rung, Survey};
use crate::model::Selector;
use crate::prose::{counted, listed};

rule! {
    /// CapacityQuotas cap every rung of a ComputeClass, so that pods go Pending once they are full.
    ///
    /// Pods spill past a full quota only to a rung that it does not cover. Where the input has the class's workloads,
    /// podfit runs the autoscaler with every HPA at its maximum, and only notes the ceiling if they all fit. A quota on
    /// the whole cluster is reported only if they do not.
    ///
    /// ```yaml
    /// apiVersion: cloud.google.com/v1
    /// kind: ComputeClass
    /// metadata: {name: prefer-n4}
    /// spec:
    ///   nodePoolAutoCreation: {enabled: true}
    ///   priorities: [{machineFamily: n4}, {machineFamily: c4}]
    /// ---
    /// apiVersion: autoscaling.x-k8s.io/v1beta1
    /// kind: CapacityQuota
    /// metadata: {name: commitment}
    /// spec:
    ///   selector:
    ///     matchLabels: {cloud.google.com/compute-class: prefer-n4}
    ///   limits:
    ///     resources: {cpu: 100}
    /// ```
    ///
    /// Narrow the selector to one family, or add a last rung with no cap, unless a hard ceiling is what you want.
    "every-rung-capped", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    for (class, id, ladder) in survey.classes() {
        let is_usable = |rung: &&Rung| {
            let (shapes, is_unusable) = (survey.shapes(id), matches!(rung.defect, Some(Defect::Unusable { .. })));
            let suits = |kin: &usize| !survey.misfit(rung, *kin).is_some_and(|misfit| misfit.is_foreseen());
            !is_unusable && (shapes.is_empty() || shapes.iter().any(suits))
        };
        let usable: Vec<_> = ladder.rungs.iter().filter(is_usable).collect();
        let ceilings = |counts: fn(&Cap) -> bool| -> Option<Vec<_>> {
            usable.iter().map(|rung| survey.ceiling(rung, counts)).collect()
        };
        let Some(mut limits) = ceilings(|_| true).filter(|_| !usable.is_empty()).map(|limits| limits.concat()) else {
            continue;
        };
        let rung = if usable.len() < ladder.rungs.len() { "usable rung" } else { "rung" };
        limits.sort_unstable();
        limits.dedup();
        let is_aimed = ceilings(|cap| cap.selector != Selector::default()).is_some();
        let (severity, outcome, evidence) = match demand(applied, &survey, id) {
            Some(Demand { asked, pending: pending @ 1.., when }) => {
                let outcome = format!("{pending} of its {} would stay Pending{when}", counted(asked, "pod"));
                (Severity::Warning, outcome, " The count is an estimate, which `podfit spillover` explains.".to_owned())
            }
            _ if !is_aimed => continue,
            demand => {
                let fit = demand.map(|it| format!(" The input's {} would fit{}.", counted(it.asked, "pod"), it.when));
                let severity = if fit.is_some() { Severity::Info } else { Severity::Warning };
                (severity, "pods beyond the caps will stay Pending".to_owned(), fit.unwrap_or_default())
            }
        };
        let limits = listed(limits.into_iter().map(|limit| survey.world().caps.describe(limit)));
        findings
            .add(class.head.field("spec.priorities"), format!("Every {rung} of {} is capped, so {outcome}", class.head))
            .severity(severity)
            .why(format!("Its nodes count against {limits}, and no rung is left to spill to.{evidence}"))
            .fix("Add a last rung that no quota covers, narrow a quota's selector, or raise a limit.");
    }
}

struct Demand {
    asked: u32,
    /// For want of quota.
    pending: u32,
    when: &'static str,
}

/// Nothing where no pod of the input asks for the ladder.
fn demand(applied: &Applied, survey: &Survey<'_>, ladder: usize) -> Option<Demand> {
    survey.shapes(ladder).first()?;
    let (run, world) = (survey.peak()?, survey.world());
    let mut demand = Demand { asked: 0, pending: 0, when: "" };
    for tally in run.tallies.iter().filter(|tally| world.kins[tally.ask.kin].route == Route::Ladder(ladder)) {
        let (pending, rungs) = (tally.pending(&run.fleet), &world.ladders[ladder].rungs);
        if pending > 0 && !rungs.iter().any(|rung| run.fleet.filled(rung, &[tally.left]).is_some()) {
            continue;
        }
        demand.asked += tally.ask.admitted;
        demand.pending += pending;
        if tally.ask.replicas > applied.fates[tally.ask.kin].replicas {
            demand.when = " at the autoscalers' maximum";
        }
    }
    (demand.asked > 0).then_some(demand)
}
