//! A PodDisruptionBudget.

use super::Selector;
use super::pod_count::{PodCount, Rounding};
use crate::manifest::Node;

#[derive(Clone, Debug)]
pub(crate) struct Pdb {
    /// Without one it covers no pod; an empty one covers all.
    pub(crate) selector: Option<Selector>,
    min_available: Option<PodCount>,
    pub(crate) max_unavailable: Option<PodCount>,
    /// `unhealthyPodEvictionPolicy: AlwaysAllow`.
    pub(crate) always_allows_unhealthy: bool,
}

impl Pdb {
    pub(super) fn read(object: Node<'_>) -> Self {
        let spec = object.get("spec").unwrap_or(object);
        Self {
            selector: spec.get("selector").map(Selector::read),
            min_available: spec.get("minAvailable").and_then(PodCount::read),
            max_unavailable: spec.get("maxUnavailable").and_then(PodCount::read),
            always_allows_unhealthy: spec.text("unhealthyPodEvictionPolicy") == Some("AlwaysAllow"),
        }
    }

    /// How many must stay Ready of the pods that the owner wants (`getExpectedPodCount`).
    pub(crate) fn desired_healthy(&self, expected: u32) -> u32 {
        match (self.max_unavailable, self.min_available) {
            (Some(unavailable), _) => expected.saturating_sub(unavailable.of(expected, Rounding::Up)),
            (None, available) => available.map_or(0, |available| available.of(expected, Rounding::Up)),
        }
    }

    /// `status.disruptionsAllowed`. A budget that sets neither count expects no pods, and so allows nothing.
    pub(crate) fn disruptions_allowed(&self, expected: u32, healthy: u32) -> u32 {
        let is_set = self.min_available.or(self.max_unavailable).is_some();
        if is_set { healthy.saturating_sub(self.desired_healthy(expected)) } else { 0 }
    }
}
