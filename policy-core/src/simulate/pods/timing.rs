//! When a pod started and became ready.

use crate::simulate::clock::{HOUR, Seconds};

pub(super) const NEVER: Seconds = i64::MAX / 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::simulate) struct Timing {
    /// `status.startTime`.
    pub(in crate::simulate) created: Seconds,
    /// When its containers last started, or will.
    pub(in crate::simulate) started: Seconds,
    /// When it became ready, or will.
    pub(in crate::simulate) ready: Seconds,
    /// When it last stopped being ready.
    pub(in crate::simulate) stopped: Seconds,
}

impl Timing {
    /// Stands for any pod whose start no longer shows in a sample.
    pub(super) const SETTLED: Self = Self::all(-HOUR * 24);
    pub(super) const UNSCHEDULED: Self = Self::all(NEVER);

    const fn all(time: Seconds) -> Self {
        Self { created: time, started: time, ready: time, stopped: time }
    }

    pub(super) fn starting(now: Seconds, startup: Seconds) -> Self {
        Self { ready: now + startup, ..Self::all(now) }
    }

    pub(in crate::simulate) fn is_scheduled(&self) -> bool {
        self.created != NEVER
    }
}
