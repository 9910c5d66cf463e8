use serde::{Deserialize, Serialize};

use crate::{Header, ObjectName, Options, Target};

/// Asks what a workload's autoscalers will do over time. What is set here overrides the Scenario.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct SimulateRequest {
    pub options: Options,
    /// A workload or one of its autoscalers. May be empty where the input has one autoscaled workload.
    pub target: Target,
    /// Such as `36h`. If absent, the length of the trace, or else seven days.
    pub duration: Option<String>,
    /// From a pod's creation until it is ready; 30 s if absent.
    pub pod_startup: Option<String>,
    /// The age of the metrics that the autoscalers read; 15 s if absent.
    pub metrics_delay: Option<String>,
    /// Of the load's noise.
    pub seed: Option<u32>,
    pub load: Option<Load>,
    /// The most points that a series may have. If absent, it has one for every HPA sync.
    pub points: Option<u32>,
    /// Leaves out the runs of each autoscaler alone, and the remedies.
    pub first_run_only: bool,
}

/// The total demand on all of the workload's pods.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Load {
    Shape(LoadShape),
    Trace(LoadTrace),
}

/// CPU demand as a formula. What is absent is chosen to suit the workload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct LoadShape {
    pub shape: Shape,
    /// A quantity: the demand at the start, and the trough of a cycle.
    pub base: Option<String>,
    /// A quantity: where a step or ramp ends, and the top of a spike or cycle.
    pub peak: Option<String>,
    /// A duration: when a step, ramp or spike begins, and the time of day of a cycle's peak.
    pub at: Option<String>,
    /// A duration: how long a ramp or spike takes.
    pub length: Option<String>,
    /// A duration: a spike comes again after this long.
    pub every: Option<String>,
    /// The most that demand strays from the shape, as a fraction of it.
    pub noise: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    #[default]
    Steady,
    Step,
    Ramp,
    Spike,
    Daily,
    /// A daily cycle with two quiet days in seven.
    Weekly,
}

impl Shape {
    pub const ALL: [Self; 6] = [Self::Steady, Self::Step, Self::Ramp, Self::Spike, Self::Daily, Self::Weekly];

    pub fn name(self) -> &'static str {
        match self {
            Self::Steady => "steady",
            Self::Step => "step",
            Self::Ramp => "ramp",
            Self::Spike => "spike",
            Self::Daily => "daily",
            Self::Weekly => "weekly",
        }
    }
}

/// A CSV file (`time,cpu[,memory]`) or a Prometheus range-query reply. Each row holds until the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct LoadTrace {
    /// What messages call it.
    pub name: String,
    pub text: String,
    /// In place of `text`, for a file that is not UTF-8.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bytes: Vec<u8>,
}

impl LoadTrace {
    pub fn from_file(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        let (text, bytes) = String::from_utf8(bytes)
            .map_or_else(|error| (String::new(), error.into_bytes()), |text| (text, Vec::new()));
        Self { name: name.into(), text, bytes }
    }
}

/// Begins a simulation that [`AdvanceSimulation`] carries on, and drops any earlier one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct StartSimulation(pub SimulateRequest);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct AdvanceSimulation {
    /// How many HPA syncs to simulate, at most.
    pub steps: u32,
}

impl Default for AdvanceSimulation {
    fn default() -> Self {
        Self { steps: 50_000 }
    }
}

/// Does what is left, and gives the report that [`SimulateRequest`] would.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FinishSimulation {}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SimulationProgress {
    /// From 0 to 1. It never falls.
    pub fraction: f64,
    pub done: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SimulateReport {
    #[serde(flatten)]
    pub header: Header,
    pub target: ObjectName,
    /// The answer in a sentence or two.
    pub summary: String,
    pub duration_seconds: u32,
    /// The load in words.
    pub load: String,
    /// The manifests as given; then `HPA alone` and `VPA alone`, where the workload has both.
    pub runs: Vec<SimulatedRun>,
    /// Best first. Empty where the first run shows no problem.
    pub remedies: Vec<Remedy>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SimulatedRun {
    pub name: String,
    pub series: Series,
    /// In order of time. Like events that follow closely are one entry, and the number of entries is capped.
    pub events: Vec<SimulatedEvent>,
    pub summary: RunSummary,
}

/// Columns as long as `time`. CPU is in millicores and memory in bytes.
///
/// Thinning turns each stretch of time into two points: every column's lowest and highest value there, in the order in
/// which they came.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Series {
    /// Seconds from the start.
    pub time: Vec<u32>,
    /// On all pods together.
    pub cpu_demand: Vec<i64>,
    /// The CPU limits of the ready pods together. A pod without a limit counts with its request, and can use more.
    pub cpu_capacity: Vec<i64>,
    /// `spec.replicas` after the sync.
    pub replicas: Vec<i64>,
    pub ready_pods: Vec<i64>,
    /// The mean over pods.
    pub cpu_request: Vec<i64>,
    /// The mean over ready pods.
    pub cpu_usage: Vec<i64>,
    pub memory_request: Vec<i64>,
    pub memory_usage: Vec<i64>,
    /// The resource that `utilization` is of: `cpu`, unless the HPA watches memory and not CPU.
    pub utilization_of: String,
    /// Usage as a percentage of the request. Null while no pod is ready, or where there is no request.
    pub utilization: Vec<Option<f64>>,
    /// The HPA's target for it, and the band within which the HPA rests. An AverageValue target is given as a
    /// percentage of the request at the time. Null where there is no such target.
    pub target: Vec<Option<f64>>,
    pub target_low: Vec<Option<f64>>,
    pub target_high: Vec<Option<f64>>,
    /// The HPA's Pods, Object and External metrics.
    pub metrics: Vec<MetricSeries>,
    /// Present where the input has nodes for the workload, or a ladder that adds them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capacity: Option<CapacitySeries>,
}

/// More columns of a [`Series`]. A node counts from when the autoscaler asks for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CapacitySeries {
    /// All of the cluster's.
    pub nodes: Vec<i64>,
    /// The same by rung of the workload's ladder, in order; then any other nodes.
    pub rungs: Vec<RungSeries>,
    /// The workload's pods that have no node, whether or not one is coming.
    pub pending_pods: Vec<i64>,
    /// Replicas that admission or a ResourceQuota keeps from being made.
    pub refused_pods: Vec<i64>,
    /// Of the nodes that have a price.
    pub usd_per_hour: Vec<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RungSeries {
    /// Such as `rung 1 (n4)`.
    pub name: String,
    pub nodes: Vec<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MetricSeries {
    pub name: String,
    /// The total, not the share of a pod. Null where the metric has no value.
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SimulatedEvent {
    /// Seconds from the start.
    pub time: u32,
    /// When the last of them came.
    pub until: u32,
    /// How many events it stands for.
    pub count: u32,
    pub kind: EventKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    ScaleUp,
    ScaleDown,
    /// Pods got a new size in place.
    Resize,
    /// A resize was refused, or waits on the node.
    ResizeStuck,
    /// A resize restarted containers.
    Restart,
    Eviction,
    OomKill,
    /// Admission or a quota refused new pods, or no node can hold them.
    PodsRefused,
    MetricsOutage,
    /// Pods found no room, and the node autoscaler asked for nodes. It lasts until they are ready.
    NodesAdded,
    /// A CapacityQuota or another limit stopped a rung from growing.
    CapReached,
    /// Like `NodesAdded`, on a later rung because an earlier one can grow no more.
    Spillover,
    /// Pods had no node, and none was coming.
    PodsPending,
    NodesRemoved,
}

impl EventKind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::ScaleUp => "scale up",
            Self::ScaleDown => "scale down",
            Self::Resize => "resize",
            Self::ResizeStuck => "resize stuck",
            Self::Restart => "restart",
            Self::Eviction => "eviction",
            Self::OomKill => "OOM kill",
            Self::PodsRefused => "pods refused",
            Self::MetricsOutage => "metrics outage",
            Self::NodesAdded => "nodes added",
            Self::CapReached => "cap reached",
            Self::Spillover => "spillover",
            Self::PodsPending => "pods Pending",
            Self::NodesRemoved => "nodes removed",
        }
    }

    /// It is an autoscaler at work, and no sign of trouble.
    pub fn is_routine(self) -> bool {
        use EventKind::*;
        matches!(self, ScaleUp | ScaleDown | Resize | NodesAdded | Spillover | NodesRemoved)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    /// What happened and when.
    pub sentence: String,
    /// Gravest first. Empty for a healthy run.
    pub problems: Vec<Problem>,
    pub replica_hours: f64,
    pub requested_core_hours: f64,
    /// Demand that was throttled, or that found no ready pod.
    pub unserved_core_hours: f64,
    /// The same, as a percentage of all demand.
    pub unserved_percent: f64,
    /// Of containers, by a resize or an OOM kill.
    pub restarts: u64,
    pub oom_kills: u64,
    pub evictions: u64,
    /// Of pods, in place.
    pub resizes: u64,
    pub scale_events: u64,
    /// Those that a changed request caused, and the load would not have.
    pub scale_events_from_requests: u64,
    /// Scale events that went the other way from the one before.
    pub reversals: u64,
    pub fewest_replicas: u32,
    pub most_replicas: u32,
    pub final_replicas: u32,
    /// Present where the series have `capacity`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capacity: Option<CapacitySummary>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CapacitySummary {
    /// Each limit that the run met, in the order in which they first bound.
    pub bounds: Vec<Bound>,
    pub fewest_nodes: u32,
    pub most_nodes: u32,
    pub final_nodes: u32,
    pub node_hours: f64,
    /// Those of them that have no price, and that `usd` leaves out.
    pub unpriced_node_hours: f64,
    /// For the whole run.
    pub usd: f64,
    pub most_pending_pods: u32,
    pub pending_pod_hours: f64,
    /// The workload's pods that were evicted so that their node could go. `evictions` counts only the VPA's.
    pub drained_pods: u64,
}

/// Something that held the workload or its nodes back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Bound {
    pub kind: BoundKind,
    /// When it first did, in seconds from the start.
    pub time: u32,
    /// Such as `quota n4-quota (cpu: 8)`.
    pub name: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum BoundKind {
    MaxReplicas,
    /// A ResourceQuota, or another step of admission, refused pods.
    Admission,
    /// A CapacityQuota, a cluster-wide limit, a group's maximum or a stock-out stopped a rung.
    Cap,
    /// No node had room for a pod, and none could be added.
    Nodes,
    /// A resize was Deferred.
    NodeRoom,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Problem {
    pub kind: ProblemKind,
    /// When it first shows, in seconds from the start.
    pub time: u32,
    pub message: String,
}

/// Gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    /// The HPA and the VPA push each other one way, with no change in demand.
    Ratchet,
    /// A resize stays stuck, and nothing evicts the pod.
    Starvation,
    OomKills,
    /// No node has room, and no rung gives one.
    PodsPending,
    /// Admission, a quota or the node's size keeps pods from running.
    PodsRefused,
    /// A larger request hid a rise in load from the HPA.
    MaskedScaleOut,
    Flapping,
    /// The HPA cannot read its metric, or cannot reach its target.
    HpaNeverMoves,
    /// The HPA wants more than `maxReplicas`.
    Saturated,
    UnservedDemand,
}

/// A change to the manifests, simulated on the same load.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Remedy {
    pub title: String,
    /// The object to patch.
    pub object: ObjectName,
    /// A merge patch, in YAML.
    pub patch: String,
    /// Its run shows no problem.
    pub cures: bool,
    pub summary: RunSummary,
}
