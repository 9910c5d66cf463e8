//! What befalls a pod that runs: an eviction, a resize, an OOM kill.

use std::rc::Rc;

use policy_api::{BoundKind, EventKind, Outcome};

use super::{Cohort, Pod, Pods, Timing};
use crate::kubelet::restarts;
use crate::simulate::clock::Seconds;
use crate::simulate::sizes::{Resized, SizeId};
use crate::simulate::words::amounts_in_words;

/// Counts of pods, but for `restarts`, which counts containers.
#[derive(Clone, Copy, Default)]
pub(in crate::simulate) struct Disruptions {
    pub(in crate::simulate) restarts: u64,
    pub(in crate::simulate) oom_kills: u64,
    pub(in crate::simulate) evictions: u64,
    pub(in crate::simulate) resizes: u64,
}

impl Pods {
    pub(in crate::simulate) fn evict(&mut self, index: usize) {
        self.disruptions.evictions += 1;
        self.remove(index);
    }

    /// An eviction that is not the VPA's.
    pub(super) fn remove(&mut self, index: usize) {
        self.all[index].is_evicted = true;
        self.leave_node(index);
        self.touch();
    }

    /// Carries out the resize engine's verdict, unless a quota refuses it. `by` begins the event's sentence.
    pub(in crate::simulate) fn resize(&mut self, now: Seconds, index: usize, resized: Resized, by: &str) -> Resized {
        let from = self.all[index].size;
        let resized = if resized.size == from { resized } else { self.within_quota(from, resized) };
        self.carry_out(now, index, resized, by)
    }

    pub(super) fn carry_out(&mut self, now: Seconds, index: usize, resized: Resized, by: &str) -> Resized {
        let from = self.all[index].size;
        let requests = || amounts_in_words(self.sizes[resized.size].requests);
        let (kind, words) = match resized.outcome {
            Outcome::Rejected => (EventKind::ResizeStuck, "tried a resize that the API server refuses"),
            _ if resized.size == from => return resized,
            Outcome::InPlace | Outcome::NoChange => (EventKind::Resize, "resized pods in place"),
            Outcome::Restart => (EventKind::Restart, "resized pods, which restarts containers"),
            Outcome::Deferred => (EventKind::ResizeStuck, "asked for a resize that is Deferred"),
            Outcome::Infeasible => (EventKind::ResizeStuck, "asked for a resize that is Infeasible"),
            Outcome::Blocked => (EventKind::ResizeStuck, "asked for a resize that the kubelet cannot apply"),
        };
        self.log.add(now, kind, 1, || match kind {
            EventKind::ResizeStuck => format!("{by} {words}. {}", resized.why),
            _ => format!("{by} {words}. They now request {}.", requests()),
        });
        if let Some(nodes) = self.nodes.as_mut().filter(|_| resized.outcome == Outcome::Deferred) {
            let words = || ("a full node".to_owned(), format!("A resize is Deferred. {}", resized.why));
            nodes.account.note_first(now, BoundKind::NodeRoom, words);
        }
        if resized.size != from {
            self.set_size(index, resized.size);
            self.disruptions.resizes += u64::from(resized.outcome.lands());
            self.touch();
        }
        if resized.restarts > 0 {
            self.restart(now, index, 0, resized.restarts);
        }
        resized
    }

    fn set_size(&mut self, index: usize, size: SizeId) {
        let pod = &mut self.all[index];
        if let Some((nodes, node)) = self.nodes.as_mut().zip(pod.node) {
            nodes.live.resize(node, self.sizes.footprint(pod.size), self.sizes.footprint(size));
        }
        pod.size = size;
    }

    /// The kubelet applies a resize that memory in use had blocked.
    pub(in crate::simulate) fn unblock(&mut self, now: Seconds, cohort: usize) {
        let Cohort { size, count, .. } = self.cohorts[cohort];
        let size = self.sizes.settled(Rc::clone(&self.sizes[size].pod.spec));
        for index in 0..self.all.len() {
            if self.all[index].cohort == cohort {
                self.set_size(index, size);
            }
        }
        self.log
            .add(now, EventKind::Resize, count, || "Memory use fell, and the kubelet applied the resize.".to_owned());
        self.disruptions.resizes += u64::from(count);
        self.touch();
    }

    pub(in crate::simulate) fn oom_kill(&mut self, now: Seconds, index: usize) {
        let pod = &mut self.all[index];
        let ran = now - pod.timing.started;
        let wait = restarts::back_off(pod.back_off, ran);
        (pod.oom_after, pod.back_off) = (Some(ran), Some(wait));
        self.disruptions.oom_kills += 1;
        self.restart(now, index, wait, 1);
    }

    fn restart(&mut self, now: Seconds, index: usize, wait: Seconds, containers: u32) {
        let Pod { timing, restarts, .. } = &mut self.all[index];
        let stopped = if timing.ready <= now { now } else { timing.stopped };
        *timing = Timing { started: now + wait, ready: now + wait + self.startup, stopped, ..*timing };
        *restarts += 1;
        self.disruptions.restarts += u64::from(containers);
        self.touch();
    }
}
