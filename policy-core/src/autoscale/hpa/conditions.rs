//! The reasons that a sync writes into `status.conditions`, and why a metric fails.

use crate::model::MetricKind;

/// A condition that a sync does not reach is absent: on the cluster it keeps its old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Conditions {
    pub(crate) able_to_scale: AbleToScale,
    pub(crate) scaling_active: Option<ScalingActive>,
    pub(crate) scaling_limited: Option<ScalingLimited>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AbleToScale {
    FailedGetScale,
    SucceededGetScale,
    ReadyForNewScale,
    ScaleUpStabilized,
    ScaleDownStabilized,
    SucceededRescale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScalingActive {
    ValidMetricFound,
    ScalingDisabled,
    InvalidSelector,
    AmbiguousSelector,
    FailedGetMetric(MetricKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScalingLimited {
    DesiredWithinRange,
    ScaleUpLimit,
    ScaleDownLimit,
    TooManyReplicas,
    TooFewReplicas,
}

impl Conditions {
    /// Each type with its reason.
    pub(crate) fn reasons(self) -> impl Iterator<Item = (&'static str, String)> {
        let active = self.scaling_active.map(|active| match active {
            ScalingActive::FailedGetMetric(kind) => format!("FailedGet{}Metric", kind.name()),
            other => format!("{other:?}"),
        });
        let reasons = [
            ("AbleToScale", Some(format!("{:?}", self.able_to_scale))),
            ("ScalingActive", active),
            ("ScalingLimited", self.scaling_limited.map(|limited| format!("{limited:?}"))),
        ];
        reasons.into_iter().filter_map(|(kind, reason)| Some((kind, reason?)))
    }
}

/// Why a metric reads `<unknown>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    /// The metrics API failed, or had nothing.
    Unavailable,
    /// The selector matches no pod.
    NoPods,
    /// Every pod is unready, ignored or without a sample.
    NoReadySamples,
    /// A selected pod lacks the request that Utilization divides by.
    MissingRequest,
    /// The sampled pods' requests sum to zero.
    ZeroRequests,
    /// The target's `type` does not go with its figure.
    InvalidTarget,
}
