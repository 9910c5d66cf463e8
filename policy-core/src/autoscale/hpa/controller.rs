//! `reconcileAutoscaler`, as a step function that neither allocates nor formats.

use super::calculator::Calculator;
use super::history::{Pick, Window};
use super::limits::Policies;
use super::{
    AbleToScale, Conditions, Failure, MetricSource, Rate, Reading, ScalingActive, ScalingLimited, Settings, Target,
    Tolerances, defaulted,
};
use crate::model::{Gate, HpaSpec, Release, ScalingRules};

/// The target's `scale` subresource.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub(crate) replicas: i32,
    /// How many pods exist, which differs during a rollout.
    pub(crate) status_replicas: i32,
    /// `InvalidSelector` or `AmbiguousSelector`.
    pub(crate) selector_fault: Option<ScalingActive>,
}

impl Scale {
    pub(crate) fn new(replicas: i32, status_replicas: i32) -> Self {
        Self { replicas, status_replicas, selector_fault: None }
    }
}

/// What one sync did, with each figure on the way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sync<'a> {
    /// The target's count after the sync.
    pub(crate) replicas: i32,
    pub(crate) conditions: Conditions,
    /// In the spec's order. Empty if the sync stopped before it read them.
    pub(crate) metrics: &'a [Result<Reading, Failure>],
    /// The largest proposal. Absent if the metrics decided nothing.
    pub(crate) proposal: Option<i32>,
    /// That proposal after the stabilization windows.
    pub(crate) stabilized: Option<i32>,
    /// Present if a limit on the rate applied to the direction taken.
    pub(crate) rate: Option<Rate>,
}

/// One HPA with all that the controller remembers of it.
#[derive(Clone, Debug)]
pub(crate) struct Controller {
    spec: HpaSpec,
    settings: Settings,
    targets: Vec<Option<Target>>,
    tolerances: Tolerances,
    up_window: Window,
    down_window: Window,
    /// Present with `behavior`.
    policies: Option<Policies>,
    has_history: bool,
    /// From 1.36 it leaves zero only if it went there itself.
    minds_who_zeroed: bool,
    can_scale_to_zero: bool,
    is_scaled_to_zero: bool,
    readings: Vec<Result<Reading, Failure>>,
}

impl Controller {
    /// Takes a spec as typed, and defaults it. It should be one without `faults`.
    pub(crate) fn new(spec: &HpaSpec, settings: Settings, release: Release) -> Self {
        let spec = defaulted(spec, release);
        let behavior = spec.behavior.as_ref();
        let (up, down) = (behavior.map(|rules| &rules.scale_up), behavior.map(|rules| &rules.scale_down));
        let window = |rules: Option<&ScalingRules>| rules?.stabilization_window.map(i64::from);
        let tolerance = |rules: Option<&ScalingRules>| {
            rules.and_then(|rules| rules.tolerance).map_or(settings.tolerance, Tolerances::approximate)
        };
        Self {
            settings,
            targets: spec.metrics.iter().map(Target::of).collect(),
            tolerances: Tolerances { down: tolerance(down), up: tolerance(up) },
            up_window: Window::new(window(up).unwrap_or(0), Pick::Lowest),
            down_window: Window::new(window(down).unwrap_or(settings.downscale_stabilization), Pick::Highest),
            policies: behavior.map(Policies::new),
            has_history: false,
            minds_who_zeroed: release.is_at_least(36),
            can_scale_to_zero: release.has(Gate::HPAScaleToZero),
            is_scaled_to_zero: false,
            readings: Vec::with_capacity(spec.metrics.len()),
            spec,
        }
    }

    /// Defaulted.
    pub(crate) fn spec(&self) -> &HpaSpec {
        &self.spec
    }

    pub(crate) fn min_replicas(&self) -> i32 {
        self.spec.min_replicas.unwrap_or(1)
    }

    pub(crate) fn tolerances(&self) -> Tolerances {
        self.tolerances
    }

    /// The stabilization window for a direction, in seconds.
    pub(crate) fn window(&self, is_up: bool) -> i64 {
        if is_up { self.up_window.seconds } else { self.down_window.seconds }
    }

    /// Takes over the `ScaledToZero` condition of an HPA that already exists.
    pub(crate) fn resume(&mut self, is_scaled_to_zero: bool) {
        self.is_scaled_to_zero = is_scaled_to_zero && self.can_scale_to_zero;
    }

    /// `now` must not go back.
    pub(crate) fn sync(&mut self, now: i64, scale: Scale, source: &impl MetricSource) -> Sync<'_> {
        let (current, min, max) = (scale.replicas, self.min_replicas(), self.spec.max_replicas);
        let conditions =
            Conditions { able_to_scale: AbleToScale::SucceededGetScale, scaling_active: None, scaling_limited: None };
        let mut sync =
            Sync { replicas: current, conditions, metrics: &[], proposal: None, stabilized: None, rate: None };
        self.readings.clear();
        if !std::mem::replace(&mut self.has_history, true) {
            self.up_window.enter(now, current);
            self.down_window.enter(now, current);
        }

        let may_leave_zero = if self.minds_who_zeroed { self.is_scaled_to_zero } else { min == 0 };
        if current == 0 && !may_leave_zero {
            sync.conditions.scaling_active = Some(ScalingActive::ScalingDisabled);
        } else if current > max {
            sync.replicas = max;
        } else if current < min && current != 0 {
            sync.replicas = min;
        } else {
            let proposal = self.propose(now, scale, source);
            sync.conditions.scaling_active = Some(proposal.err().unwrap_or(ScalingActive::ValidMetricFound));
            if let Ok(proposal) = proposal {
                self.normalize(now, current, proposal, &mut sync);
            }
        }

        if sync.replicas != current {
            sync.conditions.able_to_scale = AbleToScale::SucceededRescale;
            self.is_scaled_to_zero = sync.replicas == 0;
            if let Some(policies) = &mut self.policies {
                policies.store(now, current, sync.replicas);
            }
        }
        Sync { metrics: &self.readings, ..sync }
    }

    /// `computeReplicasForMetrics`: a metric that fails stops a scale-down, and not a scale-up.
    fn propose(&mut self, now: i64, scale: Scale, source: &impl MetricSource) -> Result<i32, ScalingActive> {
        if let Some(fault) = scale.selector_fault {
            return Err(fault);
        }
        let calculator = Calculator { now, scale, tolerances: self.tolerances, settings: &self.settings };
        let (mut largest, mut first_failure) = (None, None);
        for (index, (metric, target)) in self.spec.metrics.iter().zip(&self.targets).enumerate() {
            let reading =
                target.ok_or(Failure::InvalidTarget).and_then(|target| calculator.read(index, metric, target, source));
            match &reading {
                Ok(reading) => largest = largest.max(Some(reading.proposal)),
                Err(_) => first_failure = first_failure.or(Some(metric.kind)),
            }
            self.readings.push(reading);
        }
        match first_failure {
            Some(kind) if largest < Some(scale.replicas) => Err(ScalingActive::FailedGetMetric(kind)),
            _ => Ok(largest.unwrap_or(0).max(0)),
        }
    }

    /// `normalizeDesiredReplicas` and `normalizeDesiredReplicasWithBehaviors`.
    fn normalize(&mut self, now: i64, current: i32, proposal: i32, sync: &mut Sync<'_>) {
        let highest = self.down_window.enter(now, proposal);
        let (stabilized, rate) = match &self.policies {
            // Not capped at the current count, so a spike that has passed goes on scaling up.
            None => (highest, (highest > current).then(|| Rate::without_behavior(current))),
            Some(policies) => {
                let stabilized = current.max(self.up_window.enter(now, proposal)).min(highest);
                (stabilized, (stabilized != current).then(|| policies.rate(now, current, stabilized > current)))
            }
        };
        sync.conditions.able_to_scale = match () {
            () if stabilized == proposal => AbleToScale::ReadyForNewScale,
            () if self.policies.is_some() && proposal >= current => AbleToScale::ScaleUpStabilized,
            () => AbleToScale::ScaleDownStabilized,
        };

        let (min, max) = (self.min_replicas(), self.spec.max_replicas);
        let (replicas, limited) = match rate.map(|rate| rate.limit) {
            Some(limit) if stabilized > current && limit < max.min(stabilized) => (limit, ScalingLimited::ScaleUpLimit),
            Some(limit) if stabilized < current && limit > min.max(stabilized) => {
                (limit, ScalingLimited::ScaleDownLimit)
            }
            _ if stabilized > max => (max, ScalingLimited::TooManyReplicas),
            _ if stabilized < min => (min, ScalingLimited::TooFewReplicas),
            _ => (stabilized, ScalingLimited::DesiredWithinRange),
        };
        sync.conditions.scaling_limited = Some(limited);
        (sync.replicas, sync.proposal, sync.stabilized, sync.rate) =
            (replicas.max(min), Some(proposal), Some(stabilized), rate);
    }
}
