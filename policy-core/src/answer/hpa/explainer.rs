//! One autoscaler, from its inputs to its part of the report.

use policy_api::{AutoscalerSync, ObjectName, Unanswerable};

use super::gather::Gatherer;
use super::inventory::Inventory;
use super::snapshot::{Series, Snapshot};
use super::story::{Story, step};
use super::subject::Subject;
use super::thresholds::{Later, MOST_METRICS};
use super::typed::Usage;
use super::{figures, keda};
use crate::admission::{Applied, Cause};
use crate::autoscale::hpa::{AbleToScale, Conditions, Controller, Scale, Settings};
use crate::autoscale::keda::Scaler;
use crate::model::{Assumptions, Gate, HpaSpec, HpaStatus, Row};
use crate::prose::{closest, counted, listed};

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

/// How many workloads are searched for a name like that of a missing target.
const NEIGHBOURS: usize = 200;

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

    /// An absent target is made up only for a usage that was typed or reported.
    fn scale(&mut self, subject: &Subject<'a>) -> Result<Option<Scale>, Unanswerable> {
        let workload = self.row(subject).map(|row| &row.workload);
        let (wanted, reported) = (workload.and_then(|workload| workload.replicas), self.reported(subject));
        let is_typed = !self.usage.is_empty();
        if workload.is_none() {
            if reported.is_none() && !is_typed {
                return Ok(None);
            }
            self.assumptions.add(format!("The target of {} is not in the input, and is taken to exist.", subject.head));
        }
        // The status was measured at the count that it gives.
        let seen = subject.status.and_then(|status| status.current_replicas);
        let measured_at = seen.filter(|_| reported.is_some() && !is_typed);
        let known = measured_at.or_else(|| wanted.map(|typed| self.live_count(subject, typed, seen))).or(seen);
        let Some(replicas) = self.replicas.or(known).map(|replicas| replicas.max(0)) else {
            return Err(Unanswerable::new(format!(
                "the target of {} is not in the input, so give its count with --replicas",
                subject.head
            )));
        };
        let is_as_dumped = self.replicas.is_none() && reported.is_none() && !is_typed;
        let existing = workload
            .and_then(|workload| Some(workload.progress?.existing))
            .filter(|existing| *existing > 0 && is_as_dumped);
        let existing = existing.and_then(|existing| existing.try_into().ok()).unwrap_or(replicas);
        Ok(Some(Scale { selector_fault: subject.selector_fault, ..Scale::new(replicas, existing) }))
    }

    /// A manifest under an HPA rightly has no `replicas`, so its pods tell the count.
    fn live_count(&mut self, subject: &Subject<'a>, typed: i32, seen: Option<i32>) -> i32 {
        let Some(row) = self.row(subject).filter(|row| row.workload.progress.is_none() && self.replicas.is_none())
        else {
            return typed;
        };
        let pods = if subject.pods.is_empty() { self.inventory.strays(row).len() } else { subject.pods.len() };
        let shown = i32::try_from(pods).ok().filter(|pods| *pods > 0).or(seen);
        let count = shown.filter(|_| row.workload.omits_replicas).unwrap_or(typed);
        if row.workload.omits_replicas || shown.is_some_and(|shown| shown != count) {
            let replicas = counted(count, "replica");
            self.assumptions
                .add(format!("{} is taken to have {replicas}. Give another count with --replicas.", row.head()));
        }
        count
    }

    /// The counts are those of the workload that was probably meant, which the sync leaves alone.
    fn miss_target(&self, subject: &Subject<'a>, report: &mut AutoscalerSync) {
        let (cluster, target) = (&self.applied.cluster, subject.target);
        let beside = cluster
            .rows
            .iter()
            .take(NEIGHBOURS * 50)
            .filter(|row| row.namespace == report.namespace && row.head().kind.is_scalable());
        let beside: Vec<_> = beside.take(NEIGHBOURS).collect();
        let name = closest(&target.name, beside.iter().map(|row| row.head().meta.name.as_str()));
        let meant = beside.iter().find(|row| Some(row.head().meta.name.as_str()) == name);
        let why = match (target.workload_kind(), meant) {
            _ if target.name.is_empty() => {
                "It names no target, and the input has no one workload to give it.".to_owned()
            }
            (Some(kind), _) if !kind.is_scalable() => format!("A {kind} has no scale subresource."),
            (Some(kind), _) if !target.is_in_group_of(kind) => {
                format!("A {kind} is in {}, not {:?}.", kind.api_version(), target.api_version)
            }
            (_, Some(row)) => format!("The input has no {target}. Did you mean {}?", row.head()),
            (_, None) => format!("The input has no {target}. Add it, or give --usage and --replicas."),
        };
        let count =
            meant.and_then(|row| row.workload.replicas).or(subject.status.and_then(|status| status.current_replicas));
        (report.current_replicas, report.desired_replicas) = (count.unwrap_or(0), count.unwrap_or(0));
        report.conditions = conditions(Conditions {
            able_to_scale: AbleToScale::FailedGetScale,
            scaling_active: None,
            scaling_limited: None,
        });
        report.summary = format!("Nothing scales, because {} cannot read its target's scale. {why}", subject.head);
        report.steps.push(step("scale", why));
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

    fn snapshot(&mut self, subject: &Subject<'a>, spec: &HpaSpec, scale: Scale) -> Result<Snapshot, Unanswerable> {
        let (cluster, reported, head) = (&self.applied.cluster, self.reported(subject), subject.head);
        let is_as_dumped = self.inventory.has_metrics() || (self.usage.is_empty() && reported.is_none());
        let gatherer = Gatherer {
            inventory: self.inventory,
            release: cluster.release,
            now: self.now,
            namespace: cluster.namespace_of(head),
            scale,
            row: self.row(subject),
            template: subject.row.and_then(|row| self.applied.fates[row].pod.as_ref()).map(|pod| &*pod.spec),
            pods: if is_as_dumped { &subject.pods } else { &[] },
        };
        let mut snapshot = Snapshot { series: Vec::new(), ready_pods: gatherer.ready_pods() };
        for (index, metric) in spec.metrics.iter().enumerate() {
            let scaler =
                subject.keda.as_ref().map(|(_, keda)| &keda.scalers()[index]).filter(|_| !metric.kind.is_resource());
            // A snapshot has only the resource metrics.
            let is_unread =
                cluster.scenario.snapshot.is_some() && !metric.kind.is_resource() && self.inventory.values.is_empty();
            let status = reported.or(subject.status.filter(|_| is_unread));
            let series = match (self.usage.take(&subject.names_of(index)), status) {
                _ if scaler.is_some_and(Scaler::is_cron) => Series::default(),
                (Some(typed), _) => {
                    self.assumptions
                        .add("With a typed usage, every pod is ready, has the template's requests and uses the same.");
                    gatherer.typed(metric, typed)?
                }
                (None, Some(status)) => {
                    self.assumptions.add(if reported.is_some() {
                        "The input has no metrics, so each HPA's status gives them and the count, with every pod ready."
                    } else {
                        "Custom and external metrics are not read from the cluster, so each HPA's status gives them."
                    });
                    // The place tells apart two metrics of one name.
                    let candidates =
                        status.current_metrics.get(index).into_iter().chain(&status.current_metrics).flatten();
                    let found = { candidates }
                        .find(|found| found.is_of(metric) || scaler.is_some_and(|scaler| scaler.serves(&found.name)));
                    found.map(|found| gatherer.reported(metric, found.current)).unwrap_or_default()
                }
                (None, None) => {
                    let series = gatherer.measured(
                        metric,
                        scaler.map_or(Ok(&*metric.name), |scaler| self.served_name(scaler, subject))?,
                    );
                    if gatherer.pods.is_empty() && series.groups.is_some() {
                        self.assumptions.add(format!("No pod of {} is in the input, so those named after it are ready and have the template's requests.", spec.target));
                    }
                    series
                }
            };
            snapshot.series.push(series);
        }
        if !self.is_time_known && !gatherer.pods.is_empty() {
            self.assumptions.add("No time was given with --now, so every pod is taken to have started long ago.");
        }
        if !self.inventory.has_metrics() && self.usage.is_empty() && reported.is_none() {
            self.assumptions.add("The input has no metrics. Give a usage such as --usage cpu=400m, or add the output of kubectl top pods.");
        }
        self.assume_keda(subject)?;
        Ok(snapshot)
    }

    /// The name that a trigger's metric has in the input.
    fn served_name<'s>(&'s self, scaler: &'s Scaler, subject: &Subject<'a>) -> Result<&'s str, Unanswerable> {
        let stem = scaler.metric.name.splitn(3, '-').take(2).collect::<Vec<_>>().join("-");
        let stem = if stem.ends_with("-metrics") { stem.trim_end_matches('s') } else { &stem };
        let mut names: Vec<_> = self.inventory.values.keys().copied().filter(|name| scaler.serves(name)).collect();
        if names.len() > 1 || self.applied.cluster.scalers.scaled_objects.len() > 1 {
            names.retain(|name| name.starts_with(stem));
        }
        names.sort_unstable();
        match names[..] {
            [] => Ok(&scaler.metric.name),
            [name] => Ok(name),
            _ => {
                let message = format!(
                    "several metrics may be {} of {}; keep one in the input, or use --usage",
                    scaler.metric.name, subject.head
                );
                Err(Unanswerable::new(message).with_choices(names))
            }
        }
    }

    fn assume_keda(&mut self, subject: &Subject<'a>) -> Result<(), Unanswerable> {
        let (Some((scaled, keda)), head) = (&subject.keda, subject.head) else { return Ok(()) };
        let has_clock = keda.scalers().iter().any(Scaler::is_cron) || scaled.last_active.is_some();
        if has_clock && !self.is_time_known && !keda.is_paused() {
            return Err(Unanswerable::new(format!("the answer for {head} depends on the time, so give it with --now")));
        }
        if scaled.last_active.is_none() {
            let cooldown = figures::duration(keda.cooldown_period);
            self.assumptions
                .add(format!("{head} has no status.lastActiveTime, so its cooldown of {cooldown} is not running."));
        }
        if scaled.scaling_modifiers.is_some() {
            self.assumptions
                .add(format!("The formula of {head} is not evaluated: its result is taken from composite-metric."));
        }
        for (scaler, key) in keda.scalers().iter().filter_map(|scaler| Some((scaler, scaler.guessed_key?))) {
            self.assumptions.add(format!(
                "podfit does not know the trigger behind {}, and takes {key} as its target.",
                scaler.metric.name
            ));
        }
        Ok(())
    }
}
