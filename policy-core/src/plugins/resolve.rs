//! From the model to the workloads that a plugin sees.

use std::collections::BTreeMap;

use policy_api::plugin as shown;

use crate::admission::{Applied, Fate, qos, totals};
use crate::model::{Cluster, ContainerRef, Head, Labels, Pod, RESIZABLE, ResourceList, Resources, Row};

pub(crate) fn resolve(sides: &[&Applied]) -> shown::Resolved {
    let workloads = rows(sides).zip(0..).filter_map(|((cluster, row, fate), id)| {
        Some(workload(id, cluster, row, fate, shown_pod(cluster, row, fate)?))
    });
    shown::Resolved { workloads: workloads.collect() }
}

/// In the order of their ids.
pub(super) fn rows<'a>(sides: &[&'a Applied]) -> impl Iterator<Item = (&'a Cluster, &'a Row, &'a Fate)> {
    sides
        .iter()
        .flat_map(|&side| side.cluster.rows.iter().zip(&side.fates).map(move |(row, fate)| (&side.cluster, row, fate)))
}

/// Absent if plugins are not shown the row.
pub(super) fn shown_pod<'a>(cluster: &Cluster, row: &Row, fate: &'a Fate) -> Option<&'a Pod> {
    fate.pod.as_ref().filter(|_| !row.is_overridden && cluster.reports_on(&row.namespace))
}

fn workload(id: u32, cluster: &Cluster, row: &Row, fate: &Fate, stored: &Pod) -> shown::Workload {
    let head = row.head();
    shown::Workload {
        id,
        kind: head.kind.to_string(),
        namespace: row.namespace.to_string(),
        name: head.meta.name.to_string(),
        labels: labels(&head.meta.labels),
        annotations: labels(&head.meta.annotations),
        namespace_labels: cluster.namespaces.get(&row.namespace).map(|it| labels(&it.labels)).unwrap_or_default(),
        is_partial: head.is_fragment || head.filled_in.is_some(),
        replicas: fate.replicas,
        admitted: fate.refusal.is_none(),
        qos_class: qos::of(stored, cluster.release),
        pod: pod(stored, &row.template.as_ref().unwrap_or(&row.workload).pod),
        defaults: fate.defaults.iter().map(|default| default.report()).collect(),
        scalers: scalers(cluster, row),
        vpa_mode: cluster.vpa_of(row).map(|vpa| vpa.mode().name().to_owned()),
        disruption_budgets: cluster.pdbs_of(row).iter().map(|budget| budget.name().to_string()).collect(),
    }
}

fn pod(stored: &Pod, typed: &Pod) -> shown::Pod {
    let spec = &*stored.spec;
    let mut total = resources(&totals::effective(spec));
    total.limits.retain(|name, _| !RESIZABLE.contains(&name.as_str()) || totals::is_limited(spec, name));
    shown::Pod {
        labels: labels(&stored.labels),
        annotations: labels(&stored.annotations),
        node_selector: labels(&spec.node_selector),
        priority_class_name: spec.priority_class_name.as_deref().map(str::to_owned),
        runtime_class_name: spec.runtime_class_name.as_deref().map(str::to_owned),
        total,
        pod_level: spec.pod_level().map(resources),
        containers: spec.all_containers().map(|stored| container(stored, typed)).collect(),
    }
}

fn container(stored: ContainerRef<'_>, typed: &Pod) -> shown::Container {
    shown::Container {
        name: stored.name.to_string(),
        role: stored.role,
        image: stored.image.to_string(),
        resources: resources(&stored.resources),
        restarts_for: RESIZABLE.into_iter().filter(|name| stored.restarts_for(name)).map(str::to_owned).collect(),
        is_injected: typed.spec.container(&stored.name).is_none(),
    }
}

fn scalers(cluster: &Cluster, row: &Row) -> Vec<shown::Scaler> {
    let scaler = |head: &Head, min_replicas, max_replicas| shown::Scaler {
        kind: head.kind.to_string(),
        name: head.meta.name.to_string(),
        min_replicas,
        max_replicas,
    };
    let hpas = cluster.hpas_of(row).iter();
    let hpas = hpas.map(|hpa| scaler(&hpa.head, hpa.spec.min_replicas.unwrap_or(1), hpa.spec.max_replicas));
    let scaled = cluster.scaled_objects_of(row).iter();
    hpas.chain(scaled.map(|it| scaler(&it.head, it.min_replica_count.unwrap_or(0), it.max_replicas()))).collect()
}

fn labels(labels: &Labels) -> shown::Labels {
    labels.iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

fn resources(resources: &Resources) -> shown::Resources {
    shown::Resources { requests: quantities(&resources.requests), limits: quantities(&resources.limits) }
}

fn quantities(list: &ResourceList) -> BTreeMap<String, shown::Quantity> {
    let entries = list.iter().map(|(name, it)| {
        (name.to_owned(), shown::Quantity { text: it.to_string(), units: it.value(), milli: it.milli_value() })
    });
    entries.collect()
}
