//! What limits the pods that a pass disturbs: the eviction tolerance, PodDisruptionBudgets and the rate limit.

use super::PodView;
use crate::autoscale::vpa::Flags;
use crate::model::{Object, Pdb};

/// One owner's pods during one pass (`singleGroupStats`).
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Group {
    pub(super) configured: u32,
    /// Readiness is ignored.
    pub(super) running: u32,
    pub(super) ready: u32,
    /// Evicted or resized in this pass.
    pub(super) disturbed: u32,
}

impl Group {
    pub(super) fn count(&mut self, pod: &PodView<'_>) {
        self.running += 1;
        self.ready += u32::from(pod.ready_since.is_some());
    }

    /// `isPodDisruptable`.
    pub(super) fn tolerates_one_more(&self, flags: &Flags) -> bool {
        let tolerance = (f64::from(self.configured) * flags.eviction_tolerance) as u32;
        self.running.saturating_sub(self.disturbed) > self.configured.saturating_sub(tolerance)
            || (tolerance == 0 && self.running == self.configured && self.disturbed == 0)
    }

    /// The Eviction API's answer. It refuses a pod that more than one budget covers.
    pub(super) fn may_evict(&self, pdbs: &[Object<Pdb>], pod: &PodView<'_>) -> bool {
        match pdbs {
            [] => true,
            [pdb] => {
                let is_met = (1..=self.ready).contains(&pdb.desired_healthy(self.configured));
                (pod.ready_since.is_none() && (pdb.always_allows_unhealthy || is_met))
                    || pdb.disruptions_allowed(self.configured, self.ready) > 0
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TokenBucket {
    /// How far from full it was, and when.
    spent: f64,
    at: i64,
}

impl TokenBucket {
    /// Whether a token comes before the pass times out.
    pub(super) fn take(&mut self, flags: &Flags, now: i64) -> bool {
        let rate = flags.eviction_rate_limit;
        if rate <= 0.0 {
            return true;
        }
        (self.spent, self.at) = ((self.spent - rate * (now - self.at).max(0) as f64).max(0.0), now);
        let comes = self.spent + 1.0 - flags.eviction_rate_burst as f64 <= rate * flags.updater_interval as f64;
        self.spent += f64::from(u8::from(comes));
        comes
    }
}
