//! How fast the count may change.

use super::history::ScaleEvents;
use crate::model::{Behavior, ScalingRules};

/// The furthest that one sync may go, before `minReplicas` and `maxReplicas`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rate {
    pub(crate) limit: i32,
    /// The policy that was selected, and the count at the start of its period. Absent without `behavior`, and where the
    /// direction is Disabled.
    pub(crate) policy: Option<(usize, i64)>,
}

impl Rate {
    /// `calculateScaleUpLimit`.
    pub(super) fn without_behavior(current: i32) -> Self {
        Self { limit: current.saturating_mul(2).max(4), policy: None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Policies {
    up: Direction,
    down: Direction,
}

#[derive(Clone, Debug)]
struct Direction {
    select: Select,
    policies: Vec<Policy>,
    events: ScaleEvents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Select {
    Max,
    Min,
    Disabled,
}

#[derive(Clone, Copy, Debug)]
struct Policy {
    is_percent: bool,
    value: i64,
    period: i64,
}

impl Direction {
    fn new(rules: &ScalingRules) -> Self {
        let policies = rules.policies.iter().flatten().map(|policy| Policy {
            is_percent: policy.kind == "Percent",
            value: policy.value.into(),
            period: policy.period.into(),
        });
        let policies: Vec<_> = policies.collect();
        let select = match rules.select_policy.as_deref() {
            Some("Min") => Select::Min,
            Some("Disabled") => Select::Disabled,
            _ => Select::Max,
        };
        let events = ScaleEvents::new(policies.iter().map(|policy| policy.period).max().unwrap_or(0));
        Self { select, policies, events }
    }
}

impl Policies {
    pub(super) fn new(behavior: &Behavior) -> Self {
        Self { up: Direction::new(&behavior.scale_up), down: Direction::new(&behavior.scale_down) }
    }

    /// `calculateScaleUpLimitWithScalingRules`, and its twin for scaling down.
    pub(super) fn rate(&self, now: i64, current: i32, is_up: bool) -> Rate {
        let (direction, sign) = if is_up { (&self.up, 1) } else { (&self.down, -1) };
        let allowed = direction.policies.iter().enumerate().map(|(index, policy)| {
            let start = i64::from(current) - self.up.events.within(now, policy.period)
                + self.down.events.within(now, policy.period);
            let share = policy.value as f64 / 100.0;
            let limit = match (policy.is_percent, is_up) {
                (false, _) => start + sign * policy.value,
                (true, true) => (start as f64 * (1.0 + share)).ceil() as i64,
                (true, false) => (start as f64 * (1.0 - share)) as i64,
            };
            (limit.clamp(i32::MIN.into(), i32::MAX.into()), index, start)
        });
        let selected = match direction.select {
            Select::Max => allowed.max_by_key(|(limit, ..)| sign * limit),
            Select::Min => allowed.min_by_key(|(limit, ..)| sign * limit),
            Select::Disabled => None,
        };
        let limit = selected.map_or(current, |(limit, ..)| limit as i32);
        Rate {
            limit: if is_up { limit.max(current) } else { limit.min(current) },
            policy: selected.map(|(_, index, start)| (index, start)),
        }
    }

    pub(super) fn store(&mut self, now: i64, from: i32, to: i32) {
        let direction = if to > from { &mut self.up } else { &mut self.down };
        direction.events.store(now, from.abs_diff(to).into());
    }
}
