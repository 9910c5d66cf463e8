//! The flags, feature gates and version of the VPA's three components, taken as one command line.

use std::ops::RangeInclusive;

use policy_api::Unanswerable;

use super::{Amounts, Resource};
use crate::model::{Quantity, Release, Scenario, parse_duration};
use crate::prose::clipped;

const MINORS: RangeInclusive<u8> = 4..=8;
const DAY: i64 = 86_400;
/// Durations and counts stay below this, so that their products fit.
const LARGEST: i64 = i32::MAX as i64;

/// Real flags that change no outcome that podfit models.
const INERT: [&str; 14] = [
    "v",
    "stderrthreshold",
    "address",
    "port",
    "kube-api-qps",
    "kube-api-burst",
    "leader-elect",
    "reload-cert",
    "register-webhook",
    "recommender-name",
    "humanize-memory",
    "memory-saver",
    "use-admission-controller-status",
    "webhook-failure-policy-fail",
];

#[derive(Clone, Debug)]
pub(crate) struct Flags {
    /// The VPA is 1.`minor`.
    pub(crate) minor: u8,
    pub(crate) recommender_interval: i64,
    cpu: EstimatorFlags,
    memory: EstimatorFlags,
    pub(crate) margin: f64,
    /// What a pod's containers share as their floor.
    pub(super) pod_minimum: Amounts,
    pub(crate) max_allowed: Amounts,
    pub(super) memory_aggregation_interval: i64,
    pub(super) memory_aggregation_interval_count: i64,
    pub(super) oom_bump_up_ratio: f64,
    pub(super) oom_min_bump_up: i64,
    pub(super) integer_cpu: bool,

    pub(crate) updater_interval: i64,
    pub(crate) min_replicas: i64,
    pub(super) eviction_tolerance: f64,
    /// Pods a second. There is no limit unless it is positive.
    pub(super) eviction_rate_limit: f64,
    pub(super) eviction_rate_burst: i64,
    pub(super) update_threshold: f64,
    pub(super) lifetime_threshold: i64,
    pub(super) evict_after_oom: i64,
    pub(crate) in_place_skips_budget: bool,
    pub(super) max_cpu_boost: i64,

    pub(super) in_place_or_recreate: bool,
    pub(crate) in_place: bool,
    pub(crate) cpu_startup_boost: bool,
    pub(super) per_vpa_config: bool,
}

/// What is set for CPU and for memory apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EstimatorFlags {
    /// Of the lower bound, the target and the upper bound.
    pub(crate) percentiles: [f64; 3],
    pub(super) half_life: i64,
    pub(super) confidence_interval: i64,
    pub(super) round_to: i64,
}

impl Default for Flags {
    fn default() -> Self {
        let estimator =
            EstimatorFlags { percentiles: [0.5, 0.9, 0.95], half_life: DAY, confidence_interval: DAY, round_to: 1 };
        Self {
            minor: *MINORS.end(),
            recommender_interval: 60,
            cpu: estimator,
            memory: estimator,
            margin: 0.15,
            pod_minimum: Amounts { cpu: 25, memory: 250 << 20 },
            max_allowed: Amounts::default(),
            memory_aggregation_interval: DAY,
            memory_aggregation_interval_count: 8,
            oom_bump_up_ratio: 1.2,
            oom_min_bump_up: 100 << 20,
            integer_cpu: false,
            updater_interval: 60,
            min_replicas: 2,
            eviction_tolerance: 0.5,
            eviction_rate_limit: -1.0,
            eviction_rate_burst: 1,
            update_threshold: 0.1,
            lifetime_threshold: DAY / 2,
            evict_after_oom: 600,
            in_place_skips_budget: false,
            max_cpu_boost: 0,
            in_place_or_recreate: true,
            in_place: false,
            cpu_startup_boost: false,
            per_vpa_config: false,
        }
    }
}

/// Where a flag's value goes, and what it may be.
enum Slot<'a> {
    Switch(&'a mut bool),
    Duration(&'a mut i64, i64),
    Count(&'a mut i64, i64),
    /// A number of units, each of so many millicores or bytes.
    Amount(&'a mut i64, f64),
    Quantity(&'a mut i64, Resource),
    Number(&'a mut f64, RangeInclusive<f64>),
}

impl Flags {
    /// From the Scenario's `vpaVersion` and `vpaFlags`.
    pub(crate) fn of(scenario: &Scenario) -> Result<Self, Unanswerable> {
        let mut flags = Self::default();
        if let Some(version) = &scenario.vpa_version {
            flags.minor = Release::minor_of(version).filter(|minor| MINORS.contains(minor)).ok_or_else(|| {
                Unanswerable::new(format!("podfit does not know VPA {:?}", clipped(version)))
                    .with_choices(MINORS.map(|minor| format!("1.{minor}")))
            })?;
            flags.in_place_or_recreate = flags.minor >= 5;
        }
        scenario.vpa_flags.iter().try_for_each(|flag| flags.set(flag))?;
        Ok(flags)
    }

    pub(crate) fn estimator(&self, resource: Resource) -> &EstimatorFlags {
        match resource {
            Resource::Cpu => &self.cpu,
            Resource::Memory => &self.memory,
        }
    }

    fn set(&mut self, flag: &str) -> Result<(), Unanswerable> {
        let bare = flag.trim().trim_start_matches('-');
        let (name, value) = bare.split_once('=').unwrap_or((bare, "true"));
        if name == "feature-gates" {
            return value.split(',').filter(|gate| !gate.is_empty()).try_for_each(|gate| self.set_gate(gate.trim()));
        }
        let minor = self.minor;
        let mut slots = self.slots();
        let mut names: Vec<_> = slots.iter().map(|(name, ..)| *name).collect();
        match slots.iter_mut().find(|(known, since, _)| *known == name && *since <= minor) {
            Some((.., slot)) => slot.fill(value).ok_or_else(|| {
                Unanswerable::new(format!("vpaFlags: --{name} takes {}, not {:?}", slot.wanted(), clipped(value)))
            }),
            None if INERT.contains(&name) => Ok(()),
            None => {
                let unknown = clipped(name);
                names.retain(|known| *known != name);
                names.sort_by_cached_key(|known| strsim::osa_distance(known, &unknown));
                Err(Unanswerable::new(format!("vpaFlags: podfit knows no flag --{unknown} in VPA 1.{minor}"))
                    .with_choices(names.iter().take(3).map(|name| format!("--{name}"))))
            }
        }
    }

    fn set_gate(&mut self, setting: &str) -> Result<(), Unanswerable> {
        let minor = self.minor;
        let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
        let mut gates = vec![
            ("InPlaceOrRecreate", minor <= 6, &mut self.in_place_or_recreate),
            ("InPlace", minor >= 7, &mut self.in_place),
            ("CPUStartupBoost", minor >= 7, &mut self.cpu_startup_boost),
            ("PerVPAConfig", minor >= 6, &mut self.per_vpa_config),
        ];
        gates.retain(|(_, exists, _)| *exists);
        let Some((.., gate)) = gates.iter_mut().find(|(known, ..)| *known == name) else {
            let message = format!("vpaFlags: podfit knows no feature gate {:?} in VPA 1.{minor}", clipped(name));
            return Err(Unanswerable::new(message).with_choices(gates.iter().map(|(name, ..)| *name)));
        };
        let wrong = || Unanswerable::new(format!("vpaFlags: feature gate {name} takes =true or =false"));
        Slot::Switch(gate).fill(value).ok_or_else(wrong)
    }

    /// Each flag with the first version that has it.
    fn slots(&mut self) -> Vec<(&'static str, u8, Slot<'_>)> {
        use Slot::{Amount, Count, Duration, Number, Quantity, Switch};
        let fraction = |field| Number(field, 0.0..=1.0);
        let [cpu_lower, cpu_target, cpu_upper] = &mut self.cpu.percentiles;
        let [memory_lower, memory_target, memory_upper] = &mut self.memory.percentiles;
        vec![
            ("recommender-interval", 0, Duration(&mut self.recommender_interval, 1)),
            ("target-cpu-percentile", 0, fraction(cpu_target)),
            ("target-memory-percentile", 0, fraction(memory_target)),
            ("recommendation-lower-bound-cpu-percentile", 0, fraction(cpu_lower)),
            ("recommendation-lower-bound-memory-percentile", 0, fraction(memory_lower)),
            ("recommendation-upper-bound-cpu-percentile", 0, fraction(cpu_upper)),
            ("recommendation-upper-bound-memory-percentile", 0, fraction(memory_upper)),
            ("recommendation-margin-fraction", 0, Number(&mut self.margin, 0.0..=1000.0)),
            ("pod-recommendation-min-cpu-millicores", 0, Amount(&mut self.pod_minimum.cpu, 1.0)),
            ("pod-recommendation-min-memory-mb", 0, Amount(&mut self.pod_minimum.memory, 1_048_576.0)),
            ("cpu-histogram-decay-half-life", 0, Duration(&mut self.cpu.half_life, 1)),
            ("memory-histogram-decay-half-life", 0, Duration(&mut self.memory.half_life, 1)),
            ("confidence-interval-cpu", 0, Duration(&mut self.cpu.confidence_interval, 1)),
            ("confidence-interval-memory", 0, Duration(&mut self.memory.confidence_interval, 1)),
            ("memory-aggregation-interval", 0, Duration(&mut self.memory_aggregation_interval, 1)),
            ("memory-aggregation-interval-count", 0, Count(&mut self.memory_aggregation_interval_count, 1)),
            ("oom-bump-up-ratio", 0, Number(&mut self.oom_bump_up_ratio, 1.0..=1000.0)),
            ("oom-min-bump-up-bytes", 0, Amount(&mut self.oom_min_bump_up, 1.0)),
            ("round-cpu-millicores", 4, Count(&mut self.cpu.round_to, 1)),
            ("round-memory-bytes", 5, Count(&mut self.memory.round_to, 1)),
            ("container-recommendation-max-allowed-cpu", 4, Quantity(&mut self.max_allowed.cpu, Resource::Cpu)),
            (
                "container-recommendation-max-allowed-memory",
                4,
                Quantity(&mut self.max_allowed.memory, Resource::Memory),
            ),
            ("cpu-integer-post-processor-enabled", 0, Switch(&mut self.integer_cpu)),
            ("updater-interval", 0, Duration(&mut self.updater_interval, 1)),
            ("min-replicas", 0, Count(&mut self.min_replicas, 0)),
            ("eviction-tolerance", 0, fraction(&mut self.eviction_tolerance)),
            ("eviction-rate-limit", 0, Number(&mut self.eviction_rate_limit, -1.0..=1_000_000.0)),
            ("eviction-rate-burst", 0, Count(&mut self.eviction_rate_burst, 1)),
            ("pod-update-threshold", 0, Number(&mut self.update_threshold, 0.0..=1000.0)),
            ("in-recommendation-bounds-eviction-lifetime-threshold", 0, Duration(&mut self.lifetime_threshold, 0)),
            ("evict-after-oom-threshold", 0, Duration(&mut self.evict_after_oom, 0)),
            ("in-place-skip-disruption-budget", 6, Switch(&mut self.in_place_skips_budget)),
            ("max-allowed-cpu-boost", 7, Quantity(&mut self.max_cpu_boost, Resource::Cpu)),
        ]
    }
}

impl Slot<'_> {
    fn fill(&mut self, text: &str) -> Option<()> {
        let within = |value: i64, least: i64| (least..=LARGEST).contains(&value).then_some(value);
        match self {
            Self::Switch(field) => **field = text.to_ascii_lowercase().parse().ok()?,
            Self::Duration(field, least) => {
                **field = within(parse_duration(text).ok()?.as_secs().try_into().ok()?, *least)?;
            }
            Self::Count(field, least) => **field = within(text.parse().ok()?, *least)?,
            Self::Amount(field, unit) => {
                **field = super::amounts::amount(text.parse().ok().filter(|units: &f64| *units >= 0.0)? * *unit);
            }
            Self::Quantity(field, resource) => {
                **field = resource.amount(text.parse().ok().filter(|quantity: &Quantity| !quantity.is_negative())?);
            }
            Self::Number(field, range) => **field = text.parse().ok().filter(|value| range.contains(value))?,
        }
        Some(())
    }

    fn wanted(&self) -> String {
        match self {
            Self::Switch(_) => "true or false".to_owned(),
            Self::Duration(..) => "a duration such as 10m or 24h".to_owned(),
            Self::Count(_, least) => format!("a whole number from {least} to {LARGEST}"),
            Self::Amount(..) => "a number that is not negative".to_owned(),
            Self::Quantity(..) => "a quantity such as 4 or 8Gi".to_owned(),
            Self::Number(_, range) => format!("a number from {} to {}", range.start(), range.end()),
        }
    }
}
