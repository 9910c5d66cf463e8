//! The order in which Deferred resizes are retried (`sortPendingResizes`, from 1.34).

use std::cmp::Reverse;

use policy_api::{QosClass, QueuedResize};

use super::room::{Room, allocated_requests};
use crate::admission::{qos, totals};
use crate::model::{Object, Pod, PodSpec, RESIZABLE, Workload};

pub(crate) const RETRY: &str =
    "The kubelet tries each in turn when a pod on the node ends or shrinks, and every 3 minutes.";

/// The node's queue once `pod`, which is `source` or made from it, has joined with `desired`. Every entry is tried on
/// each pass, so one that is stuck blocks nobody; but the earlier get freed room first.
pub(crate) fn with(room: &Room<'_>, source: &Object<Workload>, pod: &Pod, desired: &PodSpec) -> Vec<QueuedResize> {
    let release = room.machine.release;
    let entry = |object: &Object<Workload>, pod: &Pod, desired: &PodSpec| {
        let (before, after) = (allocated_requests(pod), totals::effective(desired).requests);
        let queued = QueuedResize {
            name: object.name().to_string(),
            is_target: object.is(source),
            increasing: RESIZABLE.iter().any(|resource| after.positive(resource) > before.positive(resource)),
            priority: pod.spec.priority.unwrap_or(0),
            qos_class: qos::of(pod, release),
        };
        (queued, pod.status.as_ref().and_then(|status| status.resize_pending.as_ref()?.since))
    };
    let is_deferred = |pod: &Pod| {
        pod.status.as_ref().is_some_and(|status| status.resize_pending.is_some() && !status.is_resize_infeasible())
    };
    let waiting = room
        .tenants
        .iter()
        .map(|tenant| tenant.placed)
        .filter(|placed| !placed.object.is(source) && is_deferred(&placed.pod));
    let mut queue: Vec<_> = waiting
        .map(|placed| entry(&placed.object, &placed.pod, &placed.pod.spec))
        .chain([entry(source, pod, desired)])
        .collect();
    queue.sort_by_key(|(queued, since)| {
        (queued.increasing, Reverse(queued.priority), queued.qos_class != QosClass::Guaranteed, since.is_none(), *since)
    });
    queue.into_iter().map(|(queued, _)| queued).filter(|_| release.is_at_least(34)).collect()
}
