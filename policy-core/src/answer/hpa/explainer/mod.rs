//! One autoscaler, from its inputs to its part of the report.

mod sources;
mod target;

use policy_api::{AutoscalerSync, ObjectName, Unanswerable};

use super::inventory::Inventory;
use super::story::Story;
use super::subject::Subject;
use super::thresholds::{Later, MOST_METRICS};
use super::typed::Usage;
use super::{figures, keda};
use crate::admission::{Applied, Cause};
use crate::autoscale::hpa::{Conditions, Controller, Scale, Settings};
use crate::model::{Assumptions, Gate, HpaSpec, HpaStatus, Row};
use crate::prose::listed;

pub(super) struct Explainer<'a, 'i> {
    pub(super) applied: &'a Applied,
    pub(super) inventory: &'i Inventory<'a>,
    pub(super) settings: Settings,
    pub(super) usage: Usage<'i>,
    pub(super) replicas: Option<i32>,
    pub(super) now: i64,
    pub(super) is_time_known: bool,
    pub(super) assumptions: Assumptions,
}

fn conditions(conditions: Conditions) -> std::collections::BTreeMap<String, String> {
    conditions.reasons().map(|(kind, reason)| (kind.to_owned(), reason)).collect()
}

impl<'a> Explainer<'a, '_> {
    pub(super) fn explain(&mut self, mut subject: Subject<'a>) -> Result<AutoscalerSync, Unanswerable> {
        let (head, cluster) = (subject.head, &self.applied.cluster);
        let namespace = cluster.namespace_of(head).to_owned();
        let scale = self.scale(&subject)?;
        let current = scale.map_or(0, |scale| scale.replicas);
        let mut report = AutoscalerSync {
            kind: head.kind.to_string(),
            name: head.meta.name.to_string(),
            target: ObjectName {
                kind: subject.target.kind.to_string(),
                namespace: namespace.clone(),
                name: subject.target.name.to_string(),
            },
            namespace,
            current_replicas: current,
            desired_replicas: current,
            refusals: subject.refusals.iter().map(Cause::explained).collect(),
            ..AutoscalerSync::default()
        };
        if let Some(filled) = &head.filled_in {
            self.assumptions.add(format!("{head} is incomplete, and podfit filled in {}.", listed(filled)));
        }
        match (subject.spec.clone(), scale) {
            (Some(mut spec), Some(scale)) => {
                if spec.target.name.is_empty() {
                    (spec.target.kind, spec.target.name) = ("The".into(), "target".into());
                }
                self.run(&mut subject, &spec, scale, &mut report)?;
            }
            (Some(_), None) => self.miss_target(&subject, &mut report),
            (None, _) => {}
        }
        if let Some(cause) = subject.refusals.first() {
            let rest = if report.summary.is_empty() {
                String::new()
            } else {
                format!(" As {}: {}", head.kind.api_version(), report.summary)
            };
            report.summary = format!("{head} cannot run as it is: {}.{rest}", cause.message());
        }
        if let Some(cause) = &subject.unread {
            report.summary = format!("{head} is not explained: {}. {}", cause.message(), cause.fix);
        }
        Ok(report)
    }

    fn row(&self, subject: &Subject<'a>) -> Option<&'a Row> {
        subject.row.map(|index| &self.applied.cluster.rows[index])
    }

    /// Its status, if that is all there is to go on.
    fn reported(&self, subject: &Subject<'a>) -> Option<&'a HpaStatus> {
        subject
            .status
            .filter(|status| !self.inventory.has_metrics() && status.current_metrics.iter().any(Option::is_some))
    }

    fn run(
        &mut self,
        subject: &mut Subject<'a>,
        spec: &HpaSpec,
        scale: Scale,
        report: &mut AutoscalerSync,
    ) -> Result<(), Unanswerable> {
        let (mut snapshot, release) = (self.snapshot(subject, spec, scale)?, self.applied.cluster.release);
        let mut remark = None;
        if let Some((_, keda)) = &mut subject.keda {
            let polled = keda::poll(keda, self.now, scale.replicas, &mut snapshot);
            (report.steps, report.desired_replicas, remark) = (polled.steps, polled.replicas, polled.remark);
            if let Some(summary) = polled.summary {
                report.summary = summary;
                return Ok(());
            }
        }

        let mut fresh = Controller::new(spec, self.settings, release);
        fresh.resume(subject.status.is_some_and(HpaStatus::is_scaled_to_zero));
        let (later, mut controller) = (Later::new(&fresh, self.now, scale), fresh.clone());
        let sync = controller.sync(self.now, scale, &snapshot);
        let story = Story { controller: &fresh, scale, snapshot: &snapshot, sync, later: later.replicas(&snapshot) };
        report.summary = story.summary() + &remark.map(|remark| format!(" {remark}")).unwrap_or_default();
        report.steps.extend(story.steps());
        (report.desired_replicas, report.proposed_replicas) = (sync.replicas, sync.proposal);
        report.conditions = conditions(sync.conditions);
        for (index, reading) in sync.metrics.iter().enumerate() {
            let (metric, series) = (&spec.metrics[index], &snapshot.series[index]);
            let mut row = figures::report(metric, series, reading);
            if reading.is_ok() && spec.metrics.len() <= MOST_METRICS {
                let thresholds = later.thresholds(&snapshot, index);
                [row.scales_up_at, row.scales_down_at] =
                    thresholds.map(|reading| Some(figures::threshold(metric, series, &reading?)));
            }
            report.current_metrics.push(row);
        }

        let written = self.reported(subject).filter(|_| self.usage.is_empty() && self.replicas.is_none());
        if let Some(written) =
            written.and_then(|status| status.desired_replicas).filter(|count| *count != sync.replicas)
        {
            report.summary += &format!(
                " Its status says {written}, so the real controller had a history or pods that the input does not show."
            );
        }
        if sync.stabilized != sync.proposal {
            self.assumptions
                .add("Earlier recommendations are not in the input, so each window starts now, as for a new HPA.");
        }
        let behavior = subject
            .typed_spec
            .or(subject.keda.as_ref().map(|(_, keda)| keda.hpa()))
            .and_then(|spec| spec.behavior.as_ref());
        let has_tolerance =
            behavior.is_some_and(|rules| rules.scale_up.tolerance.or(rules.scale_down.tolerance).is_some());
        if has_tolerance && !release.has(Gate::HPAConfigurableTolerance) {
            let way = release.way_to(Gate::HPAConfigurableTolerance);
            self.assumptions
                .add(format!("The server drops the tolerance of {} without a word. It needs {way}.", subject.head));
        }
        Ok(())
    }
}
