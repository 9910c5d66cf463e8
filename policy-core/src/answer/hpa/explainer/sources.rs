//! Which source each metric is taken from, and what that assumes.

use policy_api::Unanswerable;

use super::Explainer;
use crate::answer::hpa::figures;
use crate::answer::hpa::gather::Gatherer;
use crate::answer::hpa::snapshot::{Series, Snapshot};
use crate::answer::hpa::subject::Subject;
use crate::autoscale::hpa::Scale;
use crate::autoscale::keda::Scaler;
use crate::model::HpaSpec;

impl<'a> Explainer<'a, '_> {
    pub(super) fn snapshot(
        &mut self,
        subject: &Subject<'a>,
        spec: &HpaSpec,
        scale: Scale,
    ) -> Result<Snapshot, Unanswerable> {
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
                cluster.scenario.snapshot.is_some() && !metric.kind.is_resource() && !self.inventory.has_values();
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
                        self.assumptions.add(format!(
                            "No pod of {} is in the input, so those named after it are ready and have the template's \
                             requests.",
                            spec.target
                        ));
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
    fn served_name<'s>(&mut self, scaler: &'s Scaler, subject: &Subject<'a>) -> Result<&'s str, Unanswerable>
    where
        'a: 's,
    {
        let (own, head) = (scaler.metric.name.as_str(), subject.head);
        let has_peers = self.applied.cluster.scalers.scaled_objects.len() > 1;
        let stem = own.splitn(3, '-').take(2).collect::<Vec<_>>().join("-");
        let stem = if stem.ends_with("-metrics") { stem.trim_end_matches('s') } else { &stem };
        let mut names = self.inventory.external_names(own.split_inclusive('-').next().unwrap_or(own));
        if names.len() > 1 || has_peers {
            names = self.inventory.external_names(stem);
        }
        match names.iter().copied().filter(|name| scaler.serves(name)).collect::<Vec<_>>()[..] {
            [] => Ok(own),
            [name] => {
                if has_peers {
                    self.assumptions.add(format!("{name} is taken to be a metric of {head}, by its name alone."));
                }
                Ok(name)
            }
            ref several => {
                let message = format!("several metrics may be {own} of {head}; keep one in the input, or use --usage");
                Err(Unanswerable::new(message).with_choices(several.iter().copied()))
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
