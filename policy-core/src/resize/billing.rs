//! What the scheduler bills a pod in mid-resize, and the room that this leaves on its node.

use std::rc::Rc;

use policy_api::Outcome;

use super::{Settled, Verdict};
use crate::admission::totals;
use crate::kubelet::room::Room;
use crate::kubelet::sizes;
use crate::model::{Pod, PodStatus, Quantity, RESIZABLE, Release, ResourceList};

/// The pod's node as the scheduler sees it at one moment.
pub(crate) struct Billed<'a> {
    room: &'a Room<'a>,
    /// To the pod itself.
    pub(crate) own: ResourceList,
    others: ResourceList,
}

pub(crate) fn before_and_meanwhile<'a>(
    room: &'a Room<'a>,
    verdict: &Verdict<'_>,
    settled: &Settled<'_>,
    release: Release,
) -> [Billed<'a>; 2] {
    let pod = &verdict.subject.pod;
    let status = PodStatus::reporting(&settled.allocated, &sizes::actual(pod), verdict.outcome == Outcome::Infeasible);
    let under_way = Pod { status: Some(Rc::new(status)), ..verdict.asked.clone() };

    let mut others = room.unlisted.clone();
    let neighbours = room.tenants.iter().filter(|tenant| !tenant.placed.object.is(verdict.subject.source));
    neighbours.for_each(|tenant| others.add(&totals::billed(&tenant.placed.pod, release).requests));
    [pod, &under_way].map(|pod| Billed { room, own: totals::billed(pod, release).requests, others: others.clone() })
}

impl Billed<'_> {
    /// `None` if the node's size is not known.
    pub(crate) fn free(&self, resource: &str) -> Option<Quantity> {
        let taken = self.own.get(resource).unwrap_or_default() + self.others.get(resource).unwrap_or_default();
        Some((self.room.machine.allocatable(resource)? - taken).max(Quantity::default()))
    }

    pub(crate) fn has_room_for(&self, requests: &ResourceList) -> bool {
        RESIZABLE.iter().all(|resource| {
            requests.positive(resource).zip(self.free(resource)).is_none_or(|(request, free)| request <= free)
        })
    }
}
