//! An `IntOrString` that counts pods, in a budget or a rolling update.

use crate::manifest::Node;

#[derive(Clone, Copy, Debug)]
pub(crate) enum PodCount {
    Pods(u32),
    Percent(u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Rounding {
    Down,
    Up,
}

impl PodCount {
    pub(super) fn read(node: Node<'_>) -> Option<Self> {
        match node.as_str() {
            Some(text) => text.strip_suffix('%')?.parse().ok().map(Self::Percent),
            None => node.as_integer()?.try_into().ok().map(Self::Pods),
        }
    }

    /// `GetScaledValueFromIntOrPercent`, with a percentage of at most 100.
    pub(super) fn of(self, total: u32, rounding: Rounding) -> u32 {
        let hundredths = |percent: u32| u64::from(percent.min(100)) * u64::from(total);
        match (self, rounding) {
            (Self::Pods(pods), _) => pods,
            (Self::Percent(percent), Rounding::Down) => (hundredths(percent) / 100) as u32,
            (Self::Percent(percent), Rounding::Up) => hundredths(percent).div_ceil(100) as u32,
        }
    }
}
