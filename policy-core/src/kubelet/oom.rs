//! `GetContainerOOMScoreAdjust`. It is set when a container starts, and a live resize leaves it as it was.

use policy_api::{ContainerRole, QosClass};

use crate::admission::totals;
use crate::model::{ContainerRef, MEMORY, PodSpec, Quantity, Section};

/// `None` for a Burstable pod on a node whose memory capacity is not known.
pub(crate) fn score_adjustment(
    spec: &PodSpec,
    container: ContainerRef<'_>,
    class: QosClass,
    capacity: Option<Quantity>,
) -> Option<i64> {
    match class {
        _ if spec.priority_class_name.as_deref() == Some("system-node-critical") => return Some(-997),
        QosClass::Guaranteed => return Some(-997),
        QosClass::BestEffort => return Some(1000),
        QosClass::Burstable => {}
    }
    let capacity = i128::from(capacity.filter(|capacity| capacity.is_positive())?.value());
    let bytes = |value: Option<Quantity>| i128::from(value.unwrap_or_default().value());
    let request = |container: ContainerRef<'_>| bytes(container.resources.requests.get(MEMORY));

    let pod_level = spec.pod_level().and_then(|pod| pod.requests.get(MEMORY));
    let unclaimed =
        pod_level.map_or(0, |pod| bytes(Some(pod)) - bytes(totals::of_containers(spec, Section::Requests).get(MEMORY)));
    let share = unclaimed / spec.all_containers().count() as i128;
    // A sidecar is never killed before the containers that it serves.
    let floor = spec.apps().map(request).min().filter(|_| container.role == ContainerRole::Sidecar).unwrap_or(0);
    Some((1000 - 1000 * (request(container).max(floor) + share) / capacity).clamp(3, 999) as i64)
}
