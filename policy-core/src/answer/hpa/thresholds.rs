//! Asks the same controller what it would do later, and at other levels of usage.

use super::snapshot::Snapshot;
use crate::autoscale::hpa::{Controller, Reading, Scale, ScalingActive};
use crate::model::MEMORY;

/// Each search asks about every metric, so with more than this the time would grow with their square.
pub(super) const MOST_METRICS: usize = 16;

/// The same moment, for a controller whose stabilization windows have passed.
pub(super) struct Later {
    controller: Controller,
    now: i64,
    scale: Scale,
}

impl Later {
    /// Takes a controller that has not synced yet.
    pub(super) fn new(fresh: &Controller, now: i64, scale: Scale) -> Self {
        let mut controller = fresh.clone();
        let earlier = now - controller.window(true).max(controller.window(false));
        // A sync that stops before the metrics leaves only the first entry in the history.
        let stopped = Scale { selector_fault: Some(ScalingActive::InvalidSelector), ..scale };
        controller.sync(earlier, stopped, &Snapshot::default());
        Self { controller, now, scale }
    }

    pub(super) fn replicas(&self, snapshot: &Snapshot) -> i32 {
        self.controller.clone().sync(self.now, self.scale, snapshot).replicas
    }

    /// A metric's lowest reading that scales up, and its highest that scales down.
    pub(super) fn thresholds(&self, snapshot: &Snapshot, index: usize) -> [Option<Reading>; 2] {
        let is_bytes = self.controller.spec().metrics[index].name == MEMORY && !snapshot.series[index].is_percent_only;
        let unit = if is_bytes { 1000 << 20 } else { 1 };
        let mut snapshot = snapshot.clone();
        let mut at = |level: i64| {
            snapshot.series[index].set_level(level * unit);
            let mut controller = self.controller.clone();
            let sync = controller.sync(self.now, self.scale, &snapshot);
            (sync.replicas, sync.metrics.get(index).and_then(|reading| reading.ok()))
        };
        let (current, most) = (self.scale.replicas, (1 << 52) / unit);
        let up = first(most, |level| at(level).0 > current);
        let down = first(most, |level| at(level).0 >= current).map(|level| level - 1);
        [up, down].map(|level| at(level?).1)
    }
}

/// The level at which `holds` turns true, if it does so above zero.
fn first(most: i64, mut holds: impl FnMut(i64) -> bool) -> Option<i64> {
    if holds(0) || !holds(most) {
        return None;
    }
    let (mut low, mut high) = (0, most);
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        *(if holds(middle) { &mut high } else { &mut low }) = middle;
    }
    Some(high)
}
