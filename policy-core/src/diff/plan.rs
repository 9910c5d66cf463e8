//! Which of a workload's pods stay, go and start, and what that costs each key of the namespace's quotas.

use policy_api::{ApplyEffect, ChangeKind};

use super::running::{self, Group};
use super::{Pair, Version};
use crate::admission::quota::{Bill, Ledger};
use crate::admission::rollout::Course;
use crate::model::{Pod, Quantity, Release, Update};

#[derive(Default)]
pub(super) struct Plan<'a> {
    pub(super) stay: Vec<(&'a Pod, u32)>,
    pub(super) go: Vec<(&'a Pod, u32)>,
    /// Pods that start from the old template, below a partition or while paused.
    pub(super) start_old: Option<(&'a Pod, u32)>,
    /// Absent if no pod of the new template can be made.
    pub(super) start: Option<(&'a Pod, u32)>,
    pub(super) course: Option<Course>,
}

/// What a workload adds to one key, over what it is charged now.
#[derive(Clone, Copy, Default)]
pub(super) struct Growth {
    pub(super) at_rest: Quantity,
    pub(super) at_peak: Quantity,
    /// The most that its rollout cannot do without.
    pub(super) needed: Quantity,
    pub(super) is_needed_at_start: bool,
    /// What scaling down frees before its rollout begins, whatever the quota says. Zero or below.
    pub(super) scaled: Quantity,
    /// What more it leaves free for a moment, between stopping old pods and starting their successors.
    pub(super) vacated: Quantity,
    /// Its new pods are charged to the key, which can therefore refuse them.
    pub(super) is_charged: bool,
}

impl<'a> Plan<'a> {
    pub(super) fn new(pair: &Pair, groups: &'a [Group], [before, after]: [Option<Version<'a>>; 2]) -> Self {
        let (running, wanted) = (running::count(groups), after.map_or(0, |after| after.fate.replicas));
        let template = after.filter(|after| after.fate.refusal.is_none()).and_then(|after| after.fate.pod.as_ref());
        let template = template.filter(|pod| !pod.is_finished());
        // How many pods are on the old template afterwards.
        let on_old = match (pair.apply.effect, after.map(|after| after.row.workload.update)) {
            _ if pair.change == ChangeKind::Unchanged => running,
            (ApplyEffect::Refused, _) => running,
            (ApplyEffect::Deletes | ApplyEffect::Creates | ApplyEffect::Recreates | ApplyEffect::NextRun, _) => 0,
            (ApplyEffect::Paused, _) => wanted,
            (ApplyEffect::Rolls, Some(Update::Rolling { partition })) if template.is_some() => partition.min(wanted),
            _ => running.min(wanted),
        };

        let (mut plan, mut left) = (Self::default(), on_old);
        for Group { pod, count, .. } in running::unfinished(groups) {
            let staying = left.min(*count);
            left -= staying;
            plan.stay.extend((staying > 0).then_some((pod, staying)));
            plan.go.extend((staying < *count).then_some((pod, count - staying)));
        }
        plan.start_old = before.and_then(|before| before.fate.pod.as_ref()).filter(|_| left > 0).map(|pod| (pod, left));
        plan.start = template.map(|pod| (pod, wanted.saturating_sub(on_old)));
        plan.course = after.filter(|_| pair.apply.effect == ApplyEffect::Rolls && template.is_some()).map(|after| {
            Course::new(
                after.row.head().kind,
                after.row.workload.surge,
                running.saturating_sub(on_old),
                wanted - on_old,
            )
        });
        plan
    }

    /// One for each of the ledger's `keys` balances.
    pub(super) fn growth(&self, ledger: &Ledger, keys: usize, release: Release) -> Vec<Growth> {
        // The total of some pods, and the largest of them.
        let cost = |pods: &[(&Pod, u32)]| {
            let mut costs = vec![(Quantity::default(), Quantity::default()); keys];
            for (pod, count) in pods {
                for ((total, largest), each) in costs.iter_mut().zip(ledger.charges(&Bill::new(pod, release))) {
                    (*total, *largest) = (*total + each.times(*count), each.max(*largest));
                }
            }
            costs
        };
        let costs = cost(&self.go).into_iter().zip(cost(self.start_old.as_slice())).zip(cost(self.start.as_slice()));
        let growth = costs.map(|(((freed, old), (fixed, _)), (started, new))| {
            let over_now = |total: Quantity| fixed + total - freed;
            let counts = self.course.map(Course::old_at_start);
            let scaled = counts.map(|[all, _]| over_now(old.times(all))).unwrap_or_default().min(Quantity::default());
            let lowest = over_now(old.times(counts.map_or(0, |[_, kept]| kept)));
            Growth {
                at_rest: over_now(started),
                at_peak: over_now(self.course.map_or(started, |course| course.peak(old, new))),
                needed: over_now(self.course.map_or(started, |course| course.least(old, new))),
                is_needed_at_start: self.course.is_some_and(|course| course.is_tightest_at_start(old, new)),
                scaled,
                vacated: (over_now(started).min(scaled) - lowest).max(Quantity::default()),
                is_charged: started.is_positive(),
            }
        });
        growth.collect()
    }
}
