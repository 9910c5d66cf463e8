//! What the controller reads: pods, their requests and their samples.

use super::Failure;
use crate::admission::totals;
use crate::model::{Gate, MetricSpec, PodSpec, Release, Section};

/// The cluster as one sync sees it. `index` is the metric's place in the spec.
pub(crate) trait MetricSource {
    /// For a Resource, ContainerResource or Pods metric: every pod that the target's selector matches.
    fn pods(&self, index: usize, metric: &MetricSpec) -> Result<impl Iterator<Item = PodGroup>, Failure>;

    /// For an Object metric its value, and for an External one the sum of its series.
    fn value(&self, index: usize, metric: &MetricSpec) -> Result<i64, Failure>;

    /// How many selected pods are Running and Ready, terminating ones included. `None` if no pod is selected.
    fn ready_pods(&self) -> Option<u32>;
}

/// Pods that look alike to one metric.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PodGroup {
    pub(crate) count: u32,
    pub(crate) phase: Phase,
    pub(crate) start_time: Option<i64>,
    pub(crate) readiness: Option<Readiness>,
    /// Each pod's, from [`pod_request`]. Only a Utilization target reads it.
    pub(crate) request: Option<i64>,
    pub(crate) sample: Option<Sample>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Pending,
    /// Also Succeeded and Unknown, which the controller treats alike.
    Running,
    /// Failed, or with a `deletionTimestamp`.
    Ending,
    /// The pod no longer exists, though its sample does.
    Gone,
}

/// The Ready condition.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Readiness {
    /// Anything but False: Unknown counts as ready.
    pub(crate) is_ready: bool,
    pub(crate) since: i64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    /// Each pod's: the sum of its containers, each rounded up first.
    pub(crate) value: i64,
    pub(crate) timestamp: i64,
    pub(crate) window: i64,
}

impl PodGroup {
    /// Pods that have long been ready.
    pub(crate) fn settled(count: u32, request: Option<i64>, value: Option<i64>) -> Self {
        const LONG_AGO: i64 = i64::MIN / 2;
        Self {
            count,
            phase: Phase::Running,
            start_time: Some(LONG_AGO),
            readiness: Some(Readiness { is_ready: true, since: LONG_AGO }),
            request,
            sample: value.map(|value| Sample { value, timestamp: 0, window: 0 }),
        }
    }
}

/// What Utilization divides a pod's usage by (`calculateRequests`), or else the name of the container at fault: one that
/// lacks the request, or the metric's own if the pod lacks that. It is read from the spec even during a resize.
pub(crate) fn pod_request<'a>(pod: &'a PodSpec, metric: &'a MetricSpec, release: Release) -> Result<i64, &'a str> {
    let resource = metric.name.as_str();
    let has_pod_level = pod.resources.as_ref().is_some_and(|resources| !resources[Section::Requests].is_empty());
    if has_pod_level && metric.container.is_none() && release.has(Gate::PodLevelResources) {
        let first = pod.containers.first().map_or("", |container| container.name.as_str());
        return totals::effective(pod).requests.get(resource).map(|request| request.milli_value()).ok_or(first);
    }
    let counted = pod.apps().chain(pod.inits()).filter(|container| {
        !container.is_plain_init() && metric.container.as_ref().is_none_or(|wanted| *wanted == container.name)
    });
    if let Some(wanted) = metric.container.as_ref().filter(|_| release.is_at_least(35) && counted.clone().count() == 0)
    {
        return Err(wanted);
    }
    counted.map(|counted| counted.container).try_fold(0i64, |sum, container| {
        let request = container.resources.requests.get(resource).ok_or(container.name.as_str())?;
        Ok(sum.saturating_add(request.milli_value()))
    })
}
