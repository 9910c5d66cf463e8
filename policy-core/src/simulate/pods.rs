//! The workload's pods, as a ReplicaSet keeps them. Like pods form a cohort, so that a quiet step visits no pod.

use std::rc::Rc;

use policy_api::{BoundKind, EventKind, Outcome, Unanswerable};
use rustc_hash::FxHashMap;

use super::clock::{HOUR, Seconds};
use super::events::Log;
use super::nodes::Nodes;
use super::plan::Plan;
use super::sizes::{Resized, SizeId, Sizes, reason};
use crate::admission::quota::{Bill, Ledger};
use crate::autoscale::vpa::{Boost, Instance};
use crate::capacity::live::NodeKey;
use crate::kubelet::restarts;
use crate::model::{MetricSpec, Release};
use crate::prose::counted;

const NEVER: Seconds = i64::MAX / 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Timing {
    /// `status.startTime`.
    pub(super) created: Seconds,
    /// When its containers last started, or will.
    pub(super) started: Seconds,
    /// When it became ready, or will.
    pub(super) ready: Seconds,
    /// When it last stopped being ready.
    pub(super) stopped: Seconds,
}

impl Timing {
    /// Stands for any pod whose start no longer shows in a sample.
    const SETTLED: Self = Self::all(-HOUR * 24);
    pub(super) const UNSCHEDULED: Self = Self::all(NEVER);

    const fn all(time: Seconds) -> Self {
        Self { created: time, started: time, ready: time, stopped: time }
    }

    pub(super) fn starting(now: Seconds, startup: Seconds) -> Self {
        Self { ready: now + startup, ..Self::all(now) }
    }

    pub(super) fn is_scheduled(&self) -> bool {
        self.created != NEVER
    }
}

pub(super) struct Pod {
    pub(super) id: u64,
    pub(super) size: SizeId,
    pub(super) timing: Timing,
    /// Where nodes are simulated.
    pub(super) node: Option<NodeKey>,
    pub(super) cohort: usize,
    pub(super) boost: Boost,
    /// How long it had run when it was last killed.
    pub(super) oom_after: Option<Seconds>,
    /// What the recommender remembers of each container.
    pub(super) instances: Vec<Instance>,
    pub(super) is_evicted: bool,
    restarts: u32,
    back_off: Option<Seconds>,
}

#[derive(Clone, Copy)]
pub(super) struct Cohort {
    pub(super) size: SizeId,
    pub(super) timing: Timing,
    pub(super) count: u32,
}

/// What a new pod is, or why admission refuses it.
pub(super) type Recipe = Result<(SizeId, Boost), Rc<str>>;

/// Counts of pods, but for `restarts`, which counts containers.
#[derive(Clone, Copy, Default)]
pub(super) struct Disruptions {
    pub(super) restarts: u64,
    pub(super) oom_kills: u64,
    pub(super) evictions: u64,
    pub(super) resizes: u64,
}

pub(super) struct Pods {
    pub(super) sizes: Sizes,
    pub(super) all: Vec<Pod>,
    pub(super) cohorts: Vec<Cohort>,
    /// How many times the cohorts have been formed.
    pub(super) generation: u64,
    /// Some pod is boosted or was OOM-killed, which its cohort does not show.
    pub(super) has_outlier: bool,
    /// `spec.replicas`.
    pub(super) replicas: i32,
    pub(super) log: Log,
    pub(super) disruptions: Disruptions,
    /// Why a pod last could not be made or placed.
    pub(super) refusal: Option<Rc<str>>,
    /// The quota that last refused a new pod.
    pub(super) refused_by: Option<String>,
    /// Where the input has some for the workload.
    pub(super) nodes: Option<Box<Nodes>>,
    recipe: Recipe,
    /// Pods were refused, and nothing has changed that could let them in.
    is_held: bool,
    regroup_at: Seconds,
    made: u64,
    pub(super) startup: Seconds,
    /// How long after it is ready a pod still differs from the rest.
    settling: Seconds,
    release: Release,
    /// With the namespace's other pods.
    quotas: Ledger,
    /// With these too, and the resizes that it has refused, until the pods next change.
    charged: Option<Ledger>,
    over_quota: Vec<(SizeId, Resized)>,
}

impl Pods {
    /// The pods that run at the start have long been ready.
    pub(super) fn new(plan: &Plan, metrics: Vec<MetricSpec>, replicas: i32) -> Result<Self, Unanswerable> {
        let mut sizes = Sizes::new(plan, metrics);
        let mut pods = Self {
            recipe: sizes.admit(&plan.workload.template).map(|size| (size, Boost::default())),
            sizes,
            all: Vec::new(),
            cohorts: Vec::new(),
            generation: 0,
            has_outlier: false,
            replicas,
            log: Log::default(),
            disruptions: Disruptions::default(),
            refusal: None,
            refused_by: None,
            nodes: None,
            is_held: false,
            regroup_at: Seconds::MIN,
            made: 0,
            startup: plan.pod_startup,
            settling: plan.load.warm_up_length.max(plan.metrics_window()) + plan.metrics_delay,
            release: plan.applied.cluster.release,
            quotas: plan.workload.quotas.clone(),
            charged: None,
            over_quota: Vec::new(),
        };
        pods.create(0);
        plan.site.iter().try_for_each(|site| pods.embark(plan, site))?;
        for pod in pods.all.iter_mut().filter(|pod| pod.timing.is_scheduled()) {
            pod.timing = Timing { created: -HOUR, ..Timing::SETTLED };
        }
        pods.regroup(0);
        Ok(pods)
    }

    pub(super) fn ready(&self, now: Seconds) -> u32 {
        self.cohorts.iter().filter(|cohort| cohort.timing.ready <= now).map(|cohort| cohort.count).sum()
    }

    pub(super) fn set_recipe(&mut self, recipe: Recipe) {
        self.is_held &= recipe == self.recipe;
        self.recipe = recipe;
    }

    /// Makes and deletes pods to match `replicas`, and brings the cohorts up to date.
    #[inline]
    pub(super) fn reconcile(&mut self, now: Seconds) {
        if now >= self.regroup_at {
            self.regroup(now);
        }
        let wanted = self.replicas as usize;
        if self.all.len() > wanted {
            self.delete(now, wanted);
            self.regroup(now);
        } else if self.all.len() < wanted && !self.is_held {
            self.create(now);
            self.regroup(now);
            self.is_held = self.all.len() < wanted;
        }
    }

    fn create(&mut self, now: Seconds) {
        let wanted = self.replicas as u32 - self.all.len() as u32;
        let (size, boost) = match self.recipe.clone() {
            Ok(recipe) => recipe,
            Err(why) => return self.note_refusal(now, wanted, why),
        };
        let (admitted, refusal) = self.charge(None, size, wanted);
        let timing = if let Some(nodes) = &mut self.nodes {
            if admitted > 0 {
                nodes.live.stir();
            }
            Timing::UNSCHEDULED
        } else if self.sizes[size].is_schedulable {
            Timing::starting(now, self.startup)
        } else {
            let requests = crate::admission::totals::effective(&self.sizes[size].pod.spec).requests;
            let why =
                format!("No node is large enough for a pod that requests {}.", super::subject::in_words(&requests));
            self.note_refusal(now, admitted, why.into());
            Timing::UNSCHEDULED
        };
        refusal.into_iter().for_each(|why| self.note_refusal(now, wanted - admitted, why.into()));
        let containers = self.sizes[size].containers.len();
        self.all.extend((self.made..self.made + u64::from(admitted)).map(|id| Pod {
            id,
            size,
            timing,
            node: None,
            cohort: 0,
            boost,
            oom_after: None,
            instances: vec![Instance::default(); containers],
            is_evicted: false,
            restarts: 0,
            back_off: None,
        }));
        self.made += u64::from(admitted);
    }

    fn note_refusal(&mut self, now: Seconds, pods: u32, why: Rc<str>) {
        if pods > 0 {
            self.log.add(now, EventKind::PodsRefused, 1, || format!("{} cannot run. {why}", counted(pods, "pod")));
            self.refusal = Some(why);
        }
    }

    /// Asks the quotas for `count` new pods, or for a resize `from` another size. Gives how many are let in.
    fn charge(&mut self, from: Option<SizeId>, size: SizeId, count: u32) -> (u32, Option<String>) {
        if self.quotas.is_empty() || count == 0 {
            return (count, None);
        }
        let (sizes, release) = (&self.sizes, self.release);
        let ledger = self.charged.get_or_insert_with(|| {
            let mut ledger = self.quotas.clone();
            self.cohorts
                .iter()
                .for_each(|cohort| ledger.charge(&Bill::new(&sizes[cohort.size].pod, release), cohort.count));
            ledger
        });
        let (admitted, refusal) = match from {
            // The server sees the new spec beside the old status.
            Some(from) => {
                let (old, spec) = (&sizes[from].pod, Rc::clone(&sizes[size].pod.spec));
                ledger.admit(&Bill::for_resize(old, &crate::model::Pod { spec, ..old.clone() }, release), count)
            }
            None => ledger.admit(&Bill::new(&sizes[size].pod, release), count),
        };
        if let Some(cause) = refusal.as_ref().and_then(|refusal| refusal.causes.first()).filter(|_| from.is_none()) {
            self.refused_by = Some(cause.binder());
        }
        (admitted, refusal.as_ref().map(reason))
    }

    /// `ActivePodsWithRanks`: first go those without a node, then the unready, then those that share their node with
    /// the most others, then those ready for the shortest time, then those that restarted most, then the newest.
    fn delete(&mut self, now: Seconds, kept: usize) {
        let mut on_node = FxHashMap::<NodeKey, u32>::default();
        self.all.iter().filter_map(|pod| pod.node).for_each(|node| *on_node.entry(node).or_default() += 1);
        self.all.sort_by_key(|pod| {
            let (timing, rank) = (pod.timing, pod.node.map_or(0, |node| on_node[&node]));
            (!timing.is_scheduled(), timing.ready > now, rank, timing.ready.min(now + 1), pod.restarts, pod.id)
        });
        (kept..self.all.len()).for_each(|index| self.leave_node(index));
        self.all.truncate(kept);
    }

    fn leave_node(&mut self, index: usize) {
        let (Some(nodes), pod) = (&mut self.nodes, &mut self.all[index]) else { return };
        match pod.node.take() {
            Some(node) => nodes.live.release(node, self.sizes.footprint(pod.size)),
            None => nodes.live.stir(),
        }
    }

    fn set_size(&mut self, index: usize, size: SizeId) {
        let pod = &mut self.all[index];
        if let Some((nodes, node)) = self.nodes.as_mut().zip(pod.node) {
            nodes.live.resize(node, self.sizes.footprint(pod.size), self.sizes.footprint(size));
        }
        pod.size = size;
    }

    fn regroup(&mut self, now: Seconds) {
        self.all.retain(|pod| !pod.is_evicted);
        self.cohorts.clear();
        self.generation += 1;
        self.has_outlier = self.all.iter().any(|pod| pod.boost.is_active() || pod.oom_after.is_some());
        self.over_quota.clear();
        (self.regroup_at, self.charged, self.is_held) = (NEVER, None, false);
        for pod in &mut self.all {
            let settles = pod.timing.ready + self.settling;
            let timing = if settles <= now { Timing::SETTLED } else { pod.timing };
            self.regroup_at = self.regroup_at.min(if settles > now { settles } else { NEVER });
            let known = self.cohorts.iter().rposition(|cohort| cohort.size == pod.size && cohort.timing == timing);
            pod.cohort = known.unwrap_or(self.cohorts.len());
            match known {
                Some(known) => self.cohorts[known].count += 1,
                None => self.cohorts.push(Cohort { size: pod.size, timing, count: 1 }),
            }
        }
    }

    /// Each method below takes effect on the cohorts at the next `reconcile`.
    pub(super) fn touch(&mut self) {
        self.regroup_at = Seconds::MIN;
    }

    pub(super) fn evict(&mut self, index: usize) {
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
    pub(super) fn resize(&mut self, now: Seconds, index: usize, resized: Resized, by: &str) -> Resized {
        let from = self.all[index].size;
        let resized = if resized.size == from { resized } else { self.within_quota(from, resized) };
        self.carry_out(now, index, resized, by)
    }

    pub(super) fn carry_out(&mut self, now: Seconds, index: usize, resized: Resized, by: &str) -> Resized {
        let from = self.all[index].size;
        let requests = || super::subject::amounts_in_words(self.sizes[resized.size].requests);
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

    fn within_quota(&mut self, from: SizeId, resized: Resized) -> Resized {
        let known = self.over_quota.iter().find(|(to, refused)| *to == resized.size && refused.size == from);
        if let Some((_, refused)) = known {
            return refused.clone();
        }
        let (_, Some(why)) = self.charge(Some(from), resized.size, 1) else { return resized };
        self.over_quota.push((resized.size, Resized::refused(from, why.clone())));
        Resized::refused(from, why)
    }

    /// The kubelet applies a resize that memory in use had blocked.
    pub(super) fn unblock(&mut self, now: Seconds, cohort: usize) {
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

    pub(super) fn oom_kill(&mut self, now: Seconds, index: usize) {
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
