//! What the rules about stuck resizes share.

use crate::admission::Applied;
use crate::kubelet::sizes;
use crate::manifest::Place;
use crate::model::{Object, PodStatus, ResizeCondition, Workload};
use crate::resize::{Change, command};

/// The stored pods that have not finished.
pub(super) fn pods(applied: &Applied) -> impl Iterator<Item = (&Object<Workload>, &PodStatus)> {
    let stored = applied.rows().filter(|(row, _)| !row.is_overridden).flat_map(|(row, _)| row.stored_pods());
    stored.filter(|stored| !stored.pod.is_finished()).filter_map(|stored| Some((stored, stored.pod.status.as_deref()?)))
}

/// `PodResizePending`, unless the spec has changed again since.
pub(super) fn pending<'a>(pod: &Object<Workload>, status: &'a PodStatus) -> Option<&'a ResizeCondition> {
    status
        .resize_pending
        .as_deref()
        .filter(|pending| pending.generation.is_none() || pending.generation >= pod.head.meta.generation)
}

pub(super) fn place(pod: &Object<Workload>, condition: &ResizeCondition) -> Place {
    pod.head.field(format!("status.conditions[{}].reason", condition.index))
}

pub(super) fn quoting(condition: &ResizeCondition) -> String {
    if condition.message.is_empty() { String::new() } else { format!(": {}", condition.message) }
}

/// How to go back to the allocated size, as the end of a sentence.
pub(super) fn withdrawal(applied: &Applied, pod: &Object<Workload>) -> String {
    match Change::between(&pod.pod.spec, &sizes::allocated(&pod.pod)) {
        Some(change) => format!(
            "withdraw the resize: {}",
            command::for_pod(pod.name(), applied.cluster.namespace_of(&pod.head), &change, &pod.pod.spec)
        ),
        None => "patch it back to the size in its status.".to_owned(),
    }
}
