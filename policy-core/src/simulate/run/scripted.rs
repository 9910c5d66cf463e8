//! Plays the Scenario's events.

use policy_api::EventKind;
use rustc_hash::FxHashMap;

use super::Run;
use crate::resize::Change;
use crate::simulate::clock::{Seconds, span};
use crate::simulate::load::Happening;
use crate::simulate::plan::Plan;

impl Run {
    #[inline]
    pub(super) fn happen(&mut self, plan: &Plan, now: Seconds) {
        while let Some((at, happening)) = plan.load.events.get(self.next_event).filter(|(at, _)| *at <= now) {
            self.next_event += 1;
            match happening {
                Happening::OutageUntil(until) => {
                    self.outage_until = self.outage_until.max(*until);
                    let message = format!("No metrics were served for {}.", span(until - at));
                    self.pods.log.add_lasting(
                        [now, (*until).clamp(now, plan.duration)],
                        EventKind::MetricsOutage,
                        message,
                    );
                }
                Happening::Resize(change) => self.resize_by_hand(plan, now, change),
            }
        }
    }

    fn resize_by_hand(&mut self, plan: &Plan, now: Seconds, change: &Change) {
        let in_use = plan.load.in_use(&self.moments[self.latest].share);
        let mut verdicts = FxHashMap::default();
        for index in 0..self.pods.all.len() {
            if self.pods.all[index].timing.is_scheduled() {
                let (size, berth) = (self.pods.all[index].size, self.pods.berth(index));
                let judge = || self.pods.sizes.resize(size, change, &in_use, berth);
                let verdict = verdicts.entry((size, berth)).or_insert_with(judge).clone();
                self.pods.resize(now, index, verdict, "Someone");
            }
        }
        self.pods.reconcile(now);
    }
}
