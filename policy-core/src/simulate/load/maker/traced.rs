//! The workload's own part of a trace.

use policy_api::{LoadTrace, Unanswerable};

use super::Maker;
use crate::model::{Assumptions, Name, pod_name};
use crate::prose::{clipped, listed};
use crate::simulate::clock::Seconds;
use crate::simulate::curve::{Curve, LARGEST};
use crate::simulate::horizontal::Horizontal;
use crate::simulate::subject::Workload;
use crate::trace::{Measure, Purpose, SeriesLabels, Trace};

impl Maker<'_> {
    pub(super) fn read_trace(&mut self, trace: &LoadTrace, assumptions: &mut Assumptions) -> Result<(), Unanswerable> {
        let metrics: Vec<_> =
            self.horizontal.into_iter().flat_map(Horizontal::custom_metrics).flat_map(|it| it.names).collect();
        let metrics: Vec<_> = metrics.iter().map(Name::as_str).collect();
        let bytes = if trace.bytes.is_empty() { trace.text.as_bytes() } else { &trace.bytes };
        let name = if trace.name.is_empty() { "the trace" } else { &trace.name };
        let trace = Trace::read(name, bytes, Purpose::Load { metrics: &metrics })?;
        trace.notes.iter().for_each(|note| assumptions.add(note));
        let is_lone = |measure| trace.of(measure).nth(1).is_none();
        let foreign = trace.series.iter().find(|series| !self.owns(&series.labels) && is_lone(&series.measure));
        if let Some(SeriesLabels { namespace, workload, pod, .. }) = foreign.map(|series| &series.labels) {
            let labels = [("namespace", namespace), ("workload", workload), ("pod", pod)];
            let labels = labels.iter().filter(|(_, it)| !it.is_empty());
            let labels = listed(labels.map(|(key, it)| format!("{key} {}", clipped(it))));
            let own = &self.workload.name;
            assumptions.add(format!("{name}: its series is of {labels}, and is taken as the load of {own}."));
        }
        self.trace = Some(trace);
        Ok(())
    }

    fn owns(&self, labels: &SeriesLabels) -> bool {
        let Workload { namespace, name, .. } = self.workload;
        let is_named = match (labels.workload.as_str(), labels.pod.as_str()) {
            ("", "") => true,
            ("", pod) => pod == name || pod_name::owners(pod).iter().any(|(owner, _)| *owner == pod_name::kept(name)),
            (workload, _) => workload.rsplit('/').next() == Some(name),
        };
        is_named && (labels.namespace.is_empty() || labels.namespace == *namespace)
    }

    /// Of a trace that covers several workloads, only this one's series count.
    pub(super) fn traced(&self, measure: &Measure) -> Result<Option<Curve>, Unanswerable> {
        let Some(trace) = self.trace.as_ref().filter(|trace| trace.of(measure).next().is_some()) else {
            return Ok(None);
        };
        let Workload { namespace, name, .. } = self.workload;
        let is_single = trace.of(measure).count() == 1;
        let points = trace.total(measure, |labels| is_single || self.owns(labels));
        if points.is_empty() {
            return Err(Unanswerable::new(format!(
                "the trace has several series, and none is of {name} in namespace {namespace}"
            )));
        }
        // A row counts from the first whole second that it covers.
        let second = |at: std::time::Duration| at.as_millis().div_ceil(1000).min(u32::MAX.into()) as Seconds;
        Ok(Some(Curve::Held(
            points.iter().map(|point| (second(point.at), (point.value as f64).min(LARGEST))).collect(),
        )))
    }
}
