//! The findings that a change brings: those of the new side that the old had not, wherever they now stand.

use policy_api::plugin::Remark;
use policy_api::{Finding, ObjectName, Pace};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Findings, Sifted, draft_all, duplicate_object, quota_exceeded, rollout_slowed, rollout_stalls};
use crate::admission::Applied;
use crate::diff::{Comparison, Holdup, Overdraft};

/// The rule, the object that it is about, and what it says.
type Key = (String, Option<ObjectName>, String);

pub(crate) fn introduced(comparison: &Comparison, remarks: &[Remark]) -> Sifted {
    let Comparison { old, new, pairs, overdrafts, .. } = comparison;
    let mut known = FxHashMap::<Key, usize>::default();
    let before = draft_all(old, remarks, 0).locate();
    before.findings.iter().for_each(|finding| *known.entry(key(finding)).or_default() += 1);
    let name = |place: usize| new.cluster.name_of(new.cluster.rows[place].head());

    let mut findings = draft_all(new, remarks, old.cluster.rows.len());
    // What is said of a workload here supersedes a finding on its next rollout that is no worse.
    let mut held_up = FxHashMap::default();
    for (place, holdup) in pairs.iter().filter_map(|pair| pair.new.zip(pair.holdup.as_ref())) {
        // Pods that do not fit at rest have their finding already.
        if new.fates[place].refusal.is_none() {
            add_holdup(&mut findings, new, place, holdup);
            held_up.insert(name(place), holdup.pace);
        }
    }
    for overdraft in overdrafts {
        add_overdraft(&mut findings, overdraft);
        held_up.extend(overdraft.rows.iter().map(|place| (name(*place), Pace::Stalls)));
    }

    let is_new = |finding: &Finding| {
        let covers = |pace: &Pace| *pace > Pace::Slowed || finding.rule == rollout_slowed::RULE.name;
        let is_moot = finding.message.starts_with("The next rollout")
            && finding.object.as_ref().and_then(|of| held_up.get(of)).is_some_and(covers);
        !is_moot && known.get_mut(&key(finding)).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
    };
    let mut after = findings.locate();
    after.findings.retain(is_new);
    let reported = before.findings.iter().map(|it| (&it.rule, &it.object, &it.message));
    let had: FxHashSet<_> =
        reported.chain(before.silenced.iter().map(|it| (&it.rule, &it.object, &it.message))).collect();
    after.silenced.retain(|it| !had.contains(&(&it.rule, &it.object, &it.message)));
    after
}

fn add_holdup(findings: &mut Findings<'_>, new: &Applied, place: usize, holdup: &Holdup) {
    let workload = &new.cluster.rows[place].workload;
    findings.rule = if holdup.pace == Pace::Slowed { &rollout_slowed::RULE } else { &rollout_stalls::RULE };
    let field = workload.head.field(workload.surge.map_or("spec.template", |surge| surge.path));
    let message = format!("This rollout of {} {}", workload.head, holdup.pace.describe());
    findings.add(field, message).why(&holdup.why).fix(&holdup.fix);
}

fn add_overdraft(findings: &mut Findings<'_>, Overdraft { quota, balance, at_rest, .. }: &Overdraft) {
    let (head, key, hard, used) = (&quota.head, &balance.key, balance.hard, balance.used);
    findings.rule = &quota_exceeded::RULE;
    findings
        .add(
            head.field(format!("spec.hard[{key}]")),
            format!("{head} allows {hard} of {key}, and the pods that stay take {used}"),
        )
        .why(
            "They keep running, but no pod that is charged to it can be created or replaced until use falls below \
             the limit.",
        )
        .fix(format!("Raise the quota's {key} to {at_rest}, or shrink the workloads in the same change."));
}

pub(super) fn key(finding: &Finding) -> Key {
    // Only their lines tell faults of the text apart.
    let gist =
        if finding.object.is_some() { gist(finding) } else { format!("{} {}", finding.message, finding.marked_line()) };
    (finding.rule.clone(), finding.object.clone(), gist)
}

/// The message without what shifts when something else changes: places, indexes and the others' use of a quota.
fn gist(finding: &Finding) -> String {
    let message = match finding.rule.as_str() {
        rule if rule == duplicate_object::RULE.name => "",
        rule if rule == quota_exceeded::RULE.name => finding.message.split(", used: ").next().unwrap_or_default(),
        _ => &finding.message,
    };
    without_indexes(message)
}

pub(super) fn without_indexes(text: &str) -> String {
    text.split_inclusive('[').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}
