use serde::{Deserialize, Serialize};

use crate::{Amounts, Header, LoadTrace, ObjectName, Options, Outcome};

/// Asks what a VerticalPodAutoscaler would recommend after a history of usage. The sources may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct VpaRequest {
    pub options: Options,
    /// CSV files (`time,container,cpu,memory`) or Prometheus range-query replies, read as one history.
    pub usage: Vec<LoadTrace>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct VpaReport {
    #[serde(flatten)]
    pub header: Header,
    /// The answer in a sentence.
    pub summary: String,
    /// As in a VPA's status, so a container whose policy is `Off` is absent. In the order of `workloads`.
    pub containers: Vec<Recommendation>,
    /// Those of the input that the history covers, the most wasteful first.
    pub workloads: Vec<RankedWorkload>,
    pub unmatched: Vec<UnmatchedSeries>,
    pub warnings: Vec<String>,
}

/// A resource that is not controlled, or has no sample, is absent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Recommendation {
    pub name: String,
    /// Each part is empty where neither the history nor a manifest gives it.
    pub workload: ObjectName,
    pub target: Amounts,
    pub lower_bound: Amounts,
    pub upper_bound: Amounts,
    /// The target before `minAllowed` and `maxAllowed`.
    pub uncapped_target: Amounts,
    /// The lesser of the history's span in days and its CPU samples over 1,440. It narrows the bounds, not the target.
    pub confidence: f64,
    pub steps: Vec<RecommendationStep>,
}

/// The values after one step of the recommender. Memory is rounded up to mebibytes, for reading.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RecommendationStep {
    pub name: String,
    pub detail: String,
    pub lower_bound: Amounts,
    pub target: Amounts,
    pub upper_bound: Amounts,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RankedWorkload {
    #[serde(flatten)]
    pub workload: ObjectName,
    /// The VPA whose policy applies.
    pub vpa: Option<String>,
    pub replicas: u32,
    /// What its pods request beyond the recommendation, all together. Negative where they request too little.
    pub waste: Amounts,
    /// A strategic merge patch, in JSON, that gives its template the recommended sizes. Absent if it has them.
    pub patch: Option<String>,
    /// A POSIX shell line that applies the patch, where kubectl can.
    pub command: Option<String>,
    /// Of resizing its pods in place to those sizes, for the pod that fares worst. Absent if it has none.
    pub resize: Option<ResizeVerdict>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResizeVerdict {
    pub outcome: Outcome,
    pub summary: String,
    /// Why it does not land, in Kubernetes' own words.
    pub messages: Vec<String>,
}

/// Series that no recommendation draws on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UnmatchedSeries {
    /// Their labels, such as `pod=web-1, container=app`.
    pub series: String,
    pub why: String,
}
