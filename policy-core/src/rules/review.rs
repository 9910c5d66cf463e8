//! The findings that the webhook wants: those about one object, one resize, or the resizes that are stuck.

use policy_api::plugin::Remark;
use policy_api::{Finding, Outcome, Severity, Unanswerable};
use rustc_hash::FxHashMap;

use super::introduced::{key, without_indexes};
use super::{
    Findings, draft_all, heap_exceeds_limit, invalid_spec, memory_needs_restart, quota_exceeded, resize_deferred,
    resize_failing, resize_infeasible, resize_restarts, unused_suppression,
};
use crate::admission::Applied;
use crate::kubelet::restarts::{self, Effect, Pair};
use crate::kubelet::sizes;
use crate::model::{Head, Kind, MEMORY};
use crate::resize::Verdict;
use crate::runtime;

pub(crate) struct Concern {
    pub(crate) finding: Finding,
    /// It would not be there, or not as severe, but for the request.
    pub(crate) is_new: bool,
}

/// Those that stand in the object, and those that it brings about in others.
pub(crate) fn of_object<'a>(
    head: &Head,
    after: &Applied,
    before: impl FnOnce() -> Result<&'a Applied, Unanswerable>,
    is_update: bool,
    remarks: &[Remark],
) -> Result<Vec<Concern>, Unanswerable> {
    let is_own = |finding: &Finding| *finding.file == *head.origin.piece.file;
    // The object's own are known by their field and not their figures, so that a change for the better is not new.
    let identity = |finding: &Finding| {
        let (rule, object, gist) = key(finding);
        let is_subject =
            object.as_ref().is_some_and(|it| it.kind == head.kind.name() && it.name == head.meta.name.as_str());
        (rule, object, if is_subject { without_indexes(&finding.field) } else { gist })
    };
    // What a quota holds now says little about the time at which a CronJob runs.
    let is_passing = |finding: &Finding| head.kind == Kind::CronJob && finding.rule == quota_exceeded::RULE.name;
    let findings = located(draft_all(after, remarks, 0));
    let mut known = FxHashMap::<_, Vec<Finding>>::default();
    if findings.iter().any(|finding| is_update || !is_own(finding)) {
        for finding in located(draft_all(before()?, remarks, after.cluster.rows.len())) {
            known.entry(identity(&finding)).or_default().push(finding);
        }
    }
    // Each earlier finding excuses one that is no more severe, and by preference the most like it.
    let likenesses: [fn(&Finding, &Finding) -> bool; 3] = [
        |earlier, now| earlier.severity == now.severity && earlier.field == now.field,
        |earlier, now| earlier.severity == now.severity,
        |earlier, now| earlier.severity > now.severity,
    ];
    let mut concerns: Vec<_> =
        findings.into_iter().map(|finding| Concern { is_new: !is_passing(&finding), finding }).collect();
    for is_like in likenesses {
        for Concern { finding, is_new } in concerns.iter_mut().filter(|concern| concern.is_new) {
            let Some(earlier) = known.get_mut(&identity(finding)) else { continue };
            let like = (0..earlier.len()).filter(|at| is_like(&earlier[*at], finding));
            *is_new = like.min_by_key(|at| earlier[*at].severity).map(|at| earlier.swap_remove(at)).is_none();
        }
    }
    concerns.retain(|concern| concern.is_new || is_own(&concern.finding));
    Ok(concerns)
}

/// Under the names of the rules that would report the pod afterwards.
pub(crate) fn of_resize(applied: &Applied, verdict: &Verdict<'_>) -> Vec<Concern> {
    let (mut findings, head) = (Findings::new(applied), &verdict.subject.source.head);
    if let Some((rule, cause)) = rule_of(verdict.outcome).zip(verdict.causes().first()) {
        findings.rule = rule;
        let fate = match verdict.outcome {
            Outcome::Deferred => "is Deferred",
            Outcome::Infeasible => "is Infeasible",
            _ => "fails on its node",
        };
        let quoted = Some(cause.message()).filter(|message| !message.is_empty()).unwrap_or_else(|| cause.why.clone());
        findings.add(head.field("spec"), format!("this resize {fate}: {quoted}")).why(&cause.why).fix(&cause.fix);
    }
    let mut cuts_memory = false;
    if !matches!(verdict.outcome, Outcome::NoChange | Outcome::Infeasible) && verdict.subject.has_kubelet() {
        let (pod, running) = (&verdict.subject.pod, sizes::actual(&verdict.subject.pod));
        for pair in restarts::pairs(&running, &verdict.asked.spec) {
            add_effect(&mut findings, head, pair, pair.effect(pod));
            let [old_limit, new_limit] = pair.limits(MEMORY);
            cuts_memory |= new_limit.is_some() && (old_limit.is_none() || new_limit < old_limit);
        }
    }
    // Neither a patch that leaves a stuck resize as it is, nor more memory that is still too little, makes anything
    // worse.
    let is_change = verdict.asked.spec != verdict.subject.pod.spec;
    let is_new = |finding: &Finding| is_change && (cuts_memory || finding.rule != heap_exceeds_limit::RULE.name);
    located(findings).into_iter().map(|finding| Concern { is_new: is_new(&finding), finding }).collect()
}

/// The rule under which a resize with that outcome is reported, if it is.
pub(crate) fn rule_of(outcome: Outcome) -> Option<&'static super::Rule> {
    match outcome {
        Outcome::Restart => Some(&resize_restarts::RULE),
        Outcome::Blocked => Some(&resize_failing::RULE),
        Outcome::Deferred => Some(&resize_deferred::RULE),
        Outcome::Infeasible => Some(&resize_infeasible::RULE),
        Outcome::NoChange | Outcome::InPlace | Outcome::Rejected => None,
    }
}

fn add_effect(findings: &mut Findings<'_>, head: &Head, pair: Pair<'_>, effect: Effect) {
    let ((before, _), (after, container)) = (pair.before, pair.after);
    let place = || head.field(format!("{}.resources", container.path()));
    if effect == Effect::Restarts {
        findings.rule = &resize_restarts::RULE;
        findings.add(place(), format!("this resize restarts {container}")).why(pair.explain(effect));
    }
    if !matches!(effect, Effect::Live | Effect::Restarts) || !pair.changes(MEMORY) {
        return;
    }
    let [old_limit, new_limit] = pair.limits(MEMORY);
    let risk = runtime::after_resize(before, after, &container.name, effect == Effect::Restarts).risk;
    if let Some(risk) = risk {
        findings.rule = &heap_exceeds_limit::RULE;
        findings.add(place(), format!("this resize leaves {container} short of memory. {risk}"));
    } else if let Some(why) = runtime::needs_restart_for_memory(after, &container)
        && effect == Effect::Live
        && new_limit > old_limit
    {
        findings.rule = &memory_needs_restart::RULE;
        let message = format!("{container} will not use the new memory limit until it restarts. {why}");
        findings.add(place(), message).severity(Severity::Warning);
    }
}

pub(crate) fn stuck_resizes(applied: &Applied) -> Vec<Finding> {
    let mut findings = Findings::new(applied);
    for rule in [&resize_deferred::RULE, &resize_infeasible::RULE, &resize_failing::RULE] {
        findings.rule = rule;
        (rule.check)(applied, &mut findings);
    }
    located(findings)
}

/// The server has validated the object, and a suppression may be of use on one that is not at hand.
fn located(findings: Findings<'_>) -> Vec<Finding> {
    let mut findings = findings.locate().findings;
    findings.retain(|finding| ![invalid_spec::RULE.name, unused_suppression::RULE.name].contains(&&*finding.rule));
    findings
}
