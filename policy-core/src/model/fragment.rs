//! What a document without `kind` is a part of, told from its shape.

use super::{Kind, MetricKind};
use crate::manifest::Step::{Index, Key};
use crate::manifest::schema::Struct;
use crate::manifest::{Node, Step};

pub(super) struct Fragment<'t> {
    pub(super) kind: Kind,
    pub(super) node: Node<'t>,
    /// From the whole object down to `node`.
    pub(super) graft: &'static [Step<'static>],
}

const SPEC: &[Step<'_>] = &[Key("spec")];
const CONTAINERS: &[Step<'_>] = &[Key("spec"), Key("containers")];
const CONTAINER: &[Step<'_>] = &[Key("spec"), Key("containers"), Index(0)];
const RESOURCES: &[Step<'_>] = &[Key("spec"), Key("containers"), Index(0), Key("resources")];

pub(super) fn recognise(node: Node<'_>) -> Option<Fragment<'_>> {
    let found = |kind, graft| Some(Fragment { kind, node, graft });
    // What a kubelet serves at /configz, or a few lines of its file.
    let kubelet = node.get("kubeletconfig").unwrap_or(node);
    if node.get("kubeletconfig").is_some()
        || node.entries().any(|(key, _)| key.ends_with("ManagerPolicy") || key == "memorySwap")
    {
        return Some(Fragment { kind: Kind::KubeletConfiguration, node: kubelet, graft: &[] });
    }
    if let Some(kind) = node.get("spec").and_then(kind_of_spec) {
        return found(kind, &[]);
    }
    if let Some(kind) = kind_of_spec(node) {
        return found(kind, SPEC);
    }
    if node.get("scaleUp").or(node.get("scaleDown")).is_some() {
        return found(Kind::HorizontalPodAutoscaler, &[Key("spec"), Key("behavior")]);
    }
    if node.items().len() > 0 && node.items().all(is_metric) {
        return found(Kind::HorizontalPodAutoscaler, &[Key("spec"), Key("metrics")]);
    }
    if node.items().len() > 0 && node.items().all(is_rung) {
        return found(Kind::ComputeClass, &[Key("spec"), Key("priorities")]);
    }
    if node.is_list() {
        return found(Kind::Pod, CONTAINERS).filter(|_| node.items().len() > 0 && node.items().all(is_container));
    }
    if node.get("containerPolicies").is_some() {
        return found(Kind::VerticalPodAutoscaler, &[Key("spec"), Key("resourcePolicy")]);
    }
    if node.get("updateMode").is_some() {
        return found(Kind::VerticalPodAutoscaler, &[Key("spec"), Key("updatePolicy")]);
    }
    if is_container(node) {
        return found(Kind::Pod, CONTAINER);
    }
    if is_resources(node) {
        return found(Kind::Pod, RESOURCES);
    }
    if node.at(&["spec", "resources"]).is_some_and(is_resources) && node.get("apiVersion").is_none() {
        return found(Kind::Pod, &[]);
    }
    // Helm values, where `resources` stands among keys of the chart's own.
    node.get("resources").filter(|node| is_resources(*node)).map(|node| Fragment {
        kind: Kind::Pod,
        node,
        graft: RESOURCES,
    })
}

fn kind_of_spec(spec: Node<'_>) -> Option<Kind> {
    let has = |key| spec.get(key).is_some();
    if let Some(pod) = spec.at(&["template", "spec"]) {
        let runs_once = matches!(pod.text("restartPolicy"), Some("Never" | "OnFailure"));
        return Some(match () {
            () if has("serviceName") || has("volumeClaimTemplates") || has("podManagementPolicy") => Kind::StatefulSet,
            () if runs_once || has("backoffLimit") || has("completions") || has("parallelism") => Kind::Job,
            () if has("updateStrategy") => {
                if has("replicas") {
                    Kind::StatefulSet
                } else {
                    Kind::DaemonSet
                }
            }
            () if spec.at(&["strategy", "canary"]).or(spec.at(&["strategy", "blueGreen"])).is_some() => Kind::Rollout,
            () => Kind::Deployment,
        });
    }
    match () {
        () if has("jobTemplate") => Some(Kind::CronJob),
        () if has("containers") || has("initContainers") => Some(Kind::Pod),
        () if ["resourcePolicy", "updatePolicy", "startupBoost"].into_iter().any(has) => {
            Some(Kind::VerticalPodAutoscaler)
        }
        () if has("selector") && (has("minAvailable") || has("maxUnavailable")) => Some(Kind::PodDisruptionBudget),
        () if spec.list("triggers").any(|trigger| trigger.get("metadata").is_some()) => Some(Kind::ScaledObject),
        () if has("scaleTargetRef") || has("maxReplicas") || has("targetCPUUtilizationPercentage") => {
            Some(Kind::HorizontalPodAutoscaler)
        }
        () if spec.get("behavior").is_some_and(Node::is_map) || spec.list("metrics").any(is_metric) => {
            Some(Kind::HorizontalPodAutoscaler)
        }
        () if is_capacity_quota(spec) => Some(Kind::CapacityQuota),
        () if spec.list("priorities").any(is_rung) || has("nodePoolAutoCreation") || has("activeMigration") => {
            Some(Kind::ComputeClass)
        }
        () if has("hard") => Some(Kind::ResourceQuota),
        () if spec.list("limits").any(|item| item.get("type").is_some()) => Some(Kind::LimitRange),
        () => None,
    }
}

/// Every key is one of the struct's, or close to one.
fn fits(node: Node<'_>, struct_name: &str) -> bool {
    let Some(schema) = Struct::named(struct_name) else { return false };
    let is_known = |key| schema.field(key).is_some() || super::strict::advise(key, schema, &[]).is_some();
    node.entries().len() > 0 && node.entries().all(|(key, _)| is_known(key))
}

/// A container's `limits` has no `resources` in it, and no `selector` beside it.
fn is_capacity_quota(spec: Node<'_>) -> bool {
    let Some(limits) = spec.get("limits").filter(|limits| limits.is_map()) else { return false };
    limits.get("resources").is_some_and(Node::is_map)
        || (spec.get("selector").is_some() && fits(spec, "CapacityQuota.spec"))
}

fn is_rung(node: Node<'_>) -> bool {
    const SIGNS: [&str; 8] =
        ["machineFamily", "machineType", "nodepools", "podFamily", "minCores", "spot", "gpu", "tpu"];
    SIGNS.into_iter().any(|key| node.get(key).is_some()) && node.get("name").is_none()
}

fn is_metric(node: Node<'_>) -> bool {
    MetricKind::ALL.into_iter().any(|kind| node.get(kind.key()).is_some_and(Node::is_map)) && fits(node, "MetricSpec")
}

fn is_resources(node: Node<'_>) -> bool {
    fits(node, "ResourceRequirements") && node.entries().any(|(_, list)| list.is_map())
}

fn is_container(node: Node<'_>) -> bool {
    let is_sized = node.entries().any(|(key, _)| key.to_ascii_lowercase().starts_with("res"));
    let image = node.get("image");
    fits(node, "Container") && image.map_or(is_sized, |image| image.as_str().is_some())
}
