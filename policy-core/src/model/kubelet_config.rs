use std::collections::BTreeMap;

use super::{MEMORY, Name, Quantity, ResourceList, as_typed, optional_name_at, parse_duration, scalar_at};
use crate::manifest::{Node, Value};

/// The fields of a `KubeletConfiguration` that bear on sizing. What is absent has the kubelet's default.
#[derive(Debug, Default)]
pub(crate) struct KubeletConfig {
    /// What to put before a field's name to have its path: empty, unless this stands in a Scenario.
    pub(crate) path: String,
    pub(crate) feature_gates: BTreeMap<String, bool>,
    pub(crate) cpu_manager_policy: Option<Name>,
    pub(crate) memory_manager_policy: Option<Name>,
    pub(crate) cpu_manager_options: Vec<(Name, Name)>,
    pub(crate) topology_manager_policy: Option<Name>,
    pub(crate) topology_manager_scope: Option<Name>,
    pub(crate) topology_manager_options: Vec<(Name, Name)>,
    pub(crate) reserved_system_cpus: Option<Name>,
    /// `kubeReserved` and `systemReserved` together.
    pub(crate) reserved: ResourceList,
    /// `reservedMemory`: NUMA nodes, and their ordinary memory.
    pub(crate) reserved_memory: Vec<(i64, Quantity)>,
    /// The `memory.available` of `evictionHard`: a quantity or a percentage.
    pub(crate) hard_eviction_memory: Name,
    pub(crate) has_limited_swap: bool,
    pub(crate) has_no_cfs_quota: bool,
    pub(crate) cfs_period_micros: Option<i64>,
    pub(crate) has_systemd_driver: bool,
    pub(crate) memory_throttling_factor: Option<f64>,
}

impl KubeletConfig {
    pub(super) fn read(node: Node<'_>, path: String) -> Self {
        let period = node.text("cpuCFSQuotaPeriod").and_then(|text| parse_duration(text).ok());
        let mut reserved = ResourceList::read(node.get("kubeReserved"));
        reserved.add(&ResourceList::read(node.get("systemReserved")));
        let reservation = |entry: Node<'_>| {
            Some((entry.integer("numaNode").unwrap_or(0), ResourceList::read(entry.get("limits")).get(MEMORY)?))
        };
        Self {
            path,
            feature_gates: super::gates_at(node),
            cpu_manager_policy: optional_name_at(node, "cpuManagerPolicy"),
            memory_manager_policy: optional_name_at(node, "memoryManagerPolicy"),
            cpu_manager_options: options_at(node, "cpuManagerPolicyOptions"),
            topology_manager_policy: optional_name_at(node, "topologyManagerPolicy"),
            topology_manager_scope: optional_name_at(node, "topologyManagerScope"),
            topology_manager_options: options_at(node, "topologyManagerPolicyOptions"),
            reserved_system_cpus: scalar_at(node, "reservedSystemCPUs"),
            reserved,
            reserved_memory: node.list("reservedMemory").filter_map(reservation).collect(),
            hard_eviction_memory: hard_eviction_memory(node),
            has_limited_swap: node.get("memorySwap").and_then(|swap| swap.text("swapBehavior")) == Some("LimitedSwap"),
            has_no_cfs_quota: node.get("cpuCFSQuota").is_some_and(|quota| quota.value() == Value::Bool(false)),
            cfs_period_micros: period
                .and_then(|period| period.as_micros().try_into().ok())
                .filter(|micros| (1000..=1_000_000).contains(micros)),
            has_systemd_driver: node.text("cgroupDriver") == Some("systemd"),
            memory_throttling_factor: node.get("memoryThrottlingFactor").and_then(|factor| factor.to_json().as_f64()),
        }
    }

    pub(crate) fn has_static_cpu_policy(&self) -> bool {
        self.cpu_manager_policy.as_deref() == Some("static")
    }

    pub(crate) fn has_static_memory_policy(&self) -> bool {
        self.memory_manager_policy.as_deref() == Some("Static")
    }
}

fn options_at(node: Node<'_>, key: &str) -> Vec<(Name, Name)> {
    let options = node.get(key).into_iter().flat_map(Node::entries);
    options.map(|(name, value)| (name.into(), as_typed(value).into())).collect()
}

/// Setting any threshold drops the defaults of the others, unless they are merged.
fn hard_eviction_memory(node: Node<'_>) -> Name {
    let thresholds = node.get("evictionHard").filter(|thresholds| thresholds.is_map());
    let default = if thresholds.is_none() || node.flag("mergeDefaultEvictionSettings") { "100Mi" } else { "0" };
    thresholds.and_then(|thresholds| scalar_at(thresholds, "memory.available")).unwrap_or(default.into())
}
