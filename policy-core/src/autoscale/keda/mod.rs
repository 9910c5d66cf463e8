//! KEDA: the HPA that a ScaledObject becomes, the values that KEDA serves it, and KEDA's own moves to and from zero.
//!
//! A driver calls [`Keda::poll`] every [`Keda::polling_interval`], and gives the HPA's controller what [`Keda::serve`]
//! returns. Times are seconds since 1970, which cron triggers need, and values are thousandths.

#![allow(clippy::result_large_err, reason = "triggers are read once, and their fault is the Cause that findings take")]

mod cron;
mod scalers;
mod webhook;

pub(crate) use scalers::{Scaler, is_known};
pub(crate) use webhook::{own_hpa, refusals};

use super::hpa::{self, Failure, Target};
use crate::admission::Cause;
use crate::model::{Fallback, Head, HpaSpec, Object, Release, ScaledObject, Timestamp};

#[derive(Clone, Debug)]
pub(crate) struct Keda {
    hpa: HpaSpec,
    /// One for each metric of the HPA.
    scalers: Vec<Scaler>,
    pub(crate) polling_interval: i64,
    pub(crate) cooldown_period: i64,
    min: i32,
    idle: Option<i32>,
    fallback: Option<Fallback>,
    pause: Pause,
    /// Until when the count is kept though no trigger is active.
    warm_until: i64,
}

/// The `autoscaling.keda.sh/…` annotations.
#[derive(Clone, Copy, Debug)]
struct Pause {
    is_paused: bool,
    replicas: Option<i32>,
    scale_in: bool,
    scale_out: bool,
    forces_activation: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Poll {
    /// The target's count afterwards.
    pub(crate) replicas: i32,
    pub(crate) activity: Activity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    Paused,
    /// It leaves zero or the idle count.
    Activated,
    Active,
    /// No trigger is active and one fails, so KEDA does nothing.
    Failing,
    CoolingDown {
        until: i64,
    },
    /// It goes to zero or the idle count.
    Deactivated,
    /// `paused-scale-in` or `paused-scale-out` stops one of those two moves.
    Blocked,
    RaisedToMin,
    Inactive,
}

impl Pause {
    fn of(head: &Head) -> Result<Self, Cause> {
        let annotation = |name: &str| head.meta.annotations.get(&format!("autoscaling.keda.sh/{name}"));
        // What is not a boolean reads as true.
        let is_set =
            |name| annotation(name).is_some_and(|text| !matches!(text, "0" | "f" | "F" | "false" | "FALSE" | "False"));
        let replicas = annotation("paused-replicas").map(|text| {
            text.parse().ok().filter(|count| *count >= 0).ok_or_else(|| {
                let cause = Cause::plain("the annotation autoscaling.keda.sh/paused-replicas must be a whole number");
                cause
                    .at("metadata.annotations")
                    .why("It is the count to pause at.")
                    .fix("Give one in quotes, such as \"0\".")
            })
        });
        Ok(Self {
            is_paused: is_set("paused") || replicas.is_some(),
            replicas: replicas.transpose()?,
            scale_in: is_set("paused-scale-in"),
            scale_out: is_set("paused-scale-out"),
            forces_activation: is_set("force-activation"),
        })
    }
}

/// A paused ScaledObject has no HPA. This needs no trigger to be read.
pub(crate) fn is_paused(scaled: &Object<ScaledObject>) -> bool {
    Pause::of(&scaled.head).is_ok_and(|pause| pause.is_paused)
}

/// The count that a pause holds its target at.
pub(crate) fn paused_replicas(scaled: &Object<ScaledObject>) -> Option<i32> {
    Pause::of(&scaled.head).ok()?.replicas
}

/// The count that KEDA raises one of `replicas` to, whatever the load. It raises zero too, unless the workload may idle.
pub(crate) fn minimum(scaled: &Object<ScaledObject>, replicas: u32) -> Option<i32> {
    let least = scaled.min_replica_count.filter(|_| replicas > 0 || scaled.idle_replica_count.is_none())?;
    // KEDA may well read a trigger that podfit cannot.
    let runs = scalers::all(scaled).is_ok() || !scaled.triggers.iter().all(is_known);
    (runs && Pause::of(&scaled.head).is_ok_and(|pause| !pause.is_paused)).then_some(least)
}

impl Keda {
    /// It counts as created at `now` unless it says otherwise. Fails if a trigger cannot be read.
    pub(crate) fn new(scaled: &Object<ScaledObject>, now: i64) -> Result<Self, Cause> {
        let (pause, scalers) = (Pause::of(&scaled.head)?, scalers::all(scaled)?);
        let min = scaled.min_replica_count.unwrap_or(0);
        let mut hpa = HpaSpec {
            target: scaled.target.clone(),
            min_replicas: Some(min.max(1)),
            max_replicas: scaled.max_replicas(),
            metrics: scalers.iter().map(|scaler| scaler.metric.clone()).collect(),
            behavior: scaled.behavior.clone(),
        };
        if pause.scale_in {
            hpa.behavior.get_or_insert_default().scale_down.select_policy = Some("Disabled".into());
        }
        if pause.scale_out {
            hpa.behavior.get_or_insert_default().scale_up.select_policy = Some("Disabled".into());
        }
        let cooldown_period = scaled.cooldown_period.unwrap_or(300).into();
        let initially =
            scaled.created.map_or(now, Timestamp::seconds) + i64::from(scaled.initial_cooldown_period.unwrap_or(0));
        Ok(Self {
            hpa,
            scalers,
            polling_interval: scaled.polling_interval.unwrap_or(30).max(1).into(),
            cooldown_period,
            min,
            idle: scaled.idle_replica_count,
            fallback: scaled.fallback.clone(),
            pause,
            warm_until: scaled.last_active.map_or(initially, |active| active.seconds() + cooldown_period),
        })
    }

    /// As KEDA sends it, before defaulting.
    pub(crate) fn hpa(&self) -> &HpaSpec {
        &self.hpa
    }

    /// Why the API server would refuse that HPA. A fragment may name no target, so that is not judged.
    pub(crate) fn hpa_faults(&self, release: Release) -> Vec<Cause> {
        let mut causes = hpa::faults(&self.hpa, release);
        causes.retain(|cause| !cause.at.starts_with("spec.scaleTargetRef"));
        causes
    }

    /// Whether the HPA has no say in a count that a poll took `from` one `to` another.
    pub(crate) fn decides(&self, from: i32, to: i32) -> bool {
        to != from || from == 0 || self.is_paused()
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.pause.is_paused
    }

    pub(crate) fn scalers(&self) -> &[Scaler] {
        &self.scalers
    }

    /// A trigger's value: a cron's own, or else the one `measured`.
    pub(crate) fn value(&mut self, index: usize, now: i64, measured: Option<i64>) -> Option<i64> {
        match &mut self.scalers[index].cron {
            Some((interval, inside)) => Some(if interval.contains(now) { *inside } else { 0 }),
            None => measured,
        }
    }

    /// `RequestScale`. `measured` gives the value of an External metric by its place in the HPA, or nothing if it fails.
    pub(crate) fn poll(&mut self, now: i64, replicas: i32, measured: impl Fn(usize) -> Option<i64>) -> Poll {
        if self.pause.is_paused {
            return Poll { replicas: self.pause.replicas.unwrap_or(replicas), activity: Activity::Paused };
        }
        let (mut is_active, mut is_failing, mut has_external) = (self.pause.forces_activation, false, false);
        for index in 0..self.scalers.len() {
            if !self.scalers[index].metric.kind.is_resource() {
                let value = self.value(index, now, measured(index));
                is_active |= value.is_some_and(|value| self.scalers[index].is_active_at(value));
                is_failing |= value.is_none();
                has_external = true;
            }
        }
        let (replicas, activity) = if is_active || !has_external {
            self.when_active(now, replicas, is_failing)
        } else {
            self.when_inactive(now, replicas, is_failing)
        };
        Poll { replicas, activity }
    }

    fn when_active(&mut self, now: i64, replicas: i32, is_failing: bool) -> (i32, Activity) {
        let is_asleep = replicas == 0 || (self.idle.is_some() && replicas < self.min);
        if is_asleep && self.pause.scale_out {
            return (replicas, Activity::Blocked);
        }
        if is_asleep || !is_failing {
            self.warm_until = now + self.cooldown_period;
        }
        if is_asleep { (self.min.max(1), Activity::Activated) } else { (replicas, Activity::Active) }
    }

    fn when_inactive(&self, now: i64, replicas: i32, is_failing: bool) -> (i32, Activity) {
        let rest = self.idle.or((self.min == 0).then_some(0)).filter(|rest| replicas > *rest);
        match rest {
            _ if is_failing && self.fallback.as_ref().is_none_or(|fallback| fallback.replicas != 0) => {
                (replicas, Activity::Failing)
            }
            Some(_) if now < self.warm_until => (replicas, Activity::CoolingDown { until: self.warm_until }),
            Some(_) if self.pause.scale_in => (replicas, Activity::Blocked),
            Some(rest) => (rest, Activity::Deactivated),
            None if replicas < self.min && self.idle.is_none() => (self.min, Activity::RaisedToMin),
            None => (replicas, Activity::Inactive),
        }
    }

    /// What the HPA reads for an External metric, once a sync (`GetMetricsWithFallback`).
    pub(crate) fn serve(
        &mut self,
        index: usize,
        now: i64,
        measured: Option<i64>,
        replicas: i32,
        ready: u32,
    ) -> Result<i64, Failure> {
        let value = self.value(index, now, measured);
        let scaler = &mut self.scalers[index];
        scaler.failures = if value.is_some() { 0 } else { scaler.failures.saturating_add(1) };
        value.or_else(|| self.fallback_value(index, replicas, ready)).ok_or(Failure::Unavailable)
    }

    fn fallback_value(&self, index: usize, replicas: i32, ready: u32) -> Option<i64> {
        let (wanted, _) = self.fallback(index, replicas).filter(|(_, failures_left)| *failures_left == 0)?;
        match Target::of(&self.scalers[index].metric)? {
            Target::Value(target) => target.saturating_mul(wanted.into()).checked_div(ready.into()),
            other => Some(other.amount().saturating_mul(wanted.into())),
        }
    }

    /// The count that the fallback asks for, and how many more failures it waits for.
    pub(crate) fn fallback(&self, index: usize, replicas: i32) -> Option<(i32, i64)> {
        let fallback = self.fallback.as_ref()?;
        let wanted = match fallback.behavior.as_deref() {
            Some("currentReplicas") => replicas,
            Some("currentReplicasIfHigher") => replicas.max(fallback.replicas),
            Some("currentReplicasIfLower") => replicas.min(fallback.replicas),
            Some("scalingModifiers") => return None,
            _ => fallback.replicas,
        };
        Some((wanted, (i64::from(fallback.failure_threshold) + 1 - i64::from(self.scalers[index].failures)).max(0)))
    }
}
