use serde::{Deserialize, Serialize};

use crate::{Amounts, Header, ObjectName, Options, Target, Unanswerable};

/// Asks which nodes the autoscaler adds for the input's pods. What is set here overrides the Scenario.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct SpilloverRequest {
    pub options: Options,
    pub what_if: WhatIf,
    /// Machine types and prices that replace or add to the built-in ones.
    pub catalogue: Option<CatalogueFile>,
    pub sweep: Option<SweepRequest>,
}

impl SpilloverRequest {
    /// The reply where the input says nothing about nodes.
    pub fn without_subject() -> Unanswerable {
        Unanswerable::new("the input has no ComputeClass, CapacityQuota, NodePool, Node or Scenario with node groups")
    }
}

/// Departures from the manifests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct WhatIf {
    pub replicas: Vec<ReplicaCount>,
    /// Every HPA and ScaledObject is at its maximum, unless `replicas` names its workload.
    pub at_max_replicas: bool,
    /// Each is a machine family, a machine type, a node pool, a zone, `spot`, a rung's number from 1, or
    /// `class/number`.
    pub out_of_stock: Vec<String>,
    pub limits: Vec<QuotaLimit>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct ReplicaCount {
    /// May be empty where one workload asks for nodes.
    pub target: Target,
    pub replicas: u32,
}

/// Another limit for a CapacityQuota.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct QuotaLimit {
    /// May be empty where the input has one.
    pub quota: String,
    pub resource: String,
    pub limit: String,
}

/// A CSV file with the columns of the built-in catalogue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct CatalogueFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Asks for the outcome at every replica count of one workload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct SweepRequest {
    /// If empty, the workload that asks for the most CPU.
    pub target: Target,
    /// If absent, far enough to show the last change.
    pub to: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SpilloverReport {
    #[serde(flatten)]
    pub header: Header,
    /// The answer in a sentence or two.
    pub summary: String,
    pub classes: Vec<Ladder>,
    pub quotas: Vec<CapacityUse>,
    pub workloads: Vec<PlacedWorkload>,
    /// Admitted pods that need a node. They are the next three counts and the pods on rungs, together.
    pub asked_pods: u32,
    /// On nodes of the input.
    pub pods_on_existing_nodes: u32,
    pub pending_pods: u32,
    /// Their rung or class depends on what the input does not say.
    pub undecided_pods: u32,
    /// The autoscaler's loops. A long run keeps its first and last ones.
    pub steps: Vec<ScaleUpStep>,
    pub loops: u32,
    pub totals: CapacityTotals,
    /// What a cap does not do, and what is in the input but not modelled.
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sweep: Option<Sweep>,
}

/// A ComputeClass, Karpenter's NodePools, or Cluster Autoscaler's node groups.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Ladder {
    pub name: String,
    pub provisioner: Provisioner,
    /// Every priority, in the order written, reached or not.
    pub rungs: Vec<Rung>,
    /// The last resort that `whenUnsatisfiable: ScaleUpAnyway` adds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fallback: Option<Rung>,
}

impl Ladder {
    pub fn title(&self) -> String {
        match self.provisioner {
            Provisioner::ComputeClass => format!("ComputeClass {}", self.name),
            Provisioner::Karpenter => "Karpenter's NodePools".to_owned(),
            Provisioner::NodeGroups => "Cluster Autoscaler's node groups".to_owned(),
        }
    }

    /// The rungs, then the fallback.
    pub fn all_rungs(&self) -> impl Iterator<Item = &Rung> {
        self.rungs.iter().chain(&self.fallback)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Provisioner {
    #[default]
    ComputeClass,
    Karpenter,
    NodeGroups,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Rung {
    /// Such as `n4, Spot`.
    pub name: String,
    /// How `WhatIf::out_of_stock` names it.
    pub key: String,
    /// Its turn, from 1. Rungs of equal score share one.
    pub tier: u32,
    pub new_nodes: u32,
    /// On its new nodes.
    pub pods: u32,
    pub existing_nodes: u32,
    pub machines: Vec<NewMachines>,
    /// podfit chose the size within a family, as GKE's published code would.
    pub is_estimate: bool,
    pub state: RungState,
    /// Why it stopped where it did.
    pub why: String,
    pub provisioned_cores: f64,
    pub usd_per_hour: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum RungState {
    /// No pod came down to it.
    #[default]
    NotReached,
    /// It took pods and could take more.
    Open,
    /// A quota or limit allows no further node.
    Capped,
    /// Its node groups are at their maximum size.
    Full,
    OutOfStock,
    /// The pods that came to it fit none of its nodes.
    Unsuited,
    /// It can never give a node.
    Unusable,
    /// The input does not say what its nodes are.
    Unknown,
}

impl RungState {
    pub fn describe(self) -> &'static str {
        match self {
            Self::NotReached => "not reached",
            Self::Open => "open",
            Self::Capped => "capped",
            Self::Full => "full",
            Self::OutOfStock => "out of stock",
            Self::Unsuited => "unsuited",
            Self::Unusable => "unusable",
            Self::Unknown => "unknown",
        }
    }
}

/// New nodes of one type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NewMachines {
    pub machine_type: String,
    pub spot: bool,
    pub nodes: u32,
    pub pods: u32,
    pub zones: Vec<ZoneCount>,
    /// Of one node.
    pub capacity: Amounts,
    pub allocatable: Amounts,
    /// Of one node.
    pub usd_per_hour: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ZoneCount {
    pub zone: String,
    pub nodes: u32,
}

/// A CapacityQuota, a NodePool's limits or the cluster-wide limits, after the last loop.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CapacityUse {
    pub name: String,
    /// `CapacityQuota`, `NodePool` or `cluster-wide`.
    pub kind: String,
    /// Empty if it covers every node.
    pub selector: String,
    pub enforced: bool,
    /// What it covers and allows, or why it is ignored.
    pub explanation: String,
    pub resources: Vec<CappedResource>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CappedResource {
    pub name: String,
    pub limit: String,
    /// By the input's nodes.
    pub used_before: String,
    pub used: String,
    /// `used` over `limit`, which may pass 1.
    pub fraction: f64,
    /// What is left though no further node fits in it.
    pub stranded: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PlacedWorkload {
    #[serde(flatten)]
    pub object: ObjectName,
    pub class: Option<String>,
    /// Of one pod.
    pub requests: Amounts,
    pub replicas: u32,
    /// Pods that are never made, as when a ResourceQuota is full.
    pub refused: u32,
    pub on_existing_nodes: u32,
    pub on_new_nodes: u32,
    pub pending: u32,
    pub undecided: u32,
    /// The autoscaler's event on a pod that stays Pending.
    pub event: Option<String>,
    /// Why pods are refused, Pending or undecided.
    pub why: Option<String>,
}

/// One loop of the autoscaler.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ScaleUpStep {
    /// From 1.
    pub number: u32,
    pub class: String,
    /// Its place in the class's `rungs`, from 0; one past the end for the fallback.
    pub rung: u32,
    pub machine_type: String,
    /// Before the quotas cut it.
    pub wanted_nodes: u32,
    pub new_nodes: u32,
    pub pods: u32,
    pub pending_after: u32,
    /// The loop in a sentence, with the rungs passed over and the cut.
    pub text: String,
}

/// Of the new nodes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CapacityTotals {
    pub new_nodes: u32,
    pub requested_cores: f64,
    pub provisioned_cores: f64,
    /// Of the nodes that have a price.
    pub usd_per_hour: f64,
    pub unpriced_nodes: u32,
    /// Where the prices come from, with their date.
    pub prices: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Sweep {
    pub target: ObjectName,
    /// The count of the rest of the report.
    pub replicas: u32,
    /// The rungs of the workload's ladder, in the order of each point's counts.
    pub rungs: Vec<SweptRung>,
    /// The least count found at which a pod of it stays Pending.
    pub pending_from: Option<u32>,
    /// The same for a pod that a ResourceQuota refuses.
    pub refused_from: Option<u32>,
    /// By replica count.
    pub points: Vec<SweepPoint>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SweptRung {
    pub name: String,
    /// The least count found at which it holds a pod of the workload on a new node.
    pub fills_from: Option<u32>,
}

/// Where the workload's pods are at one count. They add up to `replicas`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SweepPoint {
    pub replicas: u32,
    pub on_existing_nodes: u32,
    /// By rung.
    pub pods: Vec<u32>,
    pub pending: u32,
    pub undecided: u32,
    pub refused: u32,
    /// Of every workload's new nodes.
    pub usd_per_hour: f64,
}
