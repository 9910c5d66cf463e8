//! A VerticalPodAutoscaler, as typed. `autoscale::vpa` validates and resolves it.

use super::{Name, Quantity, Timestamp, name_at, names_at, optional_name_at, quantity_at};
use crate::limits::{CONTAINERS_PER_POD, RESOURCES_PER_LIST};
use crate::manifest::Node;

#[derive(Clone, Debug, Default)]
pub(crate) struct Vpa {
    pub(crate) created: Option<Timestamp>,
    /// The kind and name in `targetRef`.
    pub(crate) target: Option<(Name, Name)>,
    pub(crate) update_policy: Option<UpdatePolicy>,
    pub(crate) container_policies: Vec<ContainerPolicy>,
    pub(crate) startup_boost: Option<StartupBoost>,
    pub(crate) recommenders: Vec<Name>,
    /// The containers whose annotation asks for whole cores.
    pub(crate) integer_cpu: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UpdateMode {
    Off,
    Initial,
    Recreate,
    Auto,
    InPlaceOrRecreate,
    InPlace,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct UpdatePolicy {
    pub(crate) mode: Option<Name>,
    pub(crate) min_replicas: Option<i64>,
    pub(crate) eviction_requirements: Vec<EvictionRequirement>,
    pub(crate) evict_after_oom_seconds: Option<i64>,
}

#[derive(Clone, Debug)]
pub(crate) struct EvictionRequirement {
    pub(crate) resources: Vec<Name>,
    pub(crate) change: Name,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ContainerPolicy {
    /// Its place in `containerPolicies`.
    pub(crate) index: usize,
    pub(crate) container_name: Name,
    pub(crate) mode: Option<Name>,
    pub(crate) min_allowed: Allowed,
    pub(crate) max_allowed: Allowed,
    pub(crate) controlled_resources: Option<Vec<Name>>,
    pub(crate) controlled_values: Option<Name>,
    pub(crate) oom_bump_up_ratio: Option<Quantity>,
    pub(crate) oom_min_bump_up: Option<Quantity>,
    pub(crate) memory_aggregation_interval_seconds: Option<i64>,
    pub(crate) memory_aggregation_interval_count: Option<i64>,
    pub(crate) startup_boost: Option<StartupBoost>,
}

/// Unlike a pod's resource list, a custom resource's is not rounded.
#[derive(Clone, Debug, Default)]
pub(crate) struct Allowed(pub(crate) Vec<(Name, Quantity)>);

#[derive(Clone, Debug)]
pub(crate) struct StartupBoost {
    pub(crate) cpu: Option<CpuBoost>,
}

#[derive(Clone, Debug)]
pub(crate) struct CpuBoost {
    pub(crate) boost_type: Name,
    pub(crate) factor: Option<i64>,
    pub(crate) quantity: Option<Quantity>,
    pub(crate) duration_seconds: Option<i64>,
}

impl Vpa {
    pub(crate) fn read(object: Node<'_>) -> Self {
        let spec = object.get("spec").unwrap_or(object);
        let policies = spec.get("resourcePolicy").into_iter().flat_map(|policy| policy.list("containerPolicies"));
        let annotations = object.at(&["metadata", "annotations"]).into_iter().flat_map(Node::entries);
        let integer_cpu = annotations.filter(|(_, value)| value.as_str() == Some("true")).filter_map(|(key, _)| {
            key.strip_prefix("vpa-post-processor.kubernetes.io/")?.strip_suffix("_integerCPU").map(Name::new)
        });
        Self {
            created: object.get("metadata").and_then(|meta| Timestamp::at(meta, "creationTimestamp")),
            target: spec.get("targetRef").map(|target| (name_at(target, "kind"), name_at(target, "name"))),
            update_policy: spec.get("updatePolicy").map(UpdatePolicy::read),
            container_policies: policies.take(CONTAINERS_PER_POD).enumerate().map(ContainerPolicy::read).collect(),
            startup_boost: StartupBoost::at(spec),
            recommenders: spec.list("recommenders").map(|recommender| name_at(recommender, "name")).collect(),
            integer_cpu: integer_cpu.take(CONTAINERS_PER_POD).collect(),
        }
    }

    /// One that names no mode of the VPA's is refused, and so does nothing.
    pub(crate) fn mode(&self) -> UpdateMode {
        let typed = self.update_policy.as_ref().and_then(|policy| policy.mode.as_deref());
        typed.map_or(UpdateMode::Recreate, |typed| UpdateMode::named(typed).unwrap_or(UpdateMode::Off))
    }

    /// `GetContainerResourcePolicy`: the first of that name, or else the last `*`. Entries are never merged.
    pub(crate) fn policy_for(&self, container: &str) -> Option<&ContainerPolicy> {
        let policies = || self.container_policies.iter();
        policies()
            .find(|policy| policy.container_name == container)
            .or_else(|| policies().rfind(|policy| policy.container_name == "*"))
    }

    /// Whether it recommends this resource for this container, whatever the update mode.
    pub(crate) fn controls(&self, container: &str, resource: &str) -> bool {
        self.policy_for(container).is_none_or(|policy| policy.controls(resource))
    }

    pub(crate) fn has_boost(&self) -> bool {
        self.startup_boost.is_some() || self.container_policies.iter().any(|policy| policy.startup_boost.is_some())
    }

    /// A container's own boost replaces the VPA's.
    pub(crate) fn boost_for(&self, container: &str) -> Option<&CpuBoost> {
        match self.policy_for(container) {
            Some(policy) if policy.is_off() => None,
            Some(ContainerPolicy { startup_boost: Some(boost), .. }) => boost.cpu.as_ref(),
            _ => self.startup_boost.as_ref()?.cpu.as_ref(),
        }
    }
}

impl UpdateMode {
    pub(crate) const ALL: [Self; 6] =
        [Self::Off, Self::Initial, Self::Recreate, Self::Auto, Self::InPlaceOrRecreate, Self::InPlace];

    pub(crate) fn name(self) -> &'static str {
        ["Off", "Initial", "Recreate", "Auto", "InPlaceOrRecreate", "InPlace"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }

    pub(crate) fn evicts(self) -> bool {
        matches!(self, Self::Recreate | Self::Auto | Self::InPlaceOrRecreate)
    }

    pub(crate) fn resizes(self) -> bool {
        matches!(self, Self::InPlaceOrRecreate | Self::InPlace)
    }
}

impl UpdatePolicy {
    fn read(node: Node<'_>) -> Self {
        let requirement = |node| EvictionRequirement {
            resources: names_at(node, "resources"),
            change: name_at(node, "changeRequirement"),
        };
        Self {
            mode: node.text("updateMode").map(Name::new),
            min_replicas: node.integer("minReplicas"),
            eviction_requirements: node
                .list("evictionRequirements")
                .take(RESOURCES_PER_LIST)
                .map(requirement)
                .collect(),
            evict_after_oom_seconds: node.integer("evictAfterOOMSeconds"),
        }
    }
}

impl ContainerPolicy {
    fn read((index, node): (usize, Node<'_>)) -> Self {
        Self {
            index,
            container_name: name_at(node, "containerName"),
            mode: optional_name_at(node, "mode"),
            min_allowed: Allowed::at(node, "minAllowed"),
            max_allowed: Allowed::at(node, "maxAllowed"),
            controlled_resources: node.get("controlledResources").map(|_| names_at(node, "controlledResources")),
            controlled_values: optional_name_at(node, "controlledValues"),
            oom_bump_up_ratio: quantity_at(node, "oomBumpUpRatio"),
            oom_min_bump_up: quantity_at(node, "oomMinBumpUp"),
            memory_aggregation_interval_seconds: node.integer("memoryAggregationIntervalSeconds"),
            memory_aggregation_interval_count: node.integer("memoryAggregationIntervalCount"),
            startup_boost: StartupBoost::at(node),
        }
    }

    /// Such as `spec.resourcePolicy.containerPolicies[0]`.
    pub(crate) fn path(&self) -> String {
        format!("spec.resourcePolicy.containerPolicies[{}]", self.index)
    }

    pub(crate) fn is_off(&self) -> bool {
        self.mode.as_deref() == Some("Off")
    }

    pub(crate) fn is_requests_only(&self) -> bool {
        self.controlled_values.as_deref() == Some("RequestsOnly")
    }

    pub(crate) fn controls(&self, resource: &str) -> bool {
        !self.is_off()
            && self.controlled_resources.as_ref().is_none_or(|names| names.iter().any(|name| name == resource))
    }
}

impl Allowed {
    fn at(node: Node<'_>, key: &str) -> Self {
        let entries = node.get(key).into_iter().flat_map(Node::entries).take(RESOURCES_PER_LIST);
        Self(entries.filter_map(|(name, value)| Some((name.into(), Quantity::read(value).ok()?))).collect())
    }

    pub(crate) fn get(&self, resource: &str) -> Option<Quantity> {
        self.0.iter().find(|(name, _)| name == resource).map(|(_, quantity)| *quantity)
    }
}

impl StartupBoost {
    fn at(holder: Node<'_>) -> Option<Self> {
        let cpu = holder.get("startupBoost")?.get("cpu").map(|cpu| CpuBoost {
            boost_type: name_at(cpu, "type"),
            factor: cpu.integer("factor"),
            quantity: quantity_at(cpu, "quantity"),
            duration_seconds: cpu.integer("durationSeconds"),
        });
        Some(Self { cpu })
    }
}
