//! The updater (`RunOnce`): which running pods are evicted or resized. It decides, and its caller acts.

mod budget;
mod priority;

use rustc_hash::FxHashMap;

use super::{Amounts, Boost, Config, Recommended, Size};
use crate::model::{Object, Pdb, UpdateMode};
use budget::{Group, TokenBucket};
use priority::{Priorities, Priority};

/// How long `InPlaceOrRecreate` waits before it evicts.
const DEFERRED_TIMEOUT: i64 = 5 * 60;

/// The pods of one owner. Indices must hold for the whole pass, so an evicted pod keeps its place.
pub(crate) trait Pods {
    /// The owner's `spec.replicas`.
    fn configured(&self) -> u32;
    fn count(&self) -> usize;
    /// Absent for a pod that is not bound to a node, is terminating or has finished.
    fn view(&self, index: usize) -> Option<PodView<'_>>;
    /// PodDisruptionBudgets have already allowed it.
    fn evict(&mut self, index: usize, reason: Reason);
    /// A patch to `pods/resize`, which under `InPlace` may repeat the last. If it is accepted, the pod's boost is `boost`.
    fn resize(&mut self, index: usize, sizes: &[Size], boost: Boost) -> Patched;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PodView<'a> {
    /// Stands for its name.
    pub(crate) id: u64,
    /// What its status says that each container has, which a resize changes only once it is applied.
    pub(crate) sizes: &'a [Size],
    /// `status.startTime`, which neither a restart nor a resize moves.
    pub(crate) started: i64,
    pub(crate) ready_since: Option<i64>,
    /// How long a container ran whose `lastState` is `OOMKilled`; of several, the shortest.
    pub(crate) oom_after: Option<i64>,
    pub(crate) resize: Option<ResizeState>,
    pub(crate) boost: Boost,
}

/// The pod's `PodResizePending` or `PodResizeInProgress` condition. A simulated resize that can land does so at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResizeState {
    Deferred,
    Infeasible,
    Error,
}

/// The API server's answer to a resize.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patched {
    Accepted,
    Refused,
    /// Refused as more than the node could ever hold.
    ExceedsNode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    OutsideBounds,
    QuickOom,
    /// The pod is old enough, and far enough from the target.
    Drifted,
    /// An eviction because the API server refused the resize.
    ResizeRefused,
    /// An eviction because the resize is in this state, or has been for too long.
    ResizeStuck(ResizeState),
}

/// What a pass did, in pods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pass {
    pub(crate) candidates: u32,
    pub(crate) evicted: u32,
    pub(crate) resized: u32,
    pub(crate) held_by_min_replicas: u32,
    pub(crate) held_by_pdb: u32,
}

#[derive(Clone, Copy, Debug)]
struct Candidate {
    index: usize,
    priority: Priority,
    reason: Reason,
}

#[derive(Clone, Debug)]
pub(crate) struct Updater {
    config: Config,
    pdbs: Vec<Object<Pdb>>,
    priorities: Priorities,
    /// When each pod was first seen in a resize. Upstream never clears it, so a later resize can time out at once.
    first_seen_resizing: FxHashMap<u64, i64>,
    /// The targets that did not fit each pod's node.
    infeasible: FxHashMap<u64, Vec<Amounts>>,
    evictions: TokenBucket,
    resizes: TokenBucket,
    group: Group,
    pass: Pass,
    candidates: Vec<Candidate>,
    patch: Vec<Size>,
}

impl Updater {
    /// `pdbs` are those that cover the pods, which they are taken to cover alone.
    pub(crate) fn new(config: &Config, pdbs: &[Object<Pdb>]) -> Self {
        Self {
            config: config.clone(),
            pdbs: pdbs.to_vec(),
            priorities: Priorities::default(),
            first_seen_resizing: FxHashMap::default(),
            infeasible: FxHashMap::default(),
            evictions: TokenBucket::default(),
            resizes: TokenBucket::default(),
            group: Group::default(),
            pass: Pass::default(),
            candidates: Vec::new(),
            patch: Vec::new(),
        }
    }

    /// One pass.
    pub(crate) fn step(&mut self, now: i64, recommendation: &[Recommended], pods: &mut impl Pods) -> Pass {
        let (mode, flags) = (self.config.mode, &self.config.flags);
        let resizes =
            if mode == UpdateMode::InPlace { flags.in_place } else { mode.resizes() && flags.in_place_or_recreate };
        let updates = resizes || mode.evicts();
        if !updates && !self.config.boost_after(-1).is_active() {
            return Pass::default();
        }
        self.priorities.follow(if mode == UpdateMode::Off { &[] } else { recommendation });
        (self.group, self.pass) = (Group { configured: pods.configured(), ..Group::default() }, Pass::default());

        let mut candidates = std::mem::take(&mut self.candidates);
        let mut has_boosted = false;
        for index in 0..pods.count() {
            let Some(pod) = pods.view(index) else { continue };
            self.group.count(&pod);
            has_boosted |= pod.boost.is_active();
            if updates && !pod.boost.is_active() {
                let priority = self.priorities.of(&self.config, pod.sizes);
                if let Some(reason) = self.reason(now, &pod, &priority) {
                    candidates.push(Candidate { index, priority, reason });
                }
            }
        }
        if has_boosted {
            (0..pods.count()).for_each(|index| self.unboost(now, index, pods));
        }

        self.pass.candidates = candidates.len() as u32;
        // Upstream leaves ties unordered.
        candidates.sort_unstable_by(|a, b| {
            let (first, second) = (&b.priority, &a.priority);
            first.scales_up.cmp(&second.scales_up).then(first.diff.total_cmp(&second.diff)).then(a.index.cmp(&b.index))
        });
        let is_too_few = i64::from(self.group.running) < self.config.min_replicas;
        if is_too_few && !(resizes && self.config.flags.in_place_skips_budget) {
            self.pass.held_by_min_replicas = self.pass.candidates;
            candidates.clear();
        }
        if resizes {
            candidates.retain_mut(|it| self.resize(now, it, pods).map(|fallback| it.reason = fallback).is_some());
        }
        if is_too_few {
            self.pass.held_by_min_replicas += candidates.len() as u32;
        } else {
            candidates.iter().for_each(|candidate| self.evict(now, candidate, pods));
        }
        candidates.clear();
        self.candidates = candidates;
        self.pass
    }

    /// Whether a pass would leave every pod of this size alone, but for one that was OOM-killed or is boosted.
    pub(crate) fn is_content_with(&mut self, recommendation: &[Recommended], sizes: &[Size]) -> bool {
        self.priorities.follow(if self.config.mode == UpdateMode::Off { &[] } else { recommendation });
        let priority = self.priorities.of(&self.config, sizes);
        !priority.is_admitted || (!priority.is_outside_bounds && priority.diff < self.config.flags.update_threshold)
    }

    /// `AddPod`: why the pod is a candidate, if it is.
    #[inline]
    fn reason(&self, now: i64, pod: &PodView<'_>, priority: &Priority) -> Option<Reason> {
        let flags = &self.config.flags;
        let reason = match () {
            () if pod.oom_after.is_some_and(|ran| ran < self.config.evict_after_oom) => {
                (priority.diff != 0.0).then_some(Reason::QuickOom)?
            }
            () if priority.is_outside_bounds => Reason::OutsideBounds,
            () if priority.diff >= flags.update_threshold && now - pod.started >= flags.lifetime_threshold => {
                Reason::Drifted
            }
            () => return None,
        };
        priority.is_admitted.then_some(reason)
    }

    /// Takes back each boost that has run its time. It ignores `minReplicas`, and never evicts.
    fn unboost(&mut self, now: i64, index: usize, pods: &mut impl Pods) {
        let Some(pod @ PodView { boost: Boost(Some(shortest)), ready_since: Some(ready), .. }) = pods.view(index)
        else {
            return;
        };
        if now - ready <= shortest || !self.may_resize() {
            return;
        }
        let capped = self.priorities.capped(&self.config, pod.sizes);
        self.patch.clear();
        for (index, (container, size)) in self.config.containers.iter().zip(pod.sizes).enumerate() {
            let is_due = container.boost.is_some_and(|boost| (shortest..now - ready).contains(&boost.duration));
            self.patch.push(match () {
                () if !is_due => *size,
                () if capped[index].is_empty() => container.template,
                // With a recommendation for memory alone, the boost stays.
                () => self.config.with_requests(index, size, capped[index].target),
            });
        }
        self.send(now, index, self.config.boost_after(now - ready), pods);
    }

    /// `CanInPlaceUpdate`, then the patch. Returns the reason to evict the pod instead, if there is one.
    fn resize(&mut self, now: i64, candidate: &Candidate, pods: &mut impl Pods) -> Option<Reason> {
        let pod = pods.view(candidate.index)?;
        let (id, falls_back) = (pod.id, self.config.mode.evicts());
        if falls_back {
            if let Some(state) = pod.resize {
                return self.is_stuck(now, id, state).then_some(Reason::ResizeStuck(state));
            }
            // `InPlace` does not wait for the tolerance: `RunOnce` skips a deferred decision only in this mode.
            if !self.may_resize() {
                return None;
            }
        } else if self.is_infeasible(&pod) {
            return None;
        }
        let capped = self.priorities.capped(&self.config, pod.sizes);
        let sizes = capped.iter().zip(pod.sizes).enumerate();
        self.patch.clear();
        self.patch.extend(sizes.map(|(index, (it, size))| self.config.with_requests(index, size, it.target)));
        match self.send(now, candidate.index, Boost::default(), pods)? {
            Patched::Accepted => None,
            _ if falls_back => Some(Reason::ResizeRefused),
            Patched::Refused => None,
            Patched::ExceedsNode => {
                self.infeasible.insert(id, self.patch.iter().map(|size| size.requests).collect());
                None
            }
        }
    }

    /// Under `InPlace`, a size that did not fit is remembered, and the pod is skipped until some target is lower.
    fn is_infeasible(&mut self, pod: &PodView<'_>) -> bool {
        let targets = self.priorities.capped(&self.config, pod.sizes).iter().map(|recommended| recommended.target);
        if let Some(tried) = self.infeasible.get(&pod.id) {
            let is_lower = |(new, old): (Amounts, &Amounts)| new.iter().any(|(resource, new)| new < old[resource]);
            return !(targets.zip(tried).any(is_lower) && self.infeasible.remove(&pod.id).is_some());
        }
        let has_failed = pod.resize == Some(ResizeState::Infeasible)
            || (pod.resize == Some(ResizeState::Error) && self.config.flags.minor < 8);
        if has_failed {
            self.infeasible.insert(pod.id, targets.collect());
        }
        has_failed
    }

    /// `CanEvictInPlacingPod`.
    fn is_stuck(&mut self, now: i64, id: u64, state: ResizeState) -> bool {
        let waited = now - *self.first_seen_resizing.entry(id).or_insert(now);
        match state {
            ResizeState::Deferred => waited > DEFERRED_TIMEOUT,
            ResizeState::Infeasible | ResizeState::Error => true,
        }
    }

    fn may_resize(&self) -> bool {
        let Config { flags, containers, .. } = &self.config;
        (flags.in_place_skips_budget && !containers.iter().any(|container| container.restarts_on_resize))
            || self.group.tolerates_one_more(flags)
    }

    /// Absent if the rate limit holds the patch back.
    fn send(&mut self, now: i64, index: usize, boost: Boost, pods: &mut impl Pods) -> Option<Patched> {
        let patched = self.resizes.take(&self.config.flags, now).then(|| pods.resize(index, &self.patch, boost));
        if patched == Some(Patched::Accepted) {
            self.group.disturbed += 1;
            self.pass.resized += 1;
        }
        patched
    }

    fn evict(&mut self, now: i64, candidate: &Candidate, pods: &mut impl Pods) {
        let Some(pod) = pods.view(candidate.index) else { return };
        let is_free = pod.resize.is_none_or(|state| self.is_stuck(now, pod.id, state))
            && self.group.tolerates_one_more(&self.config.flags);
        if !is_free || !self.evictions.take(&self.config.flags, now) {
            return;
        }
        if !self.group.may_evict(&self.pdbs, &pod) {
            return self.pass.held_by_pdb += 1;
        }
        self.group.disturbed += 1;
        self.group.ready -= u32::from(pod.ready_since.is_some()).min(self.group.ready);
        self.pass.evicted += 1;
        pods.evict(candidate.index, candidate.reason);
    }
}
