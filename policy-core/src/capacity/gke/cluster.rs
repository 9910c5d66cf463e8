//! What holds for a whole GKE cluster: its zones, its system pods, and how a pod comes by its class.

use super::labels::{self, CLASS};
use crate::capacity::Room;
use crate::capacity::catalogue::MIB;
use crate::capacity::kin::{Kin, KinId, Needs};
use crate::model::{Assumptions, Cluster, Name};
use crate::prose::{clipped, closest, listed};

pub(super) const DEFAULT_CLASS: &str = "default";
/// They have no object in the cluster, or one that is GKE's to change.
pub(crate) const BUILT_IN_CLASSES: [&str; 7] =
    ["Balanced", "Scale-Out", "Performance", "Accelerator", "autopilot", "autopilot-spot", "autopilot-arm"];
/// As seen on a small cluster: kube-proxy, logging, metrics and the disk driver.
const SYSTEM_PODS: Room = Room { cpu: 218, memory: 320 * MIB, pods: 4, ephemeral: 0, gpus: 0, tpus: 0 };

pub(crate) fn is_in_use(cluster: &Cluster) -> bool {
    !cluster.provisioning.classes.is_empty()
        || cluster.scenario.capacity.gke_version.is_some()
        || cluster.nodes.values().any(|node| node.head.meta.labels.get(labels::POOL).is_some())
}

/// The default class of a namespace that has these labels.
pub(crate) fn namespace_class(labels: &crate::model::Labels, is_daemon: bool) -> Option<&str> {
    let for_others = labels.get("cloud.google.com/default-compute-class-non-daemonset").filter(|_| !is_daemon);
    labels.get("cloud.google.com/default-compute-class").or(for_others)
}

/// The first of the pod's own choice, its namespace's default and the cluster's. Adds what GKE's admission adds.
pub(in crate::capacity) fn choose_class(
    needs: &mut Needs,
    namespace: &str,
    is_daemon: bool,
    cluster: &Cluster,
) -> Option<Name> {
    let of_namespace = || namespace_class(&cluster.namespaces.get(namespace)?.labels, is_daemon);
    if needs.only_value(labels::ARCH) == Some("arm64") {
        needs.tolerate(labels::ARCH, Some("arm64"));
    }
    if !needs.keys().any(|key| key == CLASS)
        && let Some(class) = of_namespace()
    {
        needs.selector = needs.selector.with([(CLASS, class)]);
    }
    let Some(class) = needs.only_value(CLASS).map(Name::new) else {
        let is_on = cluster.scenario.capacity.default_compute_class != Some(false);
        let default = cluster.provisioning.classes.iter().find(|class| is_on && class.name() == DEFAULT_CLASS);
        return default.map(|class| class.name().clone());
    };
    needs.tolerate(CLASS, Some(&class));
    Some(class)
}

/// Why nothing can be said of the nodes of a class that is not among the stored ones. `written` has the input's,
/// stored or not.
pub(in crate::capacity) fn absent_class(name: &str, written: &[&str]) -> String {
    if BUILT_IN_CLASSES.contains(&name) {
        return format!("{name} is one of GKE's built-in classes, whose order of machines is not known.");
    }
    if written.contains(&name) {
        return format!("The API server refuses ComputeClass {name}; `podfit check` says why.");
    }
    let meant =
        closest(name, written.iter().copied().chain(BUILT_IN_CLASSES)).map(|meant| format!(" Did you mean {meant}?"));
    format!("ComputeClass {} is not in the input.{}", clipped(name), meant.unwrap_or_default())
}

pub(in crate::capacity) fn system_pods(cluster: &Cluster, daemons: &[KinId], assumptions: &mut Assumptions) -> Room {
    if let Some(stated) = &cluster.scenario.capacity.system_pods {
        return Room::of(stated);
    }
    if daemons.iter().any(|id| cluster.rows[*id].namespace == "kube-system") {
        assumptions.add("The input's DaemonSets are all that runs on every node.");
        return Room::default();
    }
    assumptions.add(
        "Beside the input's DaemonSets, a node whose pods are not in the input runs 4 system pods that request 218m \
         and 320Mi. The Scenario's capacity.systemPods can say otherwise.",
    );
    SYSTEM_PODS
}

/// `us-central1` of `us-central1-a`, and `us-east-1` of `us-east-1a`.
pub(super) fn region(zone: &str) -> &str {
    let stem = zone.strip_suffix(|c: char| c.is_ascii_lowercase()).unwrap_or(zone);
    stem.trim_end_matches('-')
}

/// Where a pool with no zones of its own has nodes.
pub(in crate::capacity) fn zones(cluster: &Cluster, kins: &[Kin], assumptions: &mut Assumptions) -> Vec<Name> {
    const REGIONAL: usize = 3;
    let distinct = |zones: &mut dyn Iterator<Item = &str>| -> Vec<Name> {
        zones.collect::<std::collections::BTreeSet<_>>().into_iter().map(Name::new).collect()
    };
    let (stated, key) = (&cluster.scenario.capacity.zones, labels::ZONES[0]);
    let of_nodes = cluster.nodes.values().filter_map(|node| node.head.meta.labels.get(key));
    let known =
        if stated.is_empty() { distinct(&mut { of_nodes }) } else { distinct(&mut stated.iter().map(Name::as_str)) };
    let provisioning = &cluster.provisioning;
    let makes_pools = !(provisioning.classes.is_empty() && provisioning.node_pools.is_empty());
    if stated.is_empty() && !known.is_empty() && makes_pools {
        let zones = listed(&known);
        assumptions.add(format!(
            "The cluster has no zone but those of its Nodes: {zones}. The Scenario's capacity.zones can say otherwise."
        ));
    }
    if !known.is_empty() || !crate::capacity::World::is_in(cluster) {
        return known;
    }
    let of_rungs = provisioning.classes.iter().flat_map(|it| &it.priorities).flat_map(|rung| &rung.settings.zones);
    let selectors = || provisioning.quotas.iter().map(|quota| &quota.selector);
    let terms = kins.iter().flat_map(|kin| kin.needs.rules());
    let of_node_pools = provisioning.node_pools.iter().flat_map(|pool| &pool.requirements);
    let rules =
        terms.chain(selectors().flat_map(|it| &it.expressions)).chain(of_node_pools).filter(|rule| rule.key == key);
    let selected = selectors().map(|it| &it.labels).chain(kins.iter().map(|kin| &kin.needs.selector));
    let listed_zones = of_rungs.chain(rules.flat_map(|rule| &rule.values)).map(Name::as_str);
    let mut zones = distinct(&mut listed_zones.chain(selected.filter_map(|labels| labels.get(key))));
    let first = zones.first().cloned().unwrap_or(if is_in_use(cluster) { "us-central1-a" } else { "zone-a" }.into());
    let stem = first.strip_suffix(|c: char| c.is_ascii_lowercase());
    for zone in stem.iter().flat_map(|stem| ["a", "b", "c"].map(|letter| Name::from(format!("{stem}{letter}")))) {
        zones.extend((zones.len() < REGIONAL && !zones.contains(&zone)).then_some(zone));
    }
    zones.sort();
    assumptions.add(format!("The cluster's zones are {}, and each has every machine type.", listed(&zones)));
    zones
}
