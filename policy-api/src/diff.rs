use serde::{Deserialize, Serialize};

use crate::{Finding, Header, Options, Outcome, QosClass};

/// Asks what applying `new` does to a cluster that runs `old`. Each list names loaded sources, in order; a source may be
/// in several.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct DiffRequest {
    pub options: Options,
    /// What both sides overlay, such as a cluster dump.
    pub context: Vec<String>,
    pub old: Vec<String>,
    pub new: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DiffReport {
    #[serde(flatten)]
    pub header: Header,
    /// The answer in a line.
    pub summary: String,
    /// Why the comparison may be incomplete.
    pub warnings: Vec<String>,
    /// The plugins that were asked too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plugins: Vec<crate::plugin::PluginRun>,
    /// In the new side's order, then those that are removed.
    pub changes: Vec<WorkloadChange>,
    /// Those of the namespaces in which a workload or quota changes.
    pub quotas: Vec<QuotaChange>,
    /// Those that the new side has and the old had not.
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub silenced: Vec<crate::Silenced>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
    Unchanged,
}

impl ChangeKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::Unchanged => "unchanged",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct WorkloadChange {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    /// On the new side, unless it is removed.
    pub file: String,
    pub line: u32,
    pub change: ChangeKind,
    /// The side that lacks it has a document that cannot be read, which may be this workload.
    pub uncertain: bool,
    pub replicas_before: Option<u32>,
    pub replicas: Option<u32>,
    pub qos_class_before: Option<QosClass>,
    pub qos_class: Option<QosClass>,
    pub containers_added: Vec<String>,
    pub containers_removed: Vec<String>,
    /// Requests, limits and resize policies, defaults included.
    pub values: Vec<ValueChange>,
    /// Whatever else changes in its `spec`.
    pub other: Vec<FieldChange>,
    pub apply: ApplyReport,
    /// Present if its pods roll.
    pub rollout: Option<RolloutReport>,
    /// Present if running pods would have to change size.
    pub in_place: Option<InPlaceReport>,
    /// The object and all its new pods are accepted. Absent if it is removed.
    pub admitted: Option<bool>,
    pub admitted_replicas: u32,
    /// It is a full quota that refuses. Nothing else lets some new pods in and not others.
    #[serde(default)]
    pub over_quota: bool,
    /// The refusal, in the API server's own words.
    pub messages: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ValueChange {
    /// Absent for the pod level.
    pub container: Option<String>,
    /// Such as `requests.cpu` or `resizePolicy.memory`.
    pub field: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// Where the later of its values comes from, if that is a default.
    pub source: Option<String>,
}

/// Values are given for images and for settings outside the template. The rest may hold secrets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FieldChange {
    /// Such as `spec.template.spec.containers[app].image`.
    pub path: String,
    pub in_template: bool,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ApplyReport {
    pub effect: ApplyEffect,
    pub summary: String,
}

/// What applying a workload does to its pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ApplyEffect {
    Creates,
    Deletes,
    Rolls,
    /// Every old pod goes before a new one starts.
    Recreates,
    /// A bare pod's containers restart with their new image.
    Restarts,
    Scales,
    /// Running pods stay as they are, and only later ones differ.
    NewPodsOnly,
    /// Nothing rolls until it is resumed.
    Paused,
    NextRun,
    NoPodChange,
    /// The API server refuses the object.
    Refused,
}

impl ApplyEffect {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Creates => "creates it",
            Self::Deletes => "deletes it",
            Self::Rolls => "rolls the pods",
            Self::Recreates => "recreates the pods",
            Self::Restarts => "restarts containers",
            Self::Scales => "scales",
            Self::NewPodsOnly => "reaches new pods only",
            Self::Paused => "waits, paused",
            Self::NextRun => "from the next run",
            Self::NoPodChange => "changes no pod",
            Self::Refused => "is refused",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RolloutReport {
    pub pace: Pace,
    /// What holds it up. Empty at full pace.
    pub reason: String,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Pace {
    #[default]
    Full,
    Slowed,
    /// Whether it stalls depends on which workload of the change gets the room first.
    MayStall,
    Stalls,
}

impl Pace {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Full => "goes at full pace",
            Self::Slowed => "is slowed",
            Self::MayStall => "may stall",
            Self::Stalls => "stalls",
        }
    }
}

/// The same change of size, made through `pods/resize`. It describes the pod that fares worst.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct InPlaceReport {
    pub outcome: Outcome,
    pub summary: String,
    pub messages: Vec<String>,
    pub restarts: Vec<String>,
    /// The containers that it puts at risk of an OOM kill. The summary says why.
    #[serde(default)]
    pub oom_risks: Vec<String>,
    /// The containers that it does not restart, and whose process follows it only after a restart.
    #[serde(default)]
    pub needs_restart: Vec<String>,
    /// The template changes in nothing but size.
    pub is_whole_change: bool,
    /// The POSIX shell line that makes it, if it lands.
    pub command: Option<String>,
}

impl InPlaceReport {
    /// Whether the summary has more to say than that it lands.
    pub fn has_trouble(&self) -> bool {
        !self.outcome.lands() || !self.oom_risks.is_empty() || !self.needs_restart.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct QuotaChange {
    pub namespace: String,
    pub name: String,
    /// Of the quota itself.
    pub change: ChangeKind,
    pub resources: Vec<Headroom>,
}

/// What is left of one key of a quota. A negative amount is a shortfall, and an absent one is not limited.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Headroom {
    pub resource: String,
    pub hard_before: Option<String>,
    pub hard: Option<String>,
    pub before: Option<String>,
    /// At rest, with every pod that is asked for.
    pub after: Option<String>,
    /// With all rollouts of the namespace at their largest at once.
    pub peak: Option<String>,
    /// The worst that this key does to a rollout.
    pub pace: Pace,
}
