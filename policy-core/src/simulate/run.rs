//! One run: the closed loop, a sync at a time.

use std::rc::Rc;

use policy_api::{BoundKind, EventKind, Outcome, SimulatedRun, Unanswerable};
use rustc_hash::FxHashMap;

use super::clock::{Seconds, span};
use super::horizontal::{Decision, Gauge, Horizontal, Reported};
use super::load::{Demand, Happening};
use super::meter::{Meter, Share};
use super::plan::{Autoscalers, Plan};
use super::pods::Pods;
use super::series::{Recorder, Row};
use super::signal::Backlog;
use super::sizes::UNLIMITED;
use super::vertical::Vertical;
use super::watch::{Level, Watch};
use crate::autoscale::hpa::Target;
use crate::autoscale::vpa::{Amounts, Resource};
use crate::resize::Change;

/// The load at one sync, kept until the metrics APIs report it.
#[derive(Clone, Default)]
struct Moment {
    share: Share,
    /// By metric.
    values: Vec<f64>,
}

pub(crate) struct Run {
    pub(super) plan: Rc<Plan>,
    pub(super) pods: Pods,
    pub(super) horizontal: Option<Horizontal>,
    pub(super) vertical: Option<Vertical>,
    pub(super) watch: Watch,
    /// By metric.
    gauges: Vec<Option<Gauge>>,
    /// The one that is plotted.
    shown: Option<Gauge>,
    step: u32,
    steps: u32,
    next_event: usize,
    outage_until: Seconds,
    /// A ring, as long as the metrics delay and one more.
    moments: Vec<Moment>,
    latest: usize,
    backlogs: Vec<Backlog>,
    /// By signal.
    values: Vec<f64>,
    present: Meter,
    reported: Meter,
    recorder: Recorder,
}

impl Run {
    pub(crate) fn new(plan: Rc<Plan>, autoscalers: &Autoscalers, points: Option<u32>) -> Result<Self, Unanswerable> {
        let (release, signals) = (plan.applied.cluster.release, plan.load.signals.len());
        let horizontal = Horizontal::new(autoscalers, plan.hpa_settings, release, plan.load.start)?;
        let metrics = horizontal.as_ref().map(|it| it.metrics().to_vec()).unwrap_or_default();
        let gauges = horizontal.as_ref().map(|it| it.gauges(&plan.workload.admitted)).unwrap_or_default();
        let moment = Moment { values: vec![0.0; metrics.len()], ..Moment::default() };
        let mut pods = Pods::new(&plan, metrics, plan.replicas[usize::from(horizontal.is_none())])?;
        let of_nodes = pods.nodes.as_ref().map_or(0, |nodes| nodes.account.row.len());
        Ok(Self {
            vertical: autoscalers.vpa.as_ref().map(|vpa| Vertical::new(vpa, &plan, &mut pods)),
            watch: Watch::new(&plan, horizontal.as_ref(), &gauges, pods.replicas),
            shown: gauges.iter().flatten().min_by_key(|gauge| gauge.resource as usize).copied(),
            step: 0,
            steps: plan.steps(),
            next_event: 0,
            outage_until: 0,
            moments: vec![moment; (plan.metrics_delay / plan.hpa_settings.sync_period) as usize + 1],
            latest: 0,
            backlogs: vec![Backlog::default(); signals],
            values: vec![0.0; signals],
            present: Meter::default(),
            reported: Meter::default(),
            recorder: Recorder::new(plan.steps(), points, signals, of_nodes),
            plan,
            pods,
            horizontal,
            gauges,
        })
    }

    pub(crate) fn steps_left(&self) -> u32 {
        self.steps - self.step
    }

    pub(crate) fn advance(&mut self, steps: u32) {
        let plan = Rc::clone(&self.plan);
        for _ in 0..steps.min(self.steps_left()) {
            self.sync(&plan, i64::from(self.step) * plan.hpa_settings.sync_period);
            self.step += 1;
        }
    }

    fn sync(&mut self, plan: &Plan, now: Seconds) {
        self.pods.reconcile(now);
        if let Some(vertical) = &mut self.vertical {
            vertical.update(now, &plan.load, &self.moments[self.latest].share, &mut self.pods);
            self.pods.reconcile(now);
        }
        self.happen(plan, now);
        self.pods.attend_nodes(now, plan, &self.moments[self.latest].share);
        let demand = self.bear_load(plan, now);

        // The ring's oldest entry, which is also its latest where there is no delay.
        let Moment { share, values } = &self.moments[self.after(self.latest)];
        self.reported.read(&plan.load, share, &self.pods);
        let is_out = now < self.outage_until;
        if let Some(vertical) = &mut self.vertical {
            vertical.recommend(now, (!is_out).then_some(&self.reported), &mut self.pods);
        }
        let (pods, meter, gauges, lead) = (&self.pods, &self.reported, &self.gauges[..], plan.load.lead);
        let reported = Reported {
            now,
            window: plan.metrics_window(),
            pods,
            share,
            meter,
            lead,
            gauges,
            values,
            is_out,
            served: None,
        };
        let unchanged = Decision { replicas: pods.replicas, ..Decision::default() };
        let decision = self.horizontal.as_mut().map_or(unchanged, |horizontal| horizontal.sync(&reported));

        self.record(now, demand, &decision);
        if decision.replicas != self.pods.replicas {
            self.scale(now, &decision);
        }
    }

    fn after(&self, place: usize) -> usize {
        if place + 1 == self.moments.len() { 0 } else { place + 1 }
    }

    /// The Scenario's events.
    fn happen(&mut self, plan: &Plan, now: Seconds) {
        while let Some((at, happening)) = plan.load.events.get(self.next_event).filter(|(at, _)| *at <= now) {
            self.next_event += 1;
            match happening {
                Happening::OutageUntil(until) => {
                    self.outage_until = self.outage_until.max(*until);
                    let message = format!("No metrics were served for {}.", span(until - at));
                    self.pods.log.add_lasting(
                        [now, (*until).clamp(now, plan.duration)],
                        EventKind::MetricsOutage,
                        message,
                    );
                }
                Happening::Resize(change) => self.resize_by_hand(plan, now, change),
            }
        }
    }

    fn resize_by_hand(&mut self, plan: &Plan, now: Seconds, change: &Change) {
        let in_use = plan.load.in_use(&self.moments[self.latest].share);
        let mut verdicts = FxHashMap::default();
        for index in 0..self.pods.all.len() {
            if self.pods.all[index].timing.is_scheduled() {
                let (size, berth) = (self.pods.all[index].size, self.pods.berth(index));
                let judge = || self.pods.sizes.resize(size, change, &in_use, berth);
                let verdict = verdicts.entry((size, berth)).or_insert_with(judge).clone();
                self.pods.resize(now, index, verdict, "Someone");
            }
        }
        self.pods.reconcile(now);
    }

    /// Spreads the demand over the ready pods, kills those that run out of memory, and gives the demand for CPU.
    fn bear_load(&mut self, plan: &Plan, now: Seconds) -> i64 {
        let (load, ready) = (&plan.load, self.pods.ready(now));
        let total = if let Demand::Total(curve) = &load.cpu { (curve.at(now) + 0.5) as i64 } else { 0 };
        let mut busy = None;
        for ((signal, backlog), value) in load.signals.iter().zip(&mut self.backlogs).zip(&mut self.values) {
            *value = signal.read(now, plan.hpa_settings.sync_period, total, ready, backlog);
            busy = if signal.is_queue() { Some(backlog.busy_pods.max(busy.unwrap_or(0.0))) } else { busy };
        }
        let demand = match load.cpu {
            Demand::Total(_) => total,
            Demand::PerBusyPod(each) => (each * busy.unwrap_or(ready.into())) as i64,
        };
        let memory = load.memory.as_ref().map_or(0.0, |curve| curve.at(now)) + load.memory_per_cpu * demand as f64;
        let spread = |ready: u32| {
            let pods = i64::from(ready.max(1));
            let each =
                Amounts { cpu: (demand / pods).min(UNLIMITED), memory: ((memory / pods as f64) as i64).min(UNLIMITED) };
            Share { time: now, ready, each, odd: (demand % pods) as u32 }
        };

        let mut share = spread(ready);
        self.present.read(load, &share, &self.pods);
        if self.enforce_memory(now) {
            self.pods.reconcile(now);
            share = spread(self.pods.ready(now));
            self.present.read(load, &share, &self.pods);
        }

        self.latest = self.after(self.latest);
        let moment = &mut self.moments[self.latest];
        moment.share = share;
        for (signal, value) in load.signals.iter().zip(&self.values).filter(|_| self.horizontal.is_some()) {
            moment.values[signal.metric] = *value;
        }
        if now == 0 {
            // Before the run, the load was as it is at the start.
            let before = moment.clone();
            self.moments.fill(before);
        }
        demand
    }

    /// Whether any pod changed.
    fn enforce_memory(&mut self, now: Seconds) -> bool {
        let mut has_changed = false;
        for (cohort, used) in self.present.cohorts.iter().enumerate() {
            let size = &self.pods.sizes[self.pods.cohorts[cohort].size];
            let fits = |(index, limits): (_, &Amounts)| self.present.container(cohort, index).memory < limits.memory;
            if let Some(container) = used.out_of_memory {
                let name =
                    super::sizes::running(&size.actual).nth(container).map(|it| it.name.clone()).unwrap_or_default();
                let limit = super::subject::quantity(
                    Resource::Memory,
                    size.limits[container].memory.min(size.pod_limits.memory),
                );
                let message = || format!("Container {name} outgrew its memory limit of {limit}, and was killed.");
                self.pods.log.add(now, EventKind::OomKill, self.pods.cohorts[cohort].count, message);
                for index in 0..self.pods.all.len() {
                    if self.pods.all[index].cohort == cohort {
                        self.vertical.iter_mut().for_each(|it| it.note_oom(now, &mut self.pods, index, container));
                        self.pods.oom_kill(now, index);
                    }
                }
                self.watch.first_oom.get_or_insert(now);
                has_changed = true;
            } else if size.holdup == Some(Outcome::Blocked) && size.desired_limits.iter().enumerate().all(fits) {
                self.pods.unblock(now, cohort);
                has_changed = true;
            }
        }
        has_changed
    }

    fn record(&mut self, now: Seconds, demand: i64, decision: &Decision) {
        let mut row = Row { cpu_demand: demand as f64, replicas: decision.replicas.into(), ..Row::default() };
        let (mut placed, mut ready_request) = (0.0, 0.0);
        for (cohort, used) in self.pods.cohorts.iter().zip(&self.present.cohorts) {
            let (size, count) = (&self.pods.sizes[cohort.size], f64::from(cohort.count));
            placed += if cohort.timing.is_scheduled() { count } else { 0.0 };
            row.cpu_request += size.requests.cpu as f64 * count;
            row.memory_request += size.requests.memory as f64 * count;
            if used.is_ready {
                ready_request += size.requests.cpu as f64 * count;
                row.ready_pods += count;
                row.cpu_capacity += size.capacity as f64 * count;
                row.cpu_usage += used.total.cpu as f64 * count + f64::from(used.odd);
                row.memory_usage += used.total.memory as f64 * count;
            }
        }
        (row.utilization, row.target) = (100.0 * row.cpu_usage / ready_request, f64::NAN);
        for track in &mut self.watch.tracks {
            track.level = Level::read(&track.gauge, &self.present, &self.pods);
            if self.shown.is_some_and(|shown| shown.metric == track.gauge.metric) {
                row.utilization = 100.0 * track.level.usage / track.level.request;
                row.target = match track.gauge.target {
                    Target::Utilization(percent) => percent as f64,
                    other => {
                        100.0 * (other.amount() / track.gauge.unit()) as f64 * row.ready_pods / track.level.request
                    }
                };
            }
        }
        let is_short =
            self.observe_nodes(now, placed as u32, decision).unwrap_or(placed < f64::from(self.pods.replicas));
        let stuck = self.vertical.as_ref().and_then(|vertical| vertical.stuck.as_ref());
        self.watch.observe(now, &row, (demand - self.present.served).max(0), decision, is_short, stuck);
        self.watch.note_unattended(now, self.pods.replicas == 0 && self.values.iter().any(|value| *value > 0.0));

        let (per_pod, per_ready_pod) = (1.0 / self.pods.all.len().max(1) as f64, 1.0 / row.ready_pods.max(1.0));
        (row.cpu_request, row.memory_request) = (row.cpu_request * per_pod, row.memory_request * per_pod);
        (row.cpu_usage, row.memory_usage) = (row.cpu_usage * per_ready_pod, row.memory_usage * per_ready_pod);
        let of_nodes = self.pods.nodes.as_ref().map_or(&[][..], |nodes| &nodes.account.row);
        self.recorder.push(now, &row, &self.values, of_nodes);
    }

    /// Where nodes are simulated, tells whether pods are lacking for any reason but the wait for a node that is coming.
    #[inline]
    fn observe_nodes(&mut self, now: Seconds, placed: u32, decision: &Decision) -> Option<bool> {
        let Pods { nodes, all, replicas, refusal, refused_by, .. } = &mut self.pods;
        let account = &mut nodes.as_mut()?.account;
        let refused = (*replicas as u32).saturating_sub(all.len() as u32);
        account.observe(now, all.len() as u32 - placed, refused);
        if refused > 0 {
            account.note_first(now, BoundKind::Admission, || {
                let message = format!("New pods are refused. {}", refusal.as_deref().unwrap_or_default());
                (refused_by.as_deref().unwrap_or("admission").to_owned(), message)
            });
        }
        let is_short = refused > 0 || account.is_stuck();
        if decision.is_at_max && !is_short {
            account.note_first(now, BoundKind::MaxReplicas, || {
                let name = format!("maxReplicas ({})", self.watch.bounds[1]);
                (name.clone(), format!("The HPA wants more than {name}."))
            });
        }
        Some(is_short)
    }

    fn scale(&mut self, now: Seconds, decision: &Decision) {
        let replicas = [self.pods.replicas, decision.replicas];
        let lead =
            self.horizontal.as_ref().zip(decision.lead).map(|(horizontal, (index, _))| &horizontal.metrics()[index]);
        // Following a schedule is what a cron trigger is for.
        let is_scheduled = lead.is_some_and(|metric| metric.name.contains("-cron"));
        let is_from_request = self.watch.scaled(now, replicas, decision, is_scheduled);
        let cause = if is_from_request { " because the request changed" } else { "" };
        self.pods.log.add_scaling(now, replicas, cause);
        self.pods.replicas = decision.replicas;
        self.pods.reconcile(now);
        if replicas[1] > replicas[0] {
            self.pods.schedule(now);
        }
    }

    /// After the last step.
    pub(crate) fn finish(mut self, name: &str) -> SimulatedRun {
        let summary = self.summary();
        let names = self.plan.load.signals.iter().map(|signal| signal.name.clone()).collect();
        let resource = self.shown.map_or(Resource::Cpu, |gauge| gauge.resource);
        let rungs = self.pods.nodes.as_mut().map(|nodes| {
            nodes.account.end_standstill(self.plan.duration, &mut self.pods.log);
            nodes.account.rung_names()
        });
        let series = self.recorder.finish(resource.name(), self.watch.band, names, rungs);
        SimulatedRun { name: name.to_owned(), series, events: self.pods.log.finish(), summary }
    }
}
