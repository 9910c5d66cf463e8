//! The objects that say where pods may run and which nodes an autoscaler may add.

mod compute_class;
mod node_pool;
mod quota;
mod stated;
mod steering;

use std::rc::Rc;

pub(crate) use compute_class::{Accelerator, ComputeClass, NodeSettings, Priority};
pub(crate) use node_pool::NodePool;
pub(crate) use quota::CapacityQuota;
pub(crate) use stated::{StatedCapacity, StatedGroup, StatedMachineType};
pub(crate) use steering::{HostPort, NodeTerm, PodTerm, Spread, Steering, Taint, Toleration};

use super::{Cluster, Head, Object};
use crate::manifest::Node;

pub(crate) const EXPANDER_CONFIG_MAP: &str = "cluster-autoscaler-priority-expander";

/// Those that the API server would store, in input order.
#[derive(Default)]
pub(crate) struct Provisioning {
    pub(crate) classes: Vec<Object<ComputeClass>>,
    pub(crate) quotas: Vec<Object<CapacityQuota>>,
    pub(crate) node_pools: Vec<Object<NodePool>>,
    pub(crate) expander_priorities: Option<Rc<str>>,
}

impl Provisioning {
    pub(super) fn new(cluster: &Cluster, is_stored: &dyn Fn(&Rc<Head>) -> bool) -> Self {
        let sources = || cluster.sources.iter();
        Self {
            classes: sources().flat_map(|it| &it.compute_classes).filter(|it| is_stored(&it.head)).cloned().collect(),
            quotas: sources().flat_map(|it| &it.capacity_quotas).filter(|it| is_stored(&it.head)).cloned().collect(),
            node_pools: sources().flat_map(|it| &it.node_pools).filter(|it| is_stored(&it.head)).cloned().collect(),
            expander_priorities: sources().rev().find_map(|it| it.expander_priorities.clone()),
        }
    }
}

/// Of the one ConfigMap that podfit reads.
pub(super) fn expander_priorities(kind: &str, object: Node<'_>) -> Option<Rc<str>> {
    let is_ours = kind == "ConfigMap" && object.get("metadata")?.text("name")? == EXPANDER_CONFIG_MAP;
    is_ours.then(|| object.get("data").and_then(|data| data.text("priorities")).unwrap_or_default().into())
}
