//! The workload's pods, as a ReplicaSet keeps them. Like pods form a cohort, so that a quiet step visits no pod.

mod disruption;
mod nodes;
mod quotas;
mod timing;

use std::rc::Rc;

use policy_api::{EventKind, Unanswerable};
use rustc_hash::FxHashMap;

use super::clock::{HOUR, Seconds};
use super::events::Log;
use super::plan::Plan;
use super::sizes::{Resized, SizeId, Sizes};
use super::words::amounts_in_words;
use crate::admission::quota::Ledger;
use crate::admission::totals;
use crate::autoscale::replica_set::deletion_rank;
use crate::autoscale::vpa::{Amounts, Boost, Instance};
use crate::capacity::live::NodeKey;
use crate::model::{MetricSpec, Release};
use crate::prose::counted;
use disruption::Disruptions;
use nodes::Nodes;
use timing::{NEVER, Timing};

pub(super) struct Pod {
    pub(super) id: u64,
    pub(super) size: SizeId,
    pub(super) timing: Timing,
    /// Where nodes are simulated.
    node: Option<NodeKey>,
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
    startup: Seconds,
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
            let requests = totals::effective(&self.sizes[size].pod.spec).requests;
            let why = format!(
                "No node is large enough for a pod that requests {}.",
                amounts_in_words(Amounts::of(&requests))
            );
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

    fn delete(&mut self, now: Seconds, kept: usize) {
        let mut on_node = FxHashMap::<NodeKey, u32>::default();
        self.all.iter().filter_map(|pod| pod.node).for_each(|node| *on_node.entry(node).or_default() += 1);
        self.all.sort_by_key(|pod| {
            let (timing, beside) = (pod.timing, pod.node.map_or(0, |node| on_node[&node]));
            let ready_since = Some(timing.ready).filter(|ready| *ready <= now);
            deletion_rank(timing.is_scheduled(), ready_since, beside, pod.restarts, pod.id)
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

    /// A change to a pod shows in the cohorts at the next `reconcile`.
    fn touch(&mut self) {
        self.regroup_at = Seconds::MIN;
    }
}
