//! One VPA resolved against one pod template, so that a pass looks nothing up by name.

use super::capping::LimitRanges;
use super::{Amounts, Flags, Resource, Size};
use crate::model::{Container, CpuBoost, LimitRange, Name, Object, PodSpec, UpdateMode, Vpa};

#[derive(Clone, Debug)]
pub(crate) struct Config {
    pub(crate) flags: Flags,
    pub(crate) mode: UpdateMode,
    /// One for each of the template's `containers`.
    pub(crate) containers: Vec<ContainerConfig>,
    pub(crate) min_replicas: i64,
    pub(super) evict_after_oom: i64,
    pub(super) requirements: Vec<Requirement>,
    pub(super) limit_ranges: LimitRanges,
}

#[derive(Clone, Debug)]
pub(crate) struct ContainerConfig {
    pub(crate) name: Name,
    /// Its size before the VPA's patch.
    pub(crate) template: Size,
    pub(crate) is_off: bool,
    /// False for one that a later webhook injects, which gets a recommendation but no patch and triggers no update.
    pub(crate) is_observed: bool,
    /// For CPU and for memory.
    is_controlled: [bool; 2],
    pub(crate) is_requests_only: bool,
    pub(crate) min_allowed: Amounts,
    pub(crate) max_allowed: Amounts,
    /// `maxAllowed`, or the flag where that has no key. Only the recommender knows the flag.
    pub(crate) recommender_max: Amounts,
    pub(super) wants_whole_cores: bool,
    pub(super) restarts_on_resize: bool,
    pub(super) oom_bump_up_ratio: f64,
    pub(super) oom_min_bump_up: i64,
    pub(super) memory_window: i64,
    /// How long its history outlives its last sample.
    pub(super) expiry: i64,
    pub(super) boost: Option<BoostConfig>,
}

/// The boosted request is `base * factor + extra`.
#[derive(Clone, Copy, Debug)]
pub(super) struct BoostConfig {
    pub(super) factor: i64,
    pub(super) extra: i64,
    pub(super) duration: i64,
}

/// One of `evictionRequirements`.
#[derive(Clone, Debug)]
pub(super) struct Requirement {
    pub(super) resources: Vec<Resource>,
    /// How the target must compare with the request.
    pub(super) change: std::cmp::Ordering,
}

impl Config {
    /// `template` is the pod as the webhook gets it, after defaults. `Vpa::default()` is a VPA with no policy.
    pub(crate) fn new(vpa: &Vpa, flags: &Flags, template: &PodSpec, limit_ranges: &[Object<LimitRange>]) -> Self {
        let policy = vpa.update_policy.clone().unwrap_or_default();
        let requirements = policy.eviction_requirements.iter().map(|requirement| {
            let is_listed = |resource: &Resource| requirement.resources.iter().any(|name| name == resource.name());
            let is_higher = requirement.change == "TargetHigherThanRequests";
            Requirement {
                resources: Resource::BOTH.into_iter().filter(is_listed).collect(),
                change: if is_higher { std::cmp::Ordering::Greater } else { std::cmp::Ordering::Less },
            }
        });
        Self {
            flags: flags.clone(),
            mode: vpa.mode(),
            containers: template
                .containers
                .iter()
                .map(|container| ContainerConfig::new(vpa, flags, container))
                .collect(),
            min_replicas: policy.min_replicas.unwrap_or(flags.min_replicas),
            evict_after_oom: policy
                .evict_after_oom_seconds
                .filter(|_| flags.per_vpa_config)
                .unwrap_or(flags.evict_after_oom),
            requirements: requirements.collect(),
            limit_ranges: LimitRanges::new(limit_ranges),
        }
    }
}

impl ContainerConfig {
    fn new(vpa: &Vpa, flags: &Flags, container: &Container) -> Self {
        let policy = vpa.policy_for(&container.name).cloned().unwrap_or_default();
        let overrides = Some(&policy).filter(|_| flags.per_vpa_config);
        let count = |value: Option<i64>, flag| value.map_or(flag, |value| value.clamp(1, i32::MAX.into()));
        let memory_window = count(
            overrides.and_then(|policy| policy.memory_aggregation_interval_seconds),
            flags.memory_aggregation_interval,
        );
        let windows = count(
            overrides.and_then(|policy| policy.memory_aggregation_interval_count),
            flags.memory_aggregation_interval_count,
        );
        let max = |resource: Resource| policy.max_allowed.get(resource.name()).map(|max| resource.amount(max));
        Self {
            name: container.name.clone(),
            template: Size::of(&container.resources),
            is_off: policy.is_off(),
            is_observed: true,
            is_controlled: Resource::BOTH.map(|resource| policy.controls(resource.name())),
            is_requests_only: policy.is_requests_only(),
            min_allowed: Amounts::from_fn(|resource| {
                policy.min_allowed.get(resource.name()).map_or(0, |min| resource.amount(min))
            }),
            max_allowed: Amounts::from_fn(|resource| max(resource).unwrap_or(0)),
            recommender_max: Amounts::from_fn(|resource| max(resource).unwrap_or(flags.max_allowed[resource])),
            wants_whole_cores: flags.integer_cpu && vpa.integer_cpu.contains(&container.name),
            restarts_on_resize: Resource::BOTH.iter().any(|resource| container.restarts_for(resource.name())),
            oom_bump_up_ratio: overrides
                .and_then(|policy| policy.oom_bump_up_ratio)
                .map_or(flags.oom_bump_up_ratio, |ratio| ratio.milli_value() as f64 / 1000.0),
            oom_min_bump_up: overrides
                .and_then(|policy| policy.oom_min_bump_up)
                .map_or(flags.oom_min_bump_up, |bump| Resource::Memory.amount(bump)),
            memory_window,
            expiry: memory_window * windows,
            boost: vpa.boost_for(&container.name).filter(|_| flags.cpu_startup_boost).and_then(BoostConfig::new),
        }
    }

    pub(crate) fn controls(&self, resource: Resource) -> bool {
        self.is_controlled[resource as usize]
    }
}

impl BoostConfig {
    fn new(boost: &CpuBoost) -> Option<Self> {
        let (factor, extra) = match boost.boost_type.as_str() {
            "Factor" => (boost.factor?.max(1), 0),
            "Quantity" => (1, Resource::Cpu.amount(boost.quantity?)),
            _ => return None,
        };
        Some(Self { factor, extra, duration: boost.duration_seconds.unwrap_or(0).max(0) })
    }
}
