//! The room that a rolling update takes, and whether the quotas that hold a workload at rest also hold its next one.

use std::fmt;

use super::quota::{Bill, Tightest};
use super::{Applied, Fate};
use crate::model::{Kind, Quantity, Row, Surge, Update};

/// The mixes of old and new pods that a rolling update goes through.
#[derive(Clone, Copy)]
pub(crate) struct Course {
    /// The old pods when it starts, and the new ones when it ends.
    old: u32,
    new: u32,
    extra: u32,
    unavailable: u32,
    needs_whole_set: bool,
}

impl Course {
    /// Without a `surge`, as for a StatefulSet, each pod stops before its successor starts.
    pub(crate) fn new(kind: Kind, surge: Option<Surge>, running: u32, replicas: u32) -> Self {
        let (extra, unavailable) = surge.map_or((0, 1), |surge| surge.resolve(replicas));
        // `isScalingEvent`: the old ReplicaSet is brought to the new count before the rollout begins.
        let scales_first = matches!(kind, Kind::Deployment | Kind::Rollout) && running > 0;
        let old = if scales_first { replicas } else { running.min(replicas) };
        Self { old, new: replicas, extra, unavailable, needs_whole_set: surge.is_some_and(Surge::needs_whole_set) }
    }

    /// The most that it holds while it waits for pods to become ready, given what an old and a new pod take. Shrinking
    /// pods peak at the first step, and growing ones at the last. The old pods that may be unavailable stop at once.
    pub(crate) fn peak(self, old: Quantity, new: Quantity) -> Quantity {
        let (most, kept) = (self.new.saturating_add(self.extra), self.old.min(self.available()));
        let first = old.times(kept) + new.times(self.new.min(most - kept));
        let last = old.times(kept.min(self.extra)) + new.times(self.new);
        first.max(last)
    }

    /// The old pods once it has scaled, and those of them that stay until a new one is ready.
    pub(crate) fn old_at_start(self) -> [u32; 2] {
        [self.old, self.old.min(self.available())]
    }

    fn available(self) -> u32 {
        self.new.saturating_sub(self.unavailable)
    }

    /// The least with which it finishes: one new pod at a time, each after stopping every old one that it may.
    pub(crate) fn least(self, old: Quantity, new: Quantity) -> Quantity {
        if self.needs_whole_set || self.new == 0 {
            return self.peak(old, new);
        }
        // The need is linear between these steps.
        let steps = [0, self.available().saturating_sub(self.old), self.new - 1];
        steps.into_iter().map(|ready| self.step(ready.min(self.new - 1), old, new)).max().unwrap_or_default()
    }

    /// Whether no later step needs more than the first.
    pub(crate) fn is_tightest_at_start(self, old: Quantity, new: Quantity) -> bool {
        self.least(old, new) <= self.step(0, old, new)
    }

    /// What it holds with so many new pods ready, and one more starting.
    fn step(self, ready: u32, old: Quantity, new: Quantity) -> Quantity {
        old.times(self.old.min(self.available().saturating_sub(ready))) + new.times(ready + 1)
    }
}

impl fmt::Display for Course {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.needs_whole_set {
            return f.write_str("starting a whole second set before the first stops");
        }
        write!(f, "with up to {} extra and {} unavailable at a time", self.extra, self.unavailable)
    }
}

/// A rollout of a template of the same size that has less room than it asks for.
pub(crate) struct Squeeze<'a> {
    /// Without one, only an overdrawn quota holds it up.
    pub(crate) surge: Option<Surge>,
    /// The pods above the replica count that it would like, and those without which it cannot go on.
    pub(crate) extra: u32,
    pub(crate) needed: u32,
    pub(crate) stalls: bool,
    pub(crate) tightest: Tightest<'a>,
}

pub(crate) fn squeeze<'a>(applied: &'a Applied, row: &Row, fate: &Fate) -> Option<Squeeze<'a>> {
    let surge = row.workload.surge;
    let replaces_pods = match row.workload.update {
        Update::Rolling { partition } => partition < fate.replicas,
        update => update == Update::Recreate,
    };
    if !(surge.is_some() || replaces_pods) || fate.refusal.is_some() || row.is_overridden {
        return None;
    }
    let tightest = applied.ledger(&row.namespace)?.tightest(&Bill::new(fate.pod.as_ref()?, applied.cluster.release))?;
    let (course, pod) = (Course::new(row.head().kind, surge, fate.replicas, fate.replicas), Quantity::count(1));
    let [extra, needed] = [course.peak(pod, pod), course.least(pod, pod)].map(|pods| pods.holds(pod) - fate.replicas);
    let stalls = tightest.room() < needed || (tightest.is_overdrawn() && fate.replicas > 0);
    (stalls || tightest.room() < extra).then_some(Squeeze { surge, extra, needed, stalls, tightest })
}

impl Squeeze<'_> {
    pub(crate) fn field(&self) -> &'static str {
        self.surge.map_or("spec.template", |surge| surge.path)
    }

    /// What to raise so that `pods` more fit.
    pub(crate) fn remedy(&self, pods: u32) -> String {
        let Tightest { key, used, each, .. } = &self.tightest;
        format!("the quota's {key} to {}", *used + each.times(pods))
    }
}

impl fmt::Display for Squeeze<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tightest { quota, key, left, each, hard, used } = &self.tightest;
        if self.tightest.is_overdrawn() {
            return write!(f, "{} allows {hard} of {key}, and {used} is in use.", quota.head);
        }
        write!(f, "{} has {left} of its {hard} {key} left, and each pod takes {each}.", quota.head)
    }
}
