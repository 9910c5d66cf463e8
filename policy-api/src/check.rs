use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Amounts, ContainerSizes, Finding, Header, Options, QosClass, Sizes};

/// Asks what Kubernetes will do with everything that is loaded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct CheckRequest {
    pub options: Options,
    /// Past this many workloads, their `qosReason`, `containers`, `defaults` and `pods` are left empty. Those are half
    /// of a large report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detailed_up_to: Option<u32>,
}

impl From<Options> for CheckRequest {
    fn from(options: Options) -> Self {
        Self { options, detailed_up_to: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CheckReport {
    #[serde(flatten)]
    pub header: Header,
    pub input: InputSummary,
    pub workloads: Vec<WorkloadReport>,
    /// The classes among the workloads, and what each means under node pressure.
    pub qos_classes: Vec<QosSummary>,
    /// How many workloads could have their CPU, and their memory, resized in each way.
    pub resize_readiness: ReadinessSummary,
    /// The workloads that have an HPA, a VPA or a ScaledObject. For one that is not in the input, its autoscaler.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub autoscaled: Vec<crate::ObjectName>,
    /// The plugins that were asked too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plugins: Vec<crate::plugin::PluginRun>,
    pub quotas: Vec<QuotaReport>,
    /// Who may patch `pods/resize`, by the input's roles and bindings.
    #[serde(default)]
    pub resize_access: Vec<crate::ResizeAccess>,
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub silenced: Vec<crate::Silenced>,
}

/// What the sources held.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct InputSummary {
    pub sources: u32,
    /// Objects that were read, of any kind. With none, the input is unusable.
    pub objects: u32,
    /// Documents that could not be read; each has a finding.
    pub unreadable: u32,
    /// The sources that hold those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreadable_sources: Vec<String>,
    /// Counts by kind of what has no bearing on the answer.
    pub passed_over: BTreeMap<String, u32>,
}

/// A controller with its pods, or a pod whose controller is not in the input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct WorkloadReport {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub file: String,
    pub line: u32,
    pub replicas: u32,
    /// How many of the replicas exist or will be let in.
    pub admitted_replicas: u32,
    /// Absent where the pod cannot be decoded.
    pub qos_class: Option<QosClass>,
    pub qos_reason: String,
    /// The object and all its pods are accepted.
    pub admitted: bool,
    /// The refusal, in the API server's own words.
    pub messages: Vec<String>,
    /// What one pod counts for, with its init containers and overhead.
    pub requests: Amounts,
    pub limits: Amounts,
    /// Resources of which some container may use any amount, whatever `limits` says.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unlimited: Vec<String>,
    /// Init containers first.
    pub containers: Vec<ContainerSizes>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod_resources: Option<Sizes>,
    #[serde(default, skip_serializing_if = "Amounts::is_empty")]
    pub overhead: Amounts,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub defaults: Vec<DefaultedValue>,
    /// Its pods in the input, which have no row of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pods: Vec<OwnedPod>,
    /// Absent where the pod cannot be decoded.
    pub resize: Option<ResizeReadiness>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResizeReadiness {
    pub cpu: ResourceReadiness,
    pub memory: ResourceReadiness,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResourceReadiness {
    pub readiness: Readiness,
    pub why: String,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Readiness {
    Live,
    Restart,
    Impossible,
}

impl Readiness {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Restart => "restart",
            Self::Impossible => "impossible",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReadinessSummary {
    pub cpu: ReadinessCounts,
    pub memory: ReadinessCounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReadinessCounts {
    pub live: u32,
    pub restart: u32,
    pub impossible: u32,
}

/// A value that the manifest does not hold and the pod will.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DefaultedValue {
    /// Absent for the pod level.
    pub container: Option<String>,
    /// Such as `requests.cpu`.
    pub field: String,
    pub value: String,
    /// Such as `the default of LimitRange limits`.
    pub source: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct OwnedPod {
    pub name: String,
    pub phase: String,
    pub qos_class: QosClass,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct QosSummary {
    pub qos_class: QosClass,
    pub workloads: u32,
    pub under_pressure: String,
}

/// A ResourceQuota's keys that pods are charged to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct QuotaReport {
    pub namespace: String,
    pub name: String,
    pub hard: Amounts,
    /// With everything that is admitted charged.
    pub used: Amounts,
    /// `used` as a whole percentage of `hard`, rounded down.
    pub percent: BTreeMap<String, u32>,
}
