//! Where each Pods, Object and External metric gets its values.

use policy_api::Unanswerable;

use super::Maker;
use crate::autoscale::hpa::Target;
use crate::model::{Assumptions, MetricKind, Name};
use crate::prose::clipped;
use crate::simulate::horizontal::Horizontal;
use crate::simulate::signal::{Signal, Source};
use crate::trace::Measure;

impl Maker<'_> {
    /// `cpu_per_pod` is present where there is CPU demand for a metric to follow.
    pub(super) fn signals(
        &self,
        cpu_per_pod: Option<f64>,
        assumptions: &mut Assumptions,
    ) -> Result<Vec<Signal>, Unanswerable> {
        let metrics: Vec<_> = self.horizontal.into_iter().flat_map(Horizontal::custom_metrics).collect();
        let known = || metrics.iter().flat_map(|metric| &metric.names);
        let mut named = self.stated.metrics.iter().filter_map(|stated| stated.name.as_ref());
        if let Some(name) = named.find(|name| !known().any(|known| known == *name)) {
            let message = format!("{}.metrics: the workload is scaled on no metric {:?}", self.field, clipped(name));
            return Err(Unanswerable::new(message).with_choices(known().map(Name::as_str)));
        }
        let mut signals = Vec::new();
        for metric in &metrics {
            let stated = self.stated.metrics.iter().enumerate();
            let stated = stated.rev().find(|(_, it)| it.name.as_ref().is_none_or(|name| metric.names.contains(name)));
            let mut traced =
                metric.names.iter().filter_map(|name| self.traced(&Measure::Metric(name.clone())).transpose());
            let (per_pod, stream) = (metric.target.amount() as f64, metric.index + 1);
            let (source, is_divided) = match (traced.next().transpose()?, stated) {
                (Some(curve), stated) => (Some(Source::Curve(curve)), stated.is_some_and(|(_, it)| it.divided_by_pods)),
                (None, Some((index, stated))) => {
                    let field = format!("{}.metrics[{index}]", self.field);
                    (Some(Source::stated(stated, &field, self.suited(per_pod, stream))?), stated.divided_by_pods)
                }
                (None, None) => (None, matches!(metric.target, Target::Value(_))),
            };
            let is_assumed = source.is_none();
            let source = match (source, cpu_per_pod) {
                (Some(source), _) => source,
                (None, Some(cpu)) => Source::PerCore(per_pod * 1000.0 / cpu.max(1.0)),
                (None, None) => Source::Curve(self.usual_cycle(per_pod, stream)?),
            };
            let is_divided = is_divided && metric.kind != MetricKind::Pods;
            let signal = Signal { metric: metric.index, name: metric.names[0].to_string(), source, is_divided };
            if is_assumed {
                assumptions
                    .add(format!("No values are given for a metric, so it is taken that {}.", signal.describe()));
            }
            signals.push(signal);
        }
        Ok(signals)
    }
}
