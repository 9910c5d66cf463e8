//! The node's half of a resize report.

use serde::{Deserialize, Serialize};

use crate::{Amounts, QosClass};

/// The room on one node that the resized pods are on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NodeRoom {
    /// Absent for a node that only the Scenario describes.
    pub name: Option<String>,
    /// How many of the target's pods are on it.
    pub pods: u32,
    pub resources: Vec<ResourceRoom>,
    /// For a Deferred resize, the other pods that hold most of what is short.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub neighbours: Vec<Neighbour>,
    /// For a Deferred resize, those that wait on the node, in the order in which the kubelet retries them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub queue: Vec<QueuedResize>,
    /// With a queue, when the kubelet goes through it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ResourceRoom {
    pub resource: String,
    pub allocatable: String,
    /// Allocated to all other pods.
    pub others: String,
    /// Allocated to the target's pods, and what they ask for together.
    pub before: String,
    pub asked: String,
    /// By how much `others` and `asked` exceed `allocatable`, if they do.
    pub short: Option<String>,
    /// `others` and `asked` as a whole percentage of `allocatable`, rounded down.
    pub percent: u32,
    /// The same for `others` alone, and for `others` and `before`.
    pub percent_others: u32,
    pub percent_before: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Neighbour {
    pub namespace: String,
    pub name: String,
    pub requests: Amounts,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct QueuedResize {
    pub name: String,
    pub is_target: bool,
    /// Whether the pod's total CPU or memory request grows.
    pub increasing: bool,
    pub priority: i32,
    pub qos_class: QosClass,
}

/// The requests that the scheduler counts the pod for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Billing {
    pub before: Amounts,
    /// From when the patch is accepted until it has been applied, which may be never.
    pub meanwhile: Amounts,
    /// What that means for other pods. Empty if nothing.
    pub consequence: String,
    /// Pending pods of the input whose requests fit the node before, and not meanwhile.
    pub crowds_out: Vec<String>,
}

/// One value that the resize changes on the node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CgroupWrite {
    /// Absent for the pod's own cgroup, and for a volume.
    pub container: Option<String>,
    /// Such as `memory.max`.
    pub file: String,
    pub before: String,
    pub after: String,
    /// It is not written to a live cgroup: the container starts anew with it.
    pub at_restart: bool,
    pub note: String,
}

/// What some component must have for the resize to work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Prerequisite {
    pub component: String,
    pub needs: String,
    /// Absent where the input does not say.
    pub met: Option<bool>,
}
