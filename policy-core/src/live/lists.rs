//! Which lists a question needs. Secrets are not among the kinds that podfit knows, so none can be asked for.

use policy_api::{ClusterList, ListsRequest, Purpose, Unanswerable};

use crate::model::capacity::EXPANDER_CONFIG_MAP;
use crate::model::{Kind, OTHER_PODS, dns};
use crate::prose::clipped;

/// The plural of a kind that the purpose needs.
fn resource(kind: Kind, purpose: Purpose) -> Option<&'static str> {
    use Purpose::{Autoscale, Check, Resize, Spillover, Webhook};
    const ALL: &[Purpose] = &[Check, Resize, Autoscale, Spillover, Webhook];
    const COMMANDS: &[Purpose] = &[Check, Resize, Autoscale, Spillover];
    const SCALING: &[Purpose] = &[Check, Autoscale, Spillover, Webhook];
    let (resource, purposes): (_, &[Purpose]) = match kind {
        Kind::Pod => ("pods", ALL),
        Kind::Deployment => ("deployments", ALL),
        Kind::StatefulSet => ("statefulsets", ALL),
        Kind::DaemonSet => ("daemonsets", ALL),
        Kind::ReplicaSet => ("replicasets", COMMANDS),
        Kind::ReplicationController => ("replicationcontrollers", COMMANDS),
        Kind::Job => ("jobs", COMMANDS),
        Kind::CronJob => ("cronjobs", ALL),
        Kind::Rollout => ("rollouts", ALL),
        Kind::LimitRange => ("limitranges", ALL),
        Kind::ResourceQuota => ("resourcequotas", ALL),
        Kind::Namespace => ("namespaces", ALL),
        Kind::Node => ("nodes", ALL),
        Kind::PriorityClass => ("priorityclasses", ALL),
        Kind::RuntimeClass => ("runtimeclasses", ALL),
        Kind::VerticalPodAutoscaler => ("verticalpodautoscalers", SCALING),
        Kind::PodDisruptionBudget => ("poddisruptionbudgets", SCALING),
        Kind::HorizontalPodAutoscaler => ("horizontalpodautoscalers", SCALING),
        Kind::ScaledObject => ("scaledobjects", SCALING),
        Kind::Role => ("roles", &[Check]),
        Kind::ClusterRole => ("clusterroles", &[Check]),
        Kind::RoleBinding => ("rolebindings", &[Check]),
        Kind::ClusterRoleBinding => ("clusterrolebindings", &[Check]),
        Kind::APIService => ("apiservices", &[Check]),
        Kind::ComputeClass => ("computeclasses", SCALING),
        Kind::CapacityQuota => ("capacityquotas", SCALING),
        Kind::NodePool => ("nodepools", SCALING),
        Kind::PodMetrics => ("pods", &[Resize, Autoscale]),
        _ => return None,
    };
    (purpose == Purpose::Snapshot || purposes.contains(&purpose)).then_some(resource)
}

pub(crate) fn plural(kind: Kind) -> Option<&'static str> {
    resource(kind, Purpose::Snapshot)
}

/// Whether every namespace is read. Nodes are shared, so what is added to them depends on all.
pub(super) fn is_cluster_wide(request: &ListsRequest) -> bool {
    request.all_namespaces || matches!(request.purpose, Purpose::Spillover | Purpose::Webhook)
}

/// Whether the pods of other namespaces are read, for the room that they hold on their nodes.
pub(super) fn has_other_pods(request: &ListsRequest) -> bool {
    request.purpose == Purpose::Resize && !is_cluster_wide(request)
}

pub(crate) fn lists(request: &ListsRequest) -> Result<Vec<ClusterList>, Unanswerable> {
    let (purpose, own) = (request.purpose, &request.namespace);
    if purpose != Purpose::Webhook && !dns::is_label(own) {
        return Err(Unanswerable::new(format!("{:?} is not a name that a namespace can have", clipped(own))));
    }
    let only = (!is_cluster_wide(request)).then_some(own);
    let list = |kind: Kind| {
        let whole = whole(kind, resource(kind, purpose)?);
        Some(match only {
            // A Role can grant this, and cannot grant the list.
            Some(own) if kind == Kind::Namespace => {
                ClusterList { title: format!("namespace {own}"), name: Some(own.clone()), ..whole }
            }
            _ => ClusterList { namespace: only.filter(|_| kind.is_namespaced()).cloned(), ..whole },
        })
    };
    let mut lists: Vec<_> = Kind::all().filter_map(list).collect();
    lists.extend(has_other_pods(request).then(|| ClusterList {
        title: OTHER_PODS.to_owned(),
        field_selector: Some(format!("metadata.namespace!={own},status.phase!=Succeeded,status.phase!=Failed")),
        ..whole(Kind::Pod, "pods")
    }));
    lists.extend(matches!(purpose, Purpose::Spillover | Purpose::Snapshot).then(|| ClusterList {
        title: format!("configmap {EXPANDER_CONFIG_MAP}"),
        kind: "ConfigMap".to_owned(),
        resource: "configmaps".to_owned(),
        api_versions: vec!["v1".to_owned()],
        namespace: Some("kube-system".to_owned()),
        name: Some(EXPANDER_CONFIG_MAP.to_owned()),
        ..ClusterList::default()
    }));
    Ok(lists)
}

fn whole(kind: Kind, resource: &str) -> ClusterList {
    let is_aggregated = kind == Kind::PodMetrics;
    let other = kind.other_api_version().filter(|_| kind != Kind::HorizontalPodAutoscaler);
    ClusterList {
        title: if is_aggregated { "pod metrics" } else { resource }.to_owned(),
        kind: kind.name().to_owned(),
        resource: resource.to_owned(),
        api_versions: [kind.api_version()].into_iter().chain(other).map(str::to_owned).collect(),
        is_aggregated,
        ..ClusterList::default()
    }
}
