use super::{Name, Quantity, names_at, optional_name_at, quantity_at, scalar_at};
use crate::manifest::Node;

/// The `topology` of a Scenario's node, as typed. The resource managers fill it in and check it.
#[derive(Clone, Debug, Default)]
pub(crate) struct StatedTopology {
    pub(crate) path: String,
    pub(crate) sockets: Option<i64>,
    pub(crate) numa_nodes: Option<i64>,
    pub(crate) cores_per_numa_node: Option<i64>,
    pub(crate) threads_per_core: Option<i64>,
    pub(crate) memory_per_numa_node: Option<Quantity>,
    pub(crate) numbering: Option<Name>,
    pub(crate) cells: Vec<StatedCell>,
    /// A CPU list for each core that has more than one thread.
    pub(crate) siblings: Vec<Name>,
    /// Exclusive to pods that are not in the input.
    pub(crate) taken_cpus: Option<Name>,
}

/// One NUMA node.
#[derive(Clone, Debug)]
pub(crate) struct StatedCell {
    pub(crate) cpus: Name,
    pub(crate) socket: Option<i64>,
    pub(crate) memory: Option<Quantity>,
}

impl StatedTopology {
    pub(super) fn read(node: Node<'_>, path: String) -> Self {
        let cell = |cell| StatedCell {
            cpus: scalar_at(cell, "cpus").unwrap_or_default(),
            socket: cell.integer("socket"),
            memory: quantity_at(cell, "memory"),
        };
        Self {
            path,
            sockets: node.integer("sockets"),
            numa_nodes: node.integer("numaNodes"),
            cores_per_numa_node: node.integer("coresPerNumaNode"),
            threads_per_core: node.integer("threadsPerCore"),
            memory_per_numa_node: quantity_at(node, "memoryPerNumaNode"),
            numbering: optional_name_at(node, "numbering"),
            cells: node.list("cells").map(cell).collect(),
            siblings: names_at(node, "siblings"),
            taken_cpus: scalar_at(node, "takenCpus"),
        }
    }
}
