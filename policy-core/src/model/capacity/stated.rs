//! A Scenario's `capacity`: what the manifests cannot say about nodes and their autoscaler.

use policy_api::{QuotaLimit, ReplicaCount, Target, WhatIf};

use super::Taint;
use crate::manifest::Node;
use crate::model::{
    Labels, Name, Quantity, ResourceList, as_typed, name_at, names_at, optional_name_at, quantity_at, scalar_at,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct StatedCapacity {
    pub(crate) zones: Vec<Name>,
    /// What the pods that are on every node, and not in the input, request together. `pods` counts them.
    pub(crate) system_pods: Option<ResourceList>,
    /// Such as `1.36.2-gke.2064000`.
    pub(crate) gke_version: Option<Name>,
    pub(crate) autoscaler_version: Option<Name>,
    /// Present, even if empty, where the Scenario gives the autoscaler's whole command line.
    pub(crate) autoscaler_flags: Option<Vec<Name>>,
    /// The cluster setting that makes the class named `default` everyone's.
    pub(crate) default_compute_class: Option<bool>,
    pub(crate) machine_types: Vec<StatedMachineType>,
    pub(crate) node_groups: Vec<StatedGroup>,
    pub(crate) node_startup: Option<Name>,
    pub(crate) scale_down_after: Option<Name>,
    pub(crate) what_if: WhatIf,
    /// The paths of the counts that are negative, or needed and absent.
    pub(crate) bad_counts: Vec<String>,
}

/// A row of the catalogue. For a type that it already has, what is absent stays.
#[derive(Clone, Debug, Default)]
pub(crate) struct StatedMachineType {
    pub(crate) name: Name,
    pub(crate) family: Option<Name>,
    pub(crate) cpu: Option<Quantity>,
    pub(crate) memory: Option<Quantity>,
    pub(crate) arch: Option<Name>,
    pub(crate) gpu_type: Option<Name>,
    pub(crate) gpus: Option<i64>,
    pub(crate) tpu_chips: Option<i64>,
    pub(crate) has_shared_core: Option<bool>,
    /// GKE may pick it for a `machineFamily` rung.
    pub(crate) is_candidate: Option<bool>,
    /// As typed.
    pub(crate) usd_per_hour: Option<Name>,
    pub(crate) spot_usd_per_hour: Option<Name>,
    /// In place of GKE's formula.
    pub(crate) allocatable: ResourceList,
    pub(crate) labels: Labels,
}

/// A node pool, or a group of Cluster Autoscaler's.
#[derive(Clone, Debug, Default)]
pub(crate) struct StatedGroup {
    pub(crate) name: Name,
    /// Absent where Nodes of the input show the shape.
    pub(crate) machine_type: Option<Name>,
    pub(crate) compute_class: Option<Name>,
    pub(crate) spot: bool,
    pub(crate) zones: Vec<Name>,
    pub(crate) labels: Labels,
    pub(crate) taints: Vec<Taint>,
    /// How many it has that are not in the input.
    pub(crate) nodes: i64,
    /// Over all of its zones.
    pub(crate) max_nodes: Option<i64>,
}

impl StatedCapacity {
    pub(in crate::model) fn read(node: Node<'_>) -> Self {
        Self {
            zones: names_at(node, "zones"),
            system_pods: node.get("systemPods").map(|pods| ResourceList::read(Some(pods))),
            gke_version: scalar_at(node, "gkeVersion"),
            autoscaler_version: scalar_at(node, "autoscalerVersion"),
            autoscaler_flags: node.get("autoscalerFlags").map(|_| names_at(node, "autoscalerFlags")),
            default_compute_class: node.get("defaultComputeClass").map(|_| node.flag("defaultComputeClass")),
            machine_types: node.list("machineTypes").map(StatedMachineType::read).collect(),
            node_groups: node.list("nodeGroups").map(StatedGroup::read).collect(),
            node_startup: scalar_at(node, "nodeStartup"),
            scale_down_after: scalar_at(node, "scaleDownAfter"),
            what_if: read_what_if(node),
            bad_counts: bad_counts(node),
        }
    }

    /// Lays a later one over this.
    pub(in crate::model) fn extend(&mut self, later: &Self) {
        fn replace<T: Clone>(own: &mut Option<T>, later: &Option<T>) {
            *own = later.clone().or(own.take());
        }
        if !later.zones.is_empty() {
            self.zones.clone_from(&later.zones);
        }
        replace(&mut self.system_pods, &later.system_pods);
        replace(&mut self.gke_version, &later.gke_version);
        replace(&mut self.autoscaler_version, &later.autoscaler_version);
        replace(&mut self.autoscaler_flags, &later.autoscaler_flags);
        replace(&mut self.default_compute_class, &later.default_compute_class);
        replace(&mut self.node_startup, &later.node_startup);
        replace(&mut self.scale_down_after, &later.scale_down_after);
        self.machine_types.extend_from_slice(&later.machine_types);
        self.node_groups.extend_from_slice(&later.node_groups);
        self.bad_counts.extend_from_slice(&later.bad_counts);
        self.what_if = self.what_if_under(&later.what_if);
    }

    /// Its what-ifs, with later ones that override them.
    pub(crate) fn what_if_under(&self, later: &WhatIf) -> WhatIf {
        let own = &self.what_if;
        WhatIf {
            replicas: [&own.replicas[..], &later.replicas].concat(),
            at_max_replicas: own.at_max_replicas || later.at_max_replicas,
            out_of_stock: [&own.out_of_stock[..], &later.out_of_stock].concat(),
            limits: [&own.limits[..], &later.limits].concat(),
        }
    }
}

fn bad_counts(node: Node<'_>) -> Vec<String> {
    let fields = [
        ("replicas", "count", -1),
        ("nodeGroups", "maxNodes", 0),
        ("machineTypes", "gpus", 0),
        ("machineTypes", "tpuChips", 0),
    ];
    let paths = fields.into_iter().flat_map(|(list, key, if_absent)| {
        let bad = node.list(list).enumerate().filter(move |(_, item)| item.integer(key).unwrap_or(if_absent) < 0);
        bad.map(move |(index, _)| format!("{list}[{index}].{key}"))
    });
    paths.collect()
}

fn read_what_if(node: Node<'_>) -> WhatIf {
    let typed = |value: Node<'_>| as_typed(value).to_owned();
    let replicas = node.list("replicas").map(|entry| ReplicaCount {
        target: Target {
            namespace: entry.text("namespace").map(str::to_owned),
            ..entry.text("workload").map(Target::parse).unwrap_or_default()
        },
        replicas: entry.integer("count").unwrap_or(0).clamp(0, u32::MAX.into()) as u32,
    });
    let limits = node.get("limits").into_iter().flat_map(Node::entries).flat_map(|(quota, limits)| {
        let limit = move |(resource, limit): (&str, _)| QuotaLimit {
            quota: quota.to_owned(),
            resource: resource.to_owned(),
            limit: typed(limit),
        };
        limits.entries().map(limit)
    });
    WhatIf {
        replicas: replicas.collect(),
        at_max_replicas: node.flag("atMaxReplicas"),
        out_of_stock: node.list("outOfStock").map(typed).collect(),
        limits: limits.collect(),
    }
}

impl StatedMachineType {
    fn read(node: Node<'_>) -> Self {
        Self {
            name: name_at(node, "name"),
            family: optional_name_at(node, "family"),
            cpu: quantity_at(node, "cpu"),
            memory: quantity_at(node, "memory"),
            arch: optional_name_at(node, "arch"),
            gpu_type: optional_name_at(node, "gpuType"),
            gpus: node.integer("gpus"),
            tpu_chips: node.integer("tpuChips"),
            usd_per_hour: scalar_at(node, "usdPerHour"),
            spot_usd_per_hour: scalar_at(node, "spotUsdPerHour"),
            allocatable: ResourceList::read(node.get("allocatable")),
            labels: Labels::read(node.get("labels")),
            ..Self::default()
        }
    }
}

impl StatedGroup {
    fn read(node: Node<'_>) -> Self {
        Self {
            name: name_at(node, "name"),
            machine_type: optional_name_at(node, "machineType"),
            compute_class: optional_name_at(node, "computeClass"),
            spot: node.flag("spot"),
            zones: names_at(node, "zones"),
            labels: Labels::read(node.get("labels")),
            taints: Taint::list(node),
            nodes: node.integer("nodes").unwrap_or(0),
            max_nodes: node.integer("maxNodes"),
        }
    }
}
