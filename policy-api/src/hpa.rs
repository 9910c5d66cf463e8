use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Amounts, Explained, Header, ObjectName, Options};

/// Asks what one sync does for each HorizontalPodAutoscaler and ScaledObject.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct HpaRequest {
    pub options: Options,
    /// Only the autoscalers of this name.
    pub name: Option<String>,
    /// Values by metric, in place of the input's: `cpu` to `400m` or `80%` for each pod, `app/cpu` for one container, and
    /// any other metric or KEDA trigger by its name.
    pub usage: Amounts,
    /// The target's count before the sync.
    pub replicas: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct HpaReport {
    #[serde(flatten)]
    pub header: Header,
    pub autoscalers: Vec<AutoscalerSync>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AutoscalerSync {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub target: ObjectName,
    /// The answer, in a sentence or two.
    pub summary: String,
    pub current_replicas: i32,
    /// The count after the sync.
    pub desired_replicas: i32,
    /// What the metrics ask for, before windows and limits.
    pub proposed_replicas: Option<i32>,
    /// Each type's reason. A condition that the sync does not reach is absent.
    pub conditions: BTreeMap<String, String>,
    /// In the spec's order. Empty if the sync read none.
    pub current_metrics: Vec<MetricReading>,
    pub steps: Vec<SyncStep>,
    /// Why the object would be refused.
    pub refusals: Vec<Explained>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MetricReading {
    /// `Resource`, `ContainerResource`, `Pods`, `Object` or `External`.
    #[serde(rename = "type")]
    pub metric_type: String,
    pub name: String,
    pub container: Option<String>,
    /// As `kubectl get hpa` shows them, such as `80%`. `reads` is `<unknown>` if the metric fails.
    pub target: String,
    pub reads: String,
    /// What goes into `status.currentMetrics`. Absent if the metric fails.
    pub current: Option<MetricFigures>,
    pub failure: Option<String>,
    pub proposed_replicas: Option<i32>,
    /// The lowest reading that adds a replica once the windows have passed, with the other metrics as they are.
    pub scales_up_at: Option<String>,
    /// The highest that removes one.
    pub scales_down_at: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MetricFigures {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub average_value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub average_utilization: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SyncStep {
    pub name: String,
    pub detail: String,
}
