//! A Scenario's `resizes` and `numa`: what the flags of those two commands would say.

use policy_api::{Amounts, NodeOverrides, SizeChange, Target};

use super::{as_typed, names_at, typed_at};
use crate::manifest::Node;

#[derive(Clone, Debug)]
pub(crate) struct StatedResize {
    pub(crate) target: Target,
    pub(crate) sizes: Vec<SizeChange>,
    /// In place of sizes.
    pub(crate) patch: Option<String>,
    pub(crate) patch_type: Option<String>,
}

impl StatedResize {
    pub(super) fn read(node: Node<'_>) -> Self {
        let change = |container: Option<&str>, sizes: Node<'_>| {
            let amounts = |key| -> Amounts {
                let entries = sizes.get(key).into_iter().flat_map(Node::entries);
                entries.map(|(name, value)| (name, as_typed(value))).collect()
            };
            let (pod_level, container) = (container.is_none(), container.map(str::to_owned));
            SizeChange { container, pod_level, requests: amounts("requests"), limits: amounts("limits") }
        };
        let containers = node.get("containers").into_iter().flat_map(Node::entries);
        let pod_level = node.get("podLevel").map(|sizes| change(None, sizes));
        Self {
            target: Target {
                namespace: typed_at(node, "namespace"),
                ..node.text("workload").map(Target::parse).unwrap_or_default()
            },
            sizes: pod_level.into_iter().chain(containers.map(|(name, sizes)| change(Some(name), sizes))).collect(),
            patch: typed_at(node, "patch"),
            patch_type: typed_at(node, "patchType"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StatedNuma {
    pub(crate) node: Option<String>,
    /// The kubelet's gate `PodLevelResourceManagers`.
    pub(crate) pod_level: Option<bool>,
    pub(crate) overrides: NodeOverrides,
}

impl StatedNuma {
    pub(super) fn read(node: Node<'_>) -> Self {
        let count = |key| node.integer(key).map(|count| count.clamp(0, u32::MAX.into()) as u32);
        let options = || names_at(node, "cpuPolicyOptions").into_iter().map(String::from).collect();
        Self {
            node: typed_at(node, "node"),
            pod_level: node.get("podLevelResourceManagers").map(|_| node.flag("podLevelResourceManagers")),
            overrides: NodeOverrides {
                scope: typed_at(node, "scope"),
                topology_policy: typed_at(node, "topologyPolicy"),
                cpu_policy: typed_at(node, "cpuPolicy"),
                cpu_policy_options: node.get("cpuPolicyOptions").map(|_| options()),
                memory_policy: typed_at(node, "memoryPolicy"),
                reserved_cpus: typed_at(node, "reservedCpus"),
                numa_nodes: count("numaNodes"),
                cpus_per_numa_node: count("cpusPerNumaNode"),
                threads_per_core: count("threadsPerCore"),
                memory_per_numa_node: typed_at(node, "memoryPerNumaNode"),
            },
        }
    }

    /// This, with all that `later` sets in place of its own.
    pub(crate) fn under(&self, later: &Self) -> Self {
        let (own, later) = (self.clone(), later.clone());
        let (below, above) = (own.overrides, later.overrides);
        Self {
            node: later.node.or(own.node),
            pod_level: later.pod_level.or(own.pod_level),
            overrides: NodeOverrides {
                scope: above.scope.or(below.scope),
                topology_policy: above.topology_policy.or(below.topology_policy),
                cpu_policy: above.cpu_policy.or(below.cpu_policy),
                cpu_policy_options: above.cpu_policy_options.or(below.cpu_policy_options),
                memory_policy: above.memory_policy.or(below.memory_policy),
                reserved_cpus: above.reserved_cpus.or(below.reserved_cpus),
                numa_nodes: above.numa_nodes.or(below.numa_nodes),
                cpus_per_numa_node: above.cpus_per_numa_node.or(below.cpus_per_numa_node),
                threads_per_core: above.threads_per_core.or(below.threads_per_core),
                memory_per_numa_node: above.memory_per_numa_node.or(below.memory_per_numa_node),
            },
        }
    }
}
