use serde::{Deserialize, Serialize};

use crate::{
    Amounts, Billing, CgroupWrite, ContainerRole, Header, NodeRoom, ObjectName, Options, Prerequisite, QosClass,
    QuotaReport, RuntimeReport, Sizes,
};

/// Asks what a patch to `pods/resize` will do to a pod, or to each pod of a workload.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct ResizeRequest {
    pub options: Options,
    pub target: Target,
    pub change: Change,
}

/// Picks a workload or pod. What is absent may be anything, so long as one object fits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Target {
    /// A kind, or any of kubectl's names for it.
    pub kind: Option<String>,
    pub namespace: Option<String>,
    pub name: Option<String>,
}

impl Target {
    /// Reads `kind/name`, or a bare name.
    pub fn parse(text: &str) -> Self {
        let (kind, name) = text.split_once('/').map_or((None, text), |(kind, name)| (Some(kind), name));
        Self { kind: kind.map(str::to_owned), namespace: None, name: Some(name.to_owned()) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Change {
    /// New values; those not named stay.
    Sizes(Vec<SizeChange>),
    Patch(Patch),
    /// The last of the Scenario's `resizes` that is for the target.
    Scenario,
}

impl Change {
    /// For a request that leaves the change to a Scenario that has none.
    pub fn unsaid() -> crate::Unanswerable {
        crate::Unanswerable::new(
            "say what to change, with --requests, --limits, --patch or --patch-file, or in a Scenario's resizes",
        )
    }
}

impl Default for Change {
    fn default() -> Self {
        Self::Sizes(Vec::new())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct SizeChange {
    /// May be absent where the pod has one app container.
    pub container: Option<String>,
    /// Changes `spec.resources` instead of a container.
    pub pod_level: bool,
    pub requests: Amounts,
    pub limits: Amounts,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Patch {
    #[serde(rename = "type", default)]
    pub patch_type: PatchType,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum PatchType {
    #[default]
    Strategic,
    Merge,
    Json,
}

/// For a workload, all but `pods`, `quotas` and `commands` describe the pod that fares worst.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ResizeReport {
    #[serde(flatten)]
    pub header: Header,
    pub target: ObjectName,
    pub outcome: Outcome,
    /// The answer in a sentence.
    pub summary: String,
    /// Why it does not land, in Kubernetes' own words.
    pub messages: Vec<String>,
    pub stages: Vec<Stage>,
    /// The containers that restart.
    pub restarts: Vec<String>,
    pub qos_class_before: QosClass,
    /// Afterwards. A resize never changes it.
    pub qos_class: QosClass,
    /// The class that the sizes asked for would have.
    pub qos_class_asked: QosClass,
    /// Afterwards, init containers first. After a rejection they are as before.
    pub containers: Vec<ResizedContainer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod_resources: Option<ResizedPodLevel>,
    /// Surprises in a patch that is accepted all the same.
    pub warnings: Vec<String>,
    pub pods: Vec<PodOutcome>,
    /// The quotas that cover the pods, after the resize.
    pub quotas: Vec<QuotaReport>,
    /// POSIX shell lines that make the change.
    pub commands: Vec<String>,
    /// Where it does not land live: the nearest resize that lands, and the nearest that lands live. Empty if there is none.
    pub ways_out: Vec<WayOut>,
    /// Says so where there is none.
    pub no_way_out: Option<String>,
    /// Why the pod could not be resized back, if it could not.
    pub irreversible: Option<String>,
    /// The nodes of the pods, where the input says how large they are; that of the pod that fares worst first.
    pub nodes: Vec<NodeRoom>,
    /// Absent if the API server refuses.
    pub billing: Option<Billing>,
    /// In the kubelet's order. For a resize that is Deferred or blocked, what it writes once it can.
    pub cgroup_writes: Vec<CgroupWrite>,
    pub prerequisites: Vec<Prerequisite>,
}

/// A resize that has been tried on the same pods, and lands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct WayOut {
    pub summary: String,
    /// To ask for it with [`Change::Sizes`].
    pub changes: Vec<SizeChange>,
    /// The pods that it is for, where the target's run at different sizes. Empty if it is for all.
    pub pods: Vec<String>,
    pub outcome: Outcome,
    pub restarts: Vec<String>,
    /// What keeps it from being nearer, such as `ResourceQuota compute`.
    pub bound_by: Vec<String>,
    pub command: String,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    NoChange,
    InPlace,
    Restart,
    /// The kubelet accepts it and then fails to apply it.
    Blocked,
    /// The kubelet will try again when the node has room.
    Deferred,
    /// The kubelet will not try again.
    Infeasible,
    /// The API server says no.
    Rejected,
}

impl Outcome {
    pub fn lands(self) -> bool {
        self <= Self::Restart
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::NoChange => "no-change",
            Self::InPlace => "in-place",
            Self::Restart => "restart",
            Self::Blocked => "blocked",
            Self::Deferred => "deferred",
            Self::Infeasible => "infeasible",
            Self::Rejected => "rejected",
        }
    }
}

/// One step on the way from patch to running container.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stage {
    pub name: String,
    pub verdict: Verdict,
    pub detail: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Explained>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    /// The input does not say, and it is taken to pass.
    Assumed,
    Failed,
    /// An earlier stage failed, or left nothing to do.
    NotReached,
}

/// Kubernetes' message, what it means, and what would be accepted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Explained {
    pub message: String,
    pub why: String,
    pub fix: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ResizedContainer {
    pub name: String,
    pub role: ContainerRole,
    pub requests: Amounts,
    pub limits: Amounts,
    pub before: Sizes,
    /// What the patch asks for, defaults included, whether or not it is accepted.
    pub asked: Sizes,
    /// The requests that the kubelet has set aside, and what the runtime has applied, once things have settled.
    pub allocated: Amounts,
    pub actual: Sizes,
    pub restarts: bool,
    /// What happens to it and why. Empty if nothing does.
    pub reason: String,
    /// Afterwards. Absent where it depends on a node capacity that is not in the input.
    pub oom_score_adj: Option<i64>,
    /// Whether its process can use the change. Absent if it is not affected.
    pub runtime: Option<RuntimeReport>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResizedPodLevel {
    pub requests: Amounts,
    pub limits: Amounts,
    pub before: Sizes,
    pub asked: Sizes,
}

/// The result for one pod, or for a run of replicas that are not in the input and fare alike.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PodOutcome {
    pub name: String,
    pub count: u32,
    pub node: Option<String>,
    pub outcome: Outcome,
    pub summary: String,
    pub messages: Vec<String>,
    pub restarts: Vec<String>,
}
