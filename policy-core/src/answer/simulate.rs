//! `podfit simulate`: the run of the manifests as given, each autoscaler alone, and then the remedies.
//!
//! The work can stop after any sync and go on later, which changes nothing in the report.

use std::collections::VecDeque;
use std::rc::Rc;

use policy_api::{Basis, Header, Remedy, SimulateReport, SimulateRequest, SimulationProgress, Unanswerable};

use crate::admission::Applied;
use crate::model::Assumptions;
use crate::simulate::{Autoscalers, Plan, Proposal, Run, propose};

/// How many remedies the progress allows for, until the first run shows how many there are.
const EXPECTED_REMEDIES: usize = 4;
/// A sync of so many pods counts as one step more.
const PODS_PER_STEP: u32 = 100;

enum Purpose {
    Given,
    Alone(&'static str),
    Remedy(Box<Remedy>),
}

pub(super) struct Simulation {
    plan: Rc<Plan>,
    points: Option<u32>,
    first_run_only: bool,
    running: Option<(Purpose, Box<Run>)>,
    waiting: VecDeque<(Purpose, Autoscalers)>,
    /// How many runs follow the first.
    later_runs: usize,
    report: SimulateReport,
}

impl Simulation {
    pub(super) fn new(applied: Rc<Applied>, request: &SimulateRequest) -> Result<Self, Unanswerable> {
        super::mind_scenario(&applied.cluster, "spec")?;
        let mut assumptions = Assumptions::default();
        super::assume_release(&applied, &request.options, &mut assumptions);
        let plan = Rc::new(Plan::new(applied, request, &mut assumptions)?);
        let alone = if request.first_run_only { Vec::new() } else { plan.given.each_alone() };
        Ok(Self {
            running: Some((Purpose::Given, Box::new(Run::new(Rc::clone(&plan), &plan.given, request.points)?))),
            waiting: alone.into_iter().map(|(name, autoscalers)| (Purpose::Alone(name), autoscalers)).collect(),
            later_runs: 0,
            report: SimulateReport {
                header: Header { basis: Basis::Estimate, ..super::header(plan.applied.cluster.release, assumptions) },
                target: plan.target(),
                duration_seconds: plan.duration as u32,
                load: plan.load_in_words(),
                ..SimulateReport::default()
            },
            points: request.points,
            first_run_only: request.first_run_only,
            plan,
        })
    }

    pub(super) fn advance(&mut self, steps: u32) -> SimulationProgress {
        let mut steps = steps.div_ceil(1 + self.plan.most_pods as u32 / PODS_PER_STEP);
        while let Some((_, run)) = self.running.as_mut().filter(|_| steps > 0) {
            let taken = steps.min(run.steps_left());
            run.advance(taken);
            steps -= taken;
            if let Some((purpose, run)) = self.running.take_if(|(_, run)| run.steps_left() == 0) {
                self.conclude(purpose, *run);
                self.begin_next();
            }
        }
        self.progress()
    }

    fn conclude(&mut self, purpose: Purpose, run: Run) {
        match purpose {
            Purpose::Given => {
                let problems = run.summary().problems.into_iter().map(|problem| problem.kind);
                let proposals = if self.first_run_only { Vec::new() } else { propose(&run, problems) };
                self.waiting.extend(proposals.into_iter().map(|Proposal { title, object, patch, autoscalers }| {
                    (Purpose::Remedy(Box::new(Remedy { title, object, patch, ..Remedy::default() })), autoscalers)
                }));
                self.later_runs = self.waiting.len();
                self.report.runs.push(run.finish("As given"));
            }
            Purpose::Alone(name) => self.report.runs.push(run.finish(name)),
            Purpose::Remedy(remedy) => {
                let summary = run.summary();
                self.report.remedies.push(Remedy { cures: summary.problems.is_empty(), summary, ..*remedy });
            }
        }
    }

    /// A remedy that its autoscaler would refuse is left out.
    fn begin_next(&mut self) {
        while self.running.is_none()
            && let Some((purpose, autoscalers)) = self.waiting.pop_front()
        {
            let points = if matches!(purpose, Purpose::Remedy(_)) { Some(2) } else { self.points };
            self.running =
                Run::new(Rc::clone(&self.plan), &autoscalers, points).ok().map(|run| (purpose, Box::new(run)));
        }
    }

    pub(super) fn progress(&self) -> SimulationProgress {
        let Some((purpose, run)) = &self.running else { return SimulationProgress { fraction: 1.0, done: true } };
        let left = f64::from(run.steps_left()) / f64::from(self.plan.steps());
        let expected = if self.first_run_only { 0 } else { self.plan.given.each_alone().len() + EXPECTED_REMEDIES };
        let first = 1.0 / (1 + expected) as f64;
        let fraction = match purpose {
            Purpose::Given => first * (1.0 - left),
            _ => first + (1.0 - first) * (1.0 - (self.waiting.len() as f64 + left) / self.later_runs as f64),
        };
        SimulationProgress { fraction, done: false }
    }

    pub(super) fn finish(mut self) -> SimulateReport {
        while !self.advance(u32::MAX).done {}
        let mut report = self.report;
        // The least grave problems first; then what serves the demand; then what asks for the least CPU, in steps of 5%.
        let cheapest =
            report.remedies.iter().map(|it| it.summary.requested_core_hours).fold(f64::MAX, f64::min).max(0.01);
        report.remedies.sort_by_key(|Remedy { summary, .. }| {
            let gravest = summary.problems.first().map(|problem| std::cmp::Reverse(problem.kind));
            let cost = (summary.requested_core_hours / cheapest * 20.0) as u64;
            (
                gravest,
                summary.problems.len(),
                (summary.unserved_percent * 2.0) as u64,
                cost,
                summary.evictions + summary.restarts,
            )
        });
        report.summary = report.runs.first().map(|run| run.summary.sentence.clone()).unwrap_or_default();
        report
    }
}
