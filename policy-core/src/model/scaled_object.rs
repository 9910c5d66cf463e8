//! KEDA's ScaledObject, as typed but for its target's kind.

use super::{
    Behavior, CrossVersionRef, Kind, Name, Timestamp, as_typed, int32_at, name_at, optional_name_at, scalar_at,
};
use crate::manifest::Node;

#[derive(Clone, Debug)]
pub(crate) struct ScaledObject {
    pub(crate) target: CrossVersionRef,
    pub(crate) min_replica_count: Option<i32>,
    pub(crate) max_replica_count: Option<i32>,
    pub(crate) idle_replica_count: Option<i32>,
    pub(crate) polling_interval: Option<i32>,
    pub(crate) cooldown_period: Option<i32>,
    pub(crate) initial_cooldown_period: Option<i32>,
    pub(crate) fallback: Option<Fallback>,
    pub(crate) hpa_name: Option<Name>,
    pub(crate) behavior: Option<Behavior>,
    pub(crate) scaling_modifiers: Option<ScalingModifiers>,
    pub(crate) triggers: Vec<Trigger>,
    pub(crate) created: Option<Timestamp>,
    pub(crate) last_active: Option<Timestamp>,
    /// From `status.health`: each metric's name and its failures in a row.
    pub(crate) failures: Vec<(Name, i32)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Fallback {
    pub(crate) failure_threshold: i32,
    pub(crate) replicas: i32,
    pub(crate) behavior: Option<Name>,
}

#[derive(Clone, Debug)]
pub(crate) struct ScalingModifiers {
    pub(crate) formula: Name,
    pub(crate) target: Option<Name>,
    pub(crate) activation_target: Option<Name>,
    pub(crate) metric_type: Option<Name>,
}

#[derive(Clone, Debug)]
pub(crate) struct Trigger {
    pub(crate) kind: Name,
    pub(crate) name: Option<Name>,
    pub(crate) metric_type: Option<Name>,
    pub(crate) use_cached_metrics: bool,
    metadata: Vec<(Name, Name)>,
}

impl ScaledObject {
    pub(crate) fn max_replicas(&self) -> i32 {
        self.max_replica_count.unwrap_or(100)
    }

    pub(crate) fn read(object: Node<'_>) -> Self {
        let spec = object.get("spec").unwrap_or(object);
        let mut target = spec.get("scaleTargetRef").map(CrossVersionRef::read).unwrap_or_default();
        for (field, default) in
            [(&mut target.kind, Kind::Deployment.name()), (&mut target.api_version, Kind::Deployment.api_version())]
        {
            if field.is_empty() {
                *field = default.into();
            }
        }
        let config = spec.at(&["advanced", "horizontalPodAutoscalerConfig"]);
        let modifiers = spec.at(&["advanced", "scalingModifiers"]).filter(|node| node.entries().len() > 0);
        let health = object.at(&["status", "health"]).into_iter().flat_map(Node::entries);
        Self {
            target,
            min_replica_count: int32_at(spec, "minReplicaCount"),
            max_replica_count: int32_at(spec, "maxReplicaCount"),
            idle_replica_count: int32_at(spec, "idleReplicaCount"),
            polling_interval: int32_at(spec, "pollingInterval"),
            cooldown_period: int32_at(spec, "cooldownPeriod"),
            initial_cooldown_period: int32_at(spec, "initialCooldownPeriod"),
            fallback: spec.get("fallback").map(|node| Fallback {
                failure_threshold: int32_at(node, "failureThreshold").unwrap_or(0),
                replicas: int32_at(node, "replicas").unwrap_or(0),
                behavior: optional_name_at(node, "behavior"),
            }),
            hpa_name: config.and_then(|config| optional_name_at(config, "name")),
            behavior: config.and_then(|config| config.get("behavior")).map(Behavior::read),
            scaling_modifiers: modifiers.map(|node| ScalingModifiers {
                formula: name_at(node, "formula"),
                target: scalar_at(node, "target"),
                activation_target: scalar_at(node, "activationTarget"),
                metric_type: optional_name_at(node, "metricType"),
            }),
            triggers: spec.list("triggers").map(Trigger::read).collect(),
            created: object.get("metadata").and_then(|meta| Timestamp::at(meta, "creationTimestamp")),
            last_active: object.get("status").and_then(|status| Timestamp::at(status, "lastActiveTime")),
            failures: health
                .filter_map(|(name, node)| Some((name.into(), int32_at(node, "numberOfFailures")?)))
                .collect(),
        }
    }
}

impl Trigger {
    fn read(node: Node<'_>) -> Self {
        let metadata = node.get("metadata").into_iter().flat_map(Node::entries);
        Self {
            kind: name_at(node, "type"),
            name: optional_name_at(node, "name"),
            metric_type: optional_name_at(node, "metricType"),
            use_cached_metrics: node.flag("useCachedMetrics"),
            metadata: metadata.map(|(key, value)| (key.into(), as_typed(value).into())).collect(),
        }
    }

    /// From its `metadata`, unless empty.
    pub(crate) fn setting(&self, key: &str) -> Option<&str> {
        self.metadata.iter().find(|(known, value)| known == key && !value.is_empty()).map(|(_, value)| value.trim())
    }

    /// Whether it becomes a Resource metric, which KEDA itself never reads.
    pub(crate) fn is_resource(&self) -> bool {
        super::RESIZABLE.contains(&self.kind.as_str())
    }
}
