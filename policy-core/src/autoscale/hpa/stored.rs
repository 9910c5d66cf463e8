//! What the controller makes of the objects that a cluster stores.

use super::{Phase, PodGroup, Readiness, Sample};
use crate::model::{CrossVersionRef, MetricSpec, Object, PodMetrics, PodSpec, Timestamp, Workload};

/// Why the controller cannot read a target's scale even if it exists, as a sentence.
pub(crate) fn why_no_scale(target: &CrossVersionRef) -> Option<String> {
    match target.workload_kind()? {
        kind if !kind.is_scalable() => Some(format!("A {kind} has no scale subresource.")),
        kind if !target.is_in_group_of(kind) => {
            Some(format!("A {kind} is in {}, not {:?}.", kind.api_version(), target.api_version))
        }
        _ => None,
    }
}

/// As `getReadyPodsCount` counts it.
pub(crate) fn is_running_and_ready(pod: &Workload) -> bool {
    let Some(status) = &pod.pod.status else { return false };
    status.phase == "Running" && status.ready.is_some_and(|ready| ready.status == Some(true))
}

impl PodGroup {
    pub(crate) fn stored(pod: &Object<Workload>, request: Option<i64>, sample: Option<Sample>) -> Self {
        let status = pod.pod.status.as_deref();
        let phase = match status.map(|status| status.phase.as_str()) {
            _ if pod.head.meta.is_terminating => Phase::Ending,
            Some("Failed") => Phase::Ending,
            Some("Pending") => Phase::Pending,
            _ => Phase::Running,
        };
        let readiness = status.and_then(|status| status.ready).map(|ready| Readiness {
            is_ready: ready.status != Some(false),
            since: ready.since.map_or(i64::MIN, Timestamp::seconds),
        });
        let start_time = status.and_then(|status| status.start_time).map(Timestamp::seconds);
        Self { count: 1, phase, start_time, readiness, request, sample }
    }
}

impl Sample {
    /// `getPodMetrics` and `getContainerMetrics`.
    pub(crate) fn of(usage: &PodMetrics, pod: Option<&PodSpec>, metric: &MetricSpec, now: i64) -> Option<Self> {
        let is_alone = |name: &str| {
            pod.is_some_and(|pod| pod.all_containers().all(|other| other.is_plain_init() || other.name == name))
        };
        let counted = usage.containers.iter().filter(|container| {
            metric
                .container
                .as_ref()
                .is_none_or(|name| *name == container.name || (container.name.is_empty() && is_alone(name)))
        });
        let values = counted.map(|container| container.usage(&metric.name).map(|used| used.milli_value()));
        let value = values.reduce(|sum, value| Some(sum?.saturating_add(value?)))??;
        Some(Self { value, timestamp: usage.timestamp.map_or(now, Timestamp::seconds), window: usage.window })
    }
}
