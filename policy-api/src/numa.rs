use serde::{Deserialize, Serialize};

use crate::{ContainerRole, Explained, Header, ObjectName, Options, QosClass, Target};

/// Asks what a node's Topology, CPU and Memory Managers do with a pod, or with one pod of a workload.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct NumaRequest {
    pub options: Options,
    pub target: Target,
    /// A node of the input. If absent, the pod's own, or else the first that its `nodeSelector` allows.
    pub node: Option<String>,
    pub overrides: NodeOverrides,
}

/// What is set here overrides the KubeletConfiguration and the Scenario. Values are spelt as they are there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct NodeOverrides {
    pub scope: Option<String>,
    pub topology_policy: Option<String>,
    pub cpu_policy: Option<String>,
    /// The options of the static CPU policy that are on.
    pub cpu_policy_options: Option<Vec<String>>,
    pub memory_policy: Option<String>,
    /// A CPU list, such as `0-1,16-17`.
    pub reserved_cpus: Option<String>,
    pub numa_nodes: Option<u32>,
    pub cpus_per_numa_node: Option<u32>,
    pub threads_per_core: Option<u32>,
    pub memory_per_numa_node: Option<String>,
}

/// Sets of CPUs are Linux CPU lists, such as `2-3,18-19`. A pod that is not admitted holds none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NumaReport {
    #[serde(flatten)]
    pub header: Header,
    pub target: ObjectName,
    pub node: Option<String>,
    pub admitted: bool,
    /// The answer in a sentence.
    pub summary: String,
    /// The `status.reason` of a pod that the kubelet rejects.
    pub reason: Option<String>,
    /// Why it is not admitted, in Kubernetes' own words.
    pub messages: Vec<String>,
    pub causes: Vec<Explained>,
    pub qos_class: QosClass,
    pub managers: Managers,
    /// Without a KubeletConfiguration the whole answer is a what-if. This is the one of `assumptions` that says so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assumed_policies: Option<String>,
    /// Init containers first. If the pod is not admitted, what each would have had.
    pub containers: Vec<PlacedContainer>,
    /// The pod's whole budget, where the kubelet sets that aside.
    pub pod_pool: Option<Pool>,
    /// What exclusive slices leave of `pod_pool`.
    pub shared_pool: Option<Pool>,
    /// Where everything runs that has no CPUs of its own or of its pod.
    pub node_shared_cpus: String,
    /// Of the pod's cgroup.
    pub cfs_quota: CfsQuota,
    /// The Topology Manager's working, a sentence for each decision.
    pub alignment: Vec<String>,
    pub numa_nodes: Vec<NumaNode>,
    pub warnings: Vec<String>,
}

/// The kubelet's settings that the answer is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Managers {
    pub topology_policy: String,
    pub scope: String,
    pub cpu_policy: String,
    pub cpu_policy_options: Vec<String>,
    pub memory_policy: String,
    /// The feature gate `PodLevelResourceManagers`.
    pub pod_level: bool,
}

impl Managers {
    pub fn describe(&self) -> String {
        let Self { topology_policy, scope, cpu_policy, memory_policy, .. } = self;
        let options = self.cpu_policy_options.join(", ");
        let options = if options.is_empty() { options } else { format!(" ({options})") };
        let gate = if self.pod_level { "on" } else { "off" };
        format!(
            "Topology policy {topology_policy} at {scope} scope, CPU policy {cpu_policy}{options}, memory policy \
             {memory_policy}, PodLevelResourceManagers {gate}."
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PlacedContainer {
    pub name: String,
    pub role: ContainerRole,
    pub cpu: CpuShare,
    pub memory: MemoryShare,
    pub cfs_quota: CfsQuota,
    /// Why it does or does not get exclusive CPUs and memory.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Assignment {
    Exclusive,
    PodShared,
    NodeShared,
}

impl Assignment {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Exclusive => "exclusive",
            Self::PodShared => "pod shared",
            Self::NodeShared => "node shared",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct CpuShare {
    pub assignment: Assignment,
    /// Its `cpuset.cpus`.
    pub cpus: String,
    pub count: u64,
    pub numa_nodes: Vec<u32>,
}

impl CpuShare {
    /// `exclusive: 2,18`.
    pub fn describe(&self) -> String {
        let assignment = self.assignment.describe();
        if self.cpus.is_empty() { assignment.to_owned() } else { format!("{assignment}: {}", self.cpus) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct MemoryShare {
    pub assignment: Assignment,
    /// Absent unless the Memory Manager sets it aside.
    pub size: Option<String>,
    /// Its `cpuset.mems`.
    pub numa_nodes: Vec<u32>,
}

impl MemoryShare {
    /// `exclusive: 2Gi on NUMA 0`.
    pub fn describe(&self) -> String {
        let assignment = self.assignment.describe();
        let sized = |size| format!("{assignment}: {size} on NUMA {}", joined(&self.numa_nodes));
        self.size.as_ref().map_or(assignment.to_owned(), sized)
    }
}

fn joined(ids: &[u32]) -> String {
    ids.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CfsQuota {
    /// The CPU limit that it is throttled at. Absent if it is not throttled.
    pub limit: Option<String>,
    /// As a phrase, such as `the pod's limit`.
    pub reason: String,
}

impl CfsQuota {
    pub fn describe(&self) -> String {
        format!("{} ({})", self.limit.as_deref().unwrap_or("none"), self.reason)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Pool {
    pub cpus: String,
    pub cpu_count: u64,
    /// Absent if only CPUs are pooled.
    pub memory: Option<String>,
    pub numa_nodes: Vec<u32>,
    /// Those that run in it.
    pub containers: Vec<String>,
}

impl Pool {
    /// `CPUs 2,18 and 2Gi on NUMA 0`.
    pub fn describe(&self) -> String {
        let cpus =
            (self.cpu_count > 0).then(|| format!("CPU{} {}", if self.cpu_count == 1 { "" } else { "s" }, self.cpus));
        let parts: Vec<_> = cpus.into_iter().chain(self.memory.clone().filter(|memory| memory != "0")).collect();
        if parts.is_empty() {
            return "empty".to_owned();
        }
        format!("{} on NUMA {}", parts.join(" and "), joined(&self.numa_nodes))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NumaNode {
    pub id: u32,
    pub memory: String,
    /// What the Memory Manager has left to pin. Absent unless its policy is `Static`.
    pub free_memory: Option<String>,
    pub cores: Vec<Core>,
}

impl NumaNode {
    /// `NUMA 0: 64Gi, 60Gi left to pin`.
    pub fn describe(&self) -> String {
        let free = self.free_memory.as_ref().map(|free| format!(", {free} left to pin")).unwrap_or_default();
        format!("NUMA {}: {}{free}", self.id, self.memory)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Core {
    pub socket: u32,
    pub cpus: Vec<Cpu>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cpu {
    pub id: u32,
    /// Once the pod's app containers run.
    pub owner: CpuOwner,
}

/// In JSON, `{"kind": "container", "name": "app"}`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", content = "name", rename_all = "kebab-case")]
pub enum CpuOwner {
    Container(String),
    PodShared,
    /// In the pod's pool, where no container runs.
    PodIdle,
    /// As `namespace/name`.
    OtherPod(String),
    /// By pods that are not in the input.
    Taken,
    Reserved,
    NodeShared,
}

impl NumaReport {
    /// A character for a CPU in a grid: `A` for the pod's first container, and so on.
    pub fn mark(&self, owner: &CpuOwner) -> char {
        match owner {
            CpuOwner::Container(name) => {
                let mut lettered = self.containers.iter().zip('A'..='Z');
                lettered.find(|(container, _)| container.name == *name).map_or('#', |(_, letter)| letter)
            }
            CpuOwner::PodShared => 's',
            CpuOwner::PodIdle => 'i',
            CpuOwner::OtherPod(_) | CpuOwner::Taken => 'x',
            CpuOwner::Reserved => 'r',
            CpuOwner::NodeShared => '.',
        }
    }

    /// Each mark that the grid has, with its meaning.
    pub fn legend(&self) -> Vec<(char, &str)> {
        let cpus = self.numa_nodes.iter().flat_map(|node| &node.cores).flat_map(|core| &core.cpus);
        let mut owners: Vec<_> = cpus.map(|cpu| (self.mark(&cpu.owner), &cpu.owner)).collect();
        owners.sort_by_key(|(mark, _)| (!mark.is_uppercase(), "#sixr.".find(*mark), *mark));
        owners.dedup_by_key(|(mark, _)| *mark);
        let entries = owners.into_iter().map(|(mark, owner)| match owner {
            CpuOwner::Container(_) if mark == '#' => (mark, "further containers"),
            CpuOwner::Container(name) => (mark, name.as_str()),
            CpuOwner::PodShared => (mark, "pod shared pool"),
            CpuOwner::PodIdle => (mark, "in the pod's pool, idle"),
            CpuOwner::OtherPod(_) | CpuOwner::Taken => (mark, "other pods"),
            CpuOwner::Reserved => (mark, "reserved"),
            CpuOwner::NodeShared => (mark, "node shared pool"),
        });
        entries.collect()
    }
}
