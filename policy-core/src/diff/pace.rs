//! What holds up the rollouts of one namespace, which race each other for the room in its quotas.

use policy_api::Pace;

use super::plan::Growth;
use crate::admission::quota::Balance;
use crate::model::Quantity;

/// A quota that a rollout runs into.
pub(crate) struct Holdup {
    pub(crate) pace: Pace,
    pub(crate) why: String,
    pub(crate) fix: String,
}

/// A workload of the namespace.
pub(super) struct Runner<'a> {
    /// One for each key.
    pub(super) growth: &'a [Growth],
    pub(super) rolls: bool,
    pub(super) is_refused: bool,
}

/// The use of one key by the whole namespace.
pub(super) struct Total {
    pub(super) now: Balance,
    pub(super) at_rest: Quantity,
    pub(super) at_peak: Quantity,
    pub(super) pace: Pace,
}

/// A total for each balance, and for each runner the worst that any key does to its rollout.
pub(super) fn race(balances: Vec<Balance>, runners: &[Runner<'_>]) -> (Vec<Total>, Vec<Option<Holdup>>) {
    let sum = |key: usize, part: fn(&Growth) -> Quantity| {
        runners.iter().fold(Quantity::default(), |sum, runner| sum + part(&runner.growth[key]))
    };
    let vacated = (0..balances.len()).map(|key| sum(key, |growth| growth.vacated)).collect();
    let orders = [vacated, vec![Quantity::default(); balances.len()]].map(|it| BestOrder::new(&balances, runners, it));
    let total = |(key, now): (usize, Balance)| {
        let used = |part| (now.used + sum(key, part)).max(Quantity::default());
        Total { at_rest: used(|growth| growth.at_rest), at_peak: used(|growth| growth.at_peak), pace: Pace::Full, now }
    };
    let mut totals: Vec<_> = balances.into_iter().enumerate().map(total).collect();

    let holdups = runners.iter().enumerate().map(|(place, runner)| {
        let keys = totals.iter_mut().zip(runner.growth).enumerate().rev().filter(|_| runner.rolls);
        let holdups = keys.filter_map(|(key, (total, growth))| {
            let holdup = total.holdup(growth, orders.each_ref().map(|order| order.need(place, key, growth)))?;
            total.pace = total.pace.max(holdup.pace);
            Some(holdup)
        });
        holdups.max_by_key(|holdup| holdup.pace)
    });
    let holdups = holdups.collect();
    (totals, holdups)
}

/// The order that leaves a rollout the most room: what needs no rollout is done, those that shrink and can get under
/// way have freed what they will, and those that grow have not begun.
struct BestOrder {
    /// By key, as is `vacated`.
    used: Vec<Quantity>,
    /// What a rollout may snatch as it starts, while others are between an old pod and its successor. Later on, a
    /// controller fills its own gap long before one that has been refused tries again.
    vacated: Vec<Quantity>,
    /// By runner.
    has_freed: Vec<bool>,
}

impl BestOrder {
    fn new(balances: &[Balance], runners: &[Runner<'_>], vacated: Vec<Quantity>) -> Self {
        let used = balances.iter().map(|balance| balance.used).collect();
        let mut order = Self { used, vacated, has_freed: vec![false; runners.len()] };
        let mut waiting = Vec::new();
        for (place, runner) in runners.iter().enumerate() {
            match runner {
                Runner { rolls: true, .. } => {
                    order.enter(runner, |growth| growth.scaled);
                    waiting.push(place);
                }
                Runner { is_refused: true, .. } => order.enter(runner, freed),
                _ => order.enter(runner, |growth| growth.at_rest),
            }
        }
        // One that gets under way may free the room that another waits for.
        let mut before = usize::MAX;
        while waiting.len() < std::mem::replace(&mut before, waiting.len()) {
            waiting.retain(|&place| {
                // Where it grows, it is held up only on the way.
                let starts = runners[place].growth.iter().enumerate().all(|(key, growth)| {
                    !growth.is_charged
                        || growth.at_rest.is_positive()
                        || order.need(place, key, growth) <= balances[key].hard
                });
                if starts {
                    order.enter(&runners[place], |growth| freed(growth) - growth.scaled);
                    order.has_freed[place] = true;
                }
                !starts
            });
        }
        order
    }

    fn enter(&mut self, runner: &Runner<'_>, part: fn(&Growth) -> Quantity) {
        self.used.iter_mut().zip(runner.growth).for_each(|(used, growth)| *used = *used + part(growth));
    }

    /// The least use of a key with which the runner at `place` finishes.
    fn need(&self, place: usize, key: usize, growth: &Growth) -> Quantity {
        let own = if self.has_freed[place] { freed(growth) } else { growth.scaled };
        let of_others = Some(self.vacated[key] - growth.vacated).filter(|it| it.is_positive());
        let snatched = of_others.filter(|_| growth.is_needed_at_start).unwrap_or_default();
        self.used[key].max(Quantity::default()) - own + (growth.needed - snatched).max(growth.at_rest)
    }
}

/// Zero or below.
fn freed(growth: &Growth) -> Quantity {
    growth.at_rest.min(growth.scaled)
}

impl Total {
    /// `with_luck` and `alone` are the needs in the best order, with and without the room that others vacate.
    fn holdup(&self, growth: &Growth, [with_luck, alone]: [Quantity; 2]) -> Option<Holdup> {
        let Balance { quota, key, hard, .. } = &self.now;
        let last = alone.max(self.at_rest - growth.at_rest + growth.needed);
        let can_do_with_less = growth.at_peak > growth.needed;
        let (pace, when, use_then) = match () {
            () if !growth.is_charged => return None,
            () if with_luck > *hard => (Pace::Stalls, "For it to finish", last),
            () if alone > *hard => (Pace::MayStall, "Unless it gets room that another rollout has just left", last),
            () if last > *hard => (Pace::MayStall, "If the other rollouts take their room first", last),
            () if self.at_peak > *hard && (can_do_with_less || growth.at_peak.is_positive()) => {
                (Pace::Slowed, "With every rollout at its peak", self.at_peak)
            }
            () => return None,
        };
        // In the quota's own units.
        let (short, needed) = (Quantity::default() - (*hard - use_then), *hard + (use_then - *hard));
        let other_way = match () {
            () if pace == Pace::Slowed && can_do_with_less => ", or lower maxSurge",
            () if pace == Pace::Slowed => ", or roll them out one at a time",
            () if growth.needed > growth.at_rest && self.at_rest <= *hard => {
                ", or let old pods stop before new ones start"
            }
            () => "",
        };
        Some(Holdup {
            pace,
            why: format!(
                "{when}, the namespace needs {needed} of {key}, and ResourceQuota {quota} allows {hard}: {short} short."
            ),
            fix: format!("Raise the quota's {key} to {needed}{other_way}."),
        })
    }
}
