//! What the controller remembers of one HPA. An entry counts while it is younger than the window: syncs drift late, so one
//! made exactly a window ago has expired.

use std::collections::VecDeque;

/// The highest or the lowest recommendation within a window.
#[derive(Clone, Debug)]
pub(super) struct Window {
    pub(super) seconds: i64,
    pick: Pick,
    /// Those that may yet be the extreme, oldest first.
    candidates: VecDeque<(i64, i32)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Pick {
    Highest,
    Lowest,
}

impl Window {
    pub(super) fn new(seconds: i64, pick: Pick) -> Self {
        Self { seconds, pick, candidates: VecDeque::with_capacity(32) }
    }

    /// Enters a recommendation, and gives the extreme of it and those before.
    pub(super) fn enter(&mut self, now: i64, replicas: i32) -> i32 {
        while self.candidates.front().is_some_and(|(made, _)| now - made >= self.seconds) {
            self.candidates.pop_front();
        }
        let is_outdone = |earlier: i32| match self.pick {
            Pick::Highest => earlier <= replicas,
            Pick::Lowest => earlier >= replicas,
        };
        while self.candidates.back().is_some_and(|(_, earlier)| is_outdone(*earlier)) {
            self.candidates.pop_back();
        }
        self.candidates.push_back((now, replicas));
        self.candidates[0].1
    }
}

/// The changes that the HPA made in one direction. There are never more than its longest period has syncs.
#[derive(Clone, Debug)]
pub(super) struct ScaleEvents {
    longest_period: i64,
    events: Vec<(i64, i64)>,
}

impl ScaleEvents {
    pub(super) fn new(longest_period: i64) -> Self {
        Self { longest_period, events: Vec::with_capacity(8) }
    }

    /// `storeScaleEvent` overwrites an event that is too old for this direction, though the other may still count it.
    pub(super) fn store(&mut self, now: i64, pods: i64) {
        match self.events.iter_mut().rfind(|(made, _)| now - made >= self.longest_period) {
            Some(slot) => *slot = (now, pods),
            None => self.events.push((now, pods)),
        }
    }

    pub(super) fn within(&self, now: i64, period: i64) -> i64 {
        self.events.iter().filter(|(made, _)| now - made < period).map(|(_, pods)| pods).sum()
    }
}
