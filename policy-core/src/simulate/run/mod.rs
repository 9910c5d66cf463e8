//! One run: the closed loop, a sync at a time.

mod record;
mod scripted;
mod strain;

use std::rc::Rc;

use policy_api::{SimulatedRun, Unanswerable};

use super::clock::Seconds;
use super::horizontal::{Decision, Horizontal};
use super::meter::{Meter, Share};
use super::plan::{Autoscalers, Plan};
use super::pods::Pods;
use super::reported::{Gauge, Reported};
use super::series::Recorder;
use super::signal::Backlog;
use super::vertical::Vertical;
use super::watch::Watch;
use crate::autoscale::vpa::Resource;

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

    fn scale(&mut self, now: Seconds, decision: &Decision) {
        let replicas = [self.pods.replicas, decision.replicas];
        // Following a schedule is what a cron trigger is for.
        let is_scheduled =
            self.horizontal.as_ref().zip(decision.lead).is_some_and(|(it, (index, _))| it.is_cron(index));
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
