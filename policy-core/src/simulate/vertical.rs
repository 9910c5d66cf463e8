//! Runs the VPA's recommender, updater and admission patch against the pods.

use std::rc::Rc;

use policy_api::{EventKind, Outcome};
use rustc_hash::FxHashMap;

use super::clock::Seconds;
use super::load::Load;
use super::meter::{Meter, Share};
use super::plan::Plan;
use super::pods::{Cohort, Pods};
use super::sizes::{Resized, SizeId};
use super::subject::Workload;
use super::words::amounts_in_words;
use crate::autoscale::vpa::{
    self, Amounts, Boost, Config, Patched, PodView, Reason, Recommender, ResizeState, Size, Updater,
};
use crate::capacity::live::Berth;
use crate::model::{UpdateMode, Vpa};
use crate::resize::Change;

/// The resize engine's answer to each patch that a size has met on a node.
type Verdicts = FxHashMap<(SizeId, Option<Berth>), Vec<(Vec<Size>, Resized)>>;

/// The least of the memory peaks that the recommender holds for each cohort. No pod needs a sample below them.
#[derive(Default)]
struct Peaks {
    /// Of the cohorts.
    generation: u64,
    until: Seconds,
    /// A pod's worth for each cohort, end to end.
    bytes: Vec<i64>,
}

pub(super) struct Vertical {
    config: Config,
    workload: Rc<Workload>,
    recommender: Recommender,
    updater: Updater,
    next_recommendation: Seconds,
    next_update: Seconds,
    /// Those that new pods are made with.
    targets: Vec<Amounts>,
    verdicts: Verdicts,
    peaks: Peaks,
    /// Why the last resize did not land, until a pass leaves no pod so.
    pub(super) stuck: Option<Rc<str>>,
    /// How many passes left a candidate alone, for want of replicas and for a PodDisruptionBudget.
    pub(super) held_passes: [u32; 2],
}

impl Vertical {
    pub(super) fn new(vpa: &Vpa, plan: &Plan, pods: &mut Pods) -> Self {
        let workload = Rc::clone(&plan.workload);
        let limit_ranges = plan.applied.server(&workload.namespace).limit_ranges;
        let mut config = Config::new(vpa, &plan.vpa_flags, &workload.admitted, limit_ranges);
        for container in &mut config.containers {
            container.is_observed = workload.template.spec.container(&container.name).is_some();
        }
        let vertical = Self {
            recommender: Recommender::new(&config),
            updater: Updater::new(&config, &workload.pdbs),
            next_recommendation: 0,
            next_update: config.flags.updater_interval,
            targets: Vec::new(),
            verdicts: Verdicts::default(),
            peaks: Peaks::default(),
            stuck: None,
            held_passes: [0; 2],
            config,
            workload,
        };
        vertical.patch_new_pods(pods);
        vertical
    }

    pub(super) fn mode(&self) -> UpdateMode {
        self.config.mode
    }

    /// The recommender's pass, if one is due. `sampled` is absent during an outage.
    #[inline]
    pub(super) fn recommend(&mut self, now: Seconds, sampled: Option<&Meter>, pods: &mut Pods) {
        if now < self.next_recommendation {
            return;
        }
        self.next_recommendation += self.config.flags.recommender_interval;
        if let Some(meter) = sampled {
            self.sample(now, meter, pods);
        }
        let targets = self.recommender.recommend(now).iter().map(|recommended| recommended.target);
        if !targets.clone().eq(self.targets.iter().copied()) {
            self.targets = targets.collect();
            self.patch_new_pods(pods);
        }
    }

    fn sample(&mut self, now: Seconds, meter: &Meter, pods: &mut Pods) {
        let (containers, peaks) = (self.config.containers.len(), &mut self.peaks);
        let mut is_quiet = peaks.generation == pods.generation && now < peaks.until;
        for (index, cohort) in pods.cohorts.iter().enumerate().filter(|(index, _)| meter.cohorts[*index].is_running) {
            for container in 0..containers {
                let used = meter.container(index, container);
                self.recommender.add_cpu(container, now, used.cpu, cohort.count);
                is_quiet = is_quiet && used.memory <= peaks.bytes[index * containers + container];
            }
        }
        if is_quiet {
            return;
        }
        (peaks.generation, peaks.until) = (pods.generation, Seconds::MAX);
        peaks.bytes.clear();
        peaks.bytes.resize(pods.cohorts.len() * containers, i64::MAX);
        for pod in pods.all.iter_mut().filter(|pod| pod.timing.is_scheduled()) {
            for (container, instance) in pod.instances.iter_mut().enumerate() {
                if meter.cohorts[pod.cohort].is_running {
                    self.recommender.add_memory(
                        container,
                        instance,
                        now,
                        meter.container(pod.cohort, container).memory,
                    );
                }
                let ((until, peak), least) = (instance.window(), &mut peaks.bytes[pod.cohort * containers + container]);
                (peaks.until, *least) = (peaks.until.min(until), peak.min(*least));
            }
        }
    }

    fn patch_new_pods(&self, pods: &mut Pods) {
        let (sizes, boost) = self.config.admit(self.recommender.recommendation());
        let mut pod = self.workload.template.clone();
        let spec = Rc::make_mut(&mut pod.spec);
        for (container, size) in self.config.containers.iter().zip(sizes).filter(|(it, size)| it.template != *size) {
            spec.resources_mut(Some(&container.name)).into_iter().for_each(|resources| size.write(resources));
        }
        let recipe = pods.sizes.admit(&pod).map(|size| (size, boost));
        pods.set_recipe(recipe);
    }

    pub(super) fn note_oom(&mut self, now: Seconds, pods: &mut Pods, index: usize, container: usize) {
        let pod = &mut pods.all[index];
        if let Some(instance) = pod.instances.get_mut(container) {
            let request = pods.sizes[pod.size].containers[container].requests.memory;
            self.recommender.add_oom(container, instance, now, request);
        }
    }

    /// The updater's pass, if one is due. `share` is the latest.
    #[inline]
    pub(super) fn update(&mut self, now: Seconds, load: &Load, share: &Share, pods: &mut Pods) {
        if now < self.next_update {
            return;
        }
        self.next_update += self.config.flags.updater_interval;
        let recommendation = self.recommender.recommendation();
        let is_content =
            |cohort: &Cohort| self.updater.is_content_with(recommendation, &pods.sizes[cohort.size].containers);
        if !pods.has_outlier && pods.cohorts.iter().all(is_content) {
            self.stuck = None;
            return;
        }
        let mut target = Target { now, load, share, pods, verdicts: &mut self.verdicts, stuck: None };
        let pass = self.updater.step(now, recommendation, &mut target);
        // A pod whose size does not fit its node is skipped, and is no less stuck for that.
        let is_skipped = pass.candidates > pass.resized + pass.evicted + pass.held_by_min_replicas;
        self.stuck = target.stuck.or(self.stuck.take().filter(|_| is_skipped));
        self.held_passes[0] += u32::from(pass.held_by_min_replicas > 0);
        self.held_passes[1] += u32::from(pass.held_by_pdb > 0 && pass.evicted == 0);
    }
}

/// The pods, as the updater sees and changes them.
struct Target<'a> {
    now: Seconds,
    load: &'a Load,
    share: &'a Share,
    pods: &'a mut Pods,
    verdicts: &'a mut Verdicts,
    stuck: Option<Rc<str>>,
}

impl Target<'_> {
    fn change(&self, from: SizeId, sizes: &[Size]) -> Change {
        let old = &self.pods.sizes[from].pod.spec;
        let mut new = (**old).clone();
        new.containers.iter_mut().zip(sizes).for_each(|(container, size)| size.write(&mut container.resources));
        Change::between(old, &new).unwrap_or(Change::Sizes(Vec::new()))
    }

    fn verdict(&mut self, from: SizeId, sizes: &[Size], berth: Option<Berth>) -> Resized {
        let known = self.verdicts.get(&(from, berth)).and_then(|known| known.iter().rfind(|(patch, _)| patch == sizes));
        let resized = known.map(|(_, resized)| resized.clone()).unwrap_or_else(|| {
            let resized = self.pods.sizes.resize(from, &self.change(from, sizes), &[], berth);
            self.verdicts.entry((from, berth)).or_default().push((sizes.to_vec(), resized.clone()));
            resized
        });
        // That verdict is for pods that use no memory. It holds unless a new limit is in their way.
        let limits = self.pods.sizes[resized.size].limits.iter().enumerate();
        let is_in_the_way =
            |(index, limits): (_, &Amounts)| self.load.wanted(self.share, index).memory >= limits.memory;
        if resized.size != from && resized.outcome.lands() && limits.clone().any(is_in_the_way) {
            return self.pods.sizes.resize(from, &self.change(from, sizes), &self.load.in_use(self.share), berth);
        }
        resized
    }
}

impl vpa::Pods for Target<'_> {
    fn configured(&self) -> u32 {
        self.pods.replicas as u32
    }

    fn count(&self) -> usize {
        self.pods.all.len()
    }

    #[inline]
    fn view(&self, index: usize) -> Option<PodView<'_>> {
        let pod = Some(&self.pods.all[index]).filter(|pod| pod.timing.is_scheduled() && !pod.is_evicted)?;
        let size = &self.pods.sizes[pod.size];
        Some(PodView {
            id: pod.id,
            sizes: &size.containers,
            started: pod.timing.created,
            ready_since: Some(pod.timing.ready).filter(|ready| *ready <= self.now),
            oom_after: pod.oom_after,
            resize: size.holdup.map(|holdup| match holdup {
                Outcome::Deferred => ResizeState::Deferred,
                Outcome::Infeasible => ResizeState::Infeasible,
                _ => ResizeState::Error,
            }),
            boost: pod.boost,
        })
    }

    fn evict(&mut self, index: usize, reason: Reason) {
        let requests = self.pods.sizes[self.pods.all[index].size].actual_requests;
        self.pods.log.add(self.now, EventKind::Eviction, 1, || {
            let why = match reason {
                Reason::OutsideBounds => "that is outside the recommendation's bounds",
                Reason::QuickOom => "they ran out of memory soon after they started",
                Reason::Drifted => "the recommendation has moved away from that",
                Reason::ResizeRefused => "the API server refused their resize",
                Reason::ResizeStuck(_) => "their resize was stuck",
            };
            format!("The VPA evicted pods that request {}: {why}.", amounts_in_words(requests))
        });
        self.pods.evict(index);
    }

    fn resize(&mut self, index: usize, sizes: &[Size], boost: Boost) -> Patched {
        let (from, berth) = (self.pods.all[index].size, self.pods.berth(index));
        // One verdict serves all like nodes that have room.
        let mut verdict = self.verdict(from, sizes, berth.map(Berth::emptied));
        if self.pods.is_crowded(index, verdict.size) {
            verdict = self.verdict(from, sizes, berth);
        }
        let resized = self.pods.resize(self.now, index, verdict, "The VPA");
        if !resized.outcome.lands() && resized.outcome != Outcome::NoChange {
            self.stuck = Some(self.pods.sizes[resized.size].why.clone().unwrap_or(resized.why));
        }
        match resized.outcome {
            Outcome::Rejected if resized.exceeds_node => Patched::ExceedsNode,
            Outcome::Rejected => Patched::Refused,
            _ => {
                self.pods.all[index].boost = boost;
                Patched::Accepted
            }
        }
    }
}
