use std::hash::{DefaultHasher, Hash, Hasher};

use super::Taint;
use crate::manifest::{Node, Value};
use crate::model::{Labels, Name, name_at, names_at, optional_name_at};

/// GKE's ordered list of the nodes that a pod would like.
#[derive(Debug, Default)]
pub(crate) struct ComputeClass {
    pub(crate) priorities: Vec<Priority>,
    pub(crate) scales_up_anyway: bool,
    pub(crate) creates_pools: bool,
    pub(crate) is_autopilot: bool,
    /// `activeMigration.optimizeRulePriority`.
    pub(crate) migrates: bool,
    /// What a rung has that sets nothing of its own.
    pub(crate) defaults: NodeSettings,
    pub(crate) labels: Labels,
    pub(crate) taints: Vec<Taint>,
    pub(crate) is_ubuntu: bool,
    pub(crate) streams_images: bool,
    pub(crate) taints_arm: bool,
    pub(crate) consolidation_delay_minutes: Option<i64>,
    /// In percent.
    pub(crate) consolidation_threshold: Option<i64>,
    pub(crate) gpu_consolidation_threshold: Option<i64>,
    /// The paths of fields that bear on the outcome and that nothing here stands for.
    pub(crate) unmodelled: Vec<String>,
}

/// A rung.
#[derive(Debug, Default)]
pub(crate) struct Priority {
    pub(crate) family: Option<Name>,
    pub(crate) machine_type: Option<Name>,
    pub(crate) min_cores: i64,
    /// In GiB.
    pub(crate) min_memory: i64,
    pub(crate) spot: Option<bool>,
    pub(crate) is_flex_start: bool,
    pub(crate) gpu: Option<Accelerator>,
    pub(crate) tpu: Option<Accelerator>,
    pub(crate) node_pools: Vec<Name>,
    pub(crate) pod_family: Option<Name>,
    pub(crate) score: Option<i64>,
    pub(crate) settings: NodeSettings,
    pub(crate) labels: Labels,
    pub(crate) taints: Vec<Taint>,
    /// It waits on a reservation or a placement policy, which may fail where a like rung does not.
    pub(crate) depends_on_cloud: bool,
    /// A hash of all that it says beside its machines, `spot` and its score, whether podfit reads that or not.
    pub(crate) details: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Accelerator {
    pub(crate) model: Option<Name>,
    /// GPUs, or TPU chips, of one node.
    pub(crate) count: Option<i64>,
    /// `maxSharedClientsPerGPU`.
    pub(crate) clients: Option<i64>,
    /// `gpuPartitionSize`, such as `1g.5gb`.
    pub(crate) partition: Option<Name>,
    pub(crate) topology: Option<Name>,
}

/// What decides a node's zone and allocatable.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct NodeSettings {
    pub(crate) zones: Vec<Name>,
    pub(crate) max_pods: Option<i64>,
    /// In GiB.
    pub(crate) boot_disk: Option<i64>,
    pub(crate) local_ssds: Option<i64>,
    pub(crate) reserved_milli_cpu: Option<i64>,
    pub(crate) reserved_mib: Option<i64>,
}

impl ComputeClass {
    pub(in crate::model) fn read(object: Node<'_>) -> Self {
        let Some(spec) = object.get("spec") else { return Self::default() };
        let is_on = |keys: &[&str]| spec.at(keys).is_some_and(|node| node.value() == Value::Bool(true));
        let text = |keys: &[&str]| spec.at(keys).and_then(Node::as_str);
        let policy = |key| spec.at(&["autoscalingPolicy", key]).and_then(Node::as_integer);
        let defaults = spec.get("priorityDefaults");
        let priorities = || spec.list("priorities").take(crate::limits::RUNGS_PER_CLASS);
        Self {
            priorities: priorities().map(|rung| Priority::read(rung, defaults)).collect(),
            scales_up_anyway: spec.text("whenUnsatisfiable") == Some("ScaleUpAnyway"),
            creates_pools: is_on(&["nodePoolAutoCreation", "enabled"]),
            is_autopilot: is_on(&["autopilot", "enabled"]),
            migrates: is_on(&["activeMigration", "optimizeRulePriority"]),
            defaults: defaults.map(|defaults| NodeSettings::read(defaults, None)).unwrap_or_default(),
            labels: Labels::read(spec.at(&["nodePoolConfig", "nodeLabels"])),
            taints: spec.get("nodePoolConfig").map(Taint::list).unwrap_or_default(),
            is_ubuntu: text(&["nodePoolConfig", "imageType"]).is_some_and(|image| image.starts_with("ubuntu")),
            streams_images: is_on(&["nodePoolConfig", "imageStreaming", "enabled"]),
            taints_arm: text(&["nodePoolConfig", "taintConfig", "architectureTaintBehavior"]) != Some("NONE"),
            consolidation_delay_minutes: policy("consolidationDelayMinutes"),
            consolidation_threshold: policy("consolidationThreshold"),
            gpu_consolidation_threshold: policy("gpuConsolidationThreshold"),
            unmodelled: unmodelled(spec, priorities()),
        }
    }
}

fn unmodelled<'t>(spec: Node<'t>, priorities: impl Iterator<Item = Node<'t>>) -> Vec<String> {
    const OF_CLASS: [&str; 4] = [
        "minimumCapacity",
        "nodePoolConfig.sandbox",
        "nodePoolConfig.confidentialNodeType",
        "priorityDefaults.enableNestedVirtualization",
    ];
    const OF_RUNG: [&str; 10] = [
        "reservations",
        "flexStart",
        "placement",
        "minCpuPlatform",
        "allocationStrategy",
        "minimumCapacity",
        "enableNestedVirtualization",
        "location.zoneTypes",
        "location.locationPolicy",
        "nodeSystemConfig.linuxNodeConfig.hugepageConfig",
    ];
    let has = |node: Node<'t>, path: &str| path.split('.').try_fold(node, Node::get).is_some();
    let own = OF_CLASS.into_iter().filter(|path| has(spec, path)).map(|path| format!("spec.{path}"));
    let of_rungs = priorities.enumerate().flat_map(|(index, rung)| {
        let present = OF_RUNG.into_iter().filter(move |path| has(rung, path));
        present.map(move |path| format!("spec.priorities[{index}].{path}"))
    });
    let of_disks = spec.list("priorities").position(|rung| has(rung, "storage.localSSDCount"));
    own.chain(of_rungs).chain(of_disks.map(|_| "which machine types take local SSDs".to_owned())).collect()
}

impl Priority {
    fn read(node: Node<'_>, defaults: Option<Node<'_>>) -> Self {
        let is_flex_start = node.get("flexStart").is_some_and(|flex| flex.flag("enabled"));
        Self {
            family: optional_name_at(node, "machineFamily"),
            machine_type: optional_name_at(node, "machineType"),
            min_cores: node.integer("minCores").unwrap_or(0),
            min_memory: node.integer("minMemoryGb").unwrap_or(0),
            spot: node.get("spot").map(|_| node.flag("spot")),
            is_flex_start,
            gpu: node.get("gpu").map(Accelerator::read),
            tpu: node.get("tpu").map(Accelerator::read),
            node_pools: names_at(node, "nodepools"),
            pod_family: optional_name_at(node, "podFamily"),
            score: node.integer("priorityScore"),
            settings: NodeSettings::read(node, defaults),
            labels: Labels::read(node.get("nodeLabels")),
            taints: Taint::list(node),
            depends_on_cloud: is_flex_start
                || ["reservations", "placement", "minCpuPlatform"].into_iter().any(|key| node.get(key).is_some()),
            details: details(node),
        }
    }
}

fn details(rung: Node<'_>) -> u64 {
    const LEFT_OUT: [&str; 6] = ["machineFamily", "machineType", "minCores", "minMemoryGb", "spot", "priorityScore"];
    let hash = |(key, value): (&str, Node<'_>)| {
        let mut hasher = DefaultHasher::new();
        (key, value.to_json()).hash(&mut hasher);
        hasher.finish()
    };
    rung.entries().filter(|(key, _)| !LEFT_OUT.contains(key)).map(hash).fold(0, u64::wrapping_add)
}

impl Accelerator {
    fn read(node: Node<'_>) -> Self {
        let sharing = node.get("gpuSharing");
        Self {
            model: optional_name_at(node, "type"),
            count: node.integer("count").filter(|count| *count > 0),
            clients: sharing.and_then(|sharing| sharing.integer("maxSharedClientsPerGPU")),
            partition: sharing.map(|sharing| name_at(sharing, "gpuPartitionSize")).filter(|size| !size.is_empty()),
            topology: optional_name_at(node, "topology"),
        }
    }
}

impl NodeSettings {
    /// A rung's own `location` or `nodeSystemConfig` replaces the default whole.
    fn read(node: Node<'_>, defaults: Option<Node<'_>>) -> Self {
        let section = |key| node.get(key).or_else(|| defaults?.get(key));
        let reserved = |key| section("nodeSystemConfig")?.at(&["kubeletConfig", "reservedResourcesConfig", key]);
        let storage = |key| node.get("storage")?.integer(key);
        Self {
            zones: section("location").map(|location| names_at(location, "zones")).unwrap_or_default(),
            max_pods: node.integer("maxPodsPerNode"),
            boot_disk: storage("bootDiskSize"),
            local_ssds: storage("localSSDCount"),
            reserved_milli_cpu: reserved("cpuReservedMillicore").and_then(Node::as_integer),
            reserved_mib: reserved("memoryReservedMib").and_then(Node::as_integer),
        }
    }
}
