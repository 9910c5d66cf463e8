//! The sizes of a pod other than the desired one, each as the spec that would ask for it.

use std::borrow::Cow;

use crate::model::{CPU, Pod, PodSpec, PodStatus, Quantity, RESIZABLE, ResourceList, Resources, Section};

/// What the kubelet has set aside.
pub(crate) fn allocated(pod: &Pod) -> Cow<'_, PodSpec> {
    let mut spec = Cow::Borrowed(&*pod.spec);
    if let Some(status) = &pod.status {
        overlay(&mut spec, status, Section::Requests, true);
        // Allocated limits are not reported. They are the desired ones, unless those are still pending.
        if status.resize_pending.is_some() {
            overlay(&mut spec, status, Section::Limits, false);
        }
    }
    spec
}

/// What the runtime has applied.
pub(crate) fn actual(pod: &Pod) -> Cow<'_, PodSpec> {
    let mut spec = allocated(pod);
    if let Some(status) = &pod.status {
        Section::BOTH.into_iter().for_each(|section| overlay(&mut spec, status, section, false));
    }
    spec
}

fn overlay(spec: &mut Cow<'_, PodSpec>, status: &PodStatus, section: Section, is_allocated: bool) {
    let pick = |actual: Option<&'_ Resources>, allocated: &'_ ResourceList| -> Option<ResourceList> {
        if is_allocated && !allocated.is_empty() {
            Some(allocated.clone())
        } else {
            actual.map(|actual| actual[section].clone())
        }
    };
    let updates: Vec<_> = (spec.all_containers().enumerate())
        .filter_map(|(index, container)| {
            let reported = status.container(&container.name)?;
            let reported = pick(reported.resources.as_ref(), &reported.allocated)?;
            Some((index, with_reported(&container.resources[section], &reported, true)?))
        })
        .collect();
    for (index, list) in updates {
        if let Some(container) = spec.to_mut().all_containers_mut().nth(index) {
            container.resources[section] = list;
        }
    }
    // The pod's status reports totals even for values that its spec leaves to the containers, and adds overhead.
    let pod_level = spec.pod_level().zip(pick(status.resources.as_ref(), &status.allocated).map(|mut reported| {
        reported.subtract(&spec.overhead);
        reported
    }));
    if let Some(list) = pod_level.and_then(|(desired, reported)| with_reported(&desired[section], &reported, false)) {
        spec.to_mut().resources.get_or_insert_default()[section] = list;
    }
}

/// `None` where the report says nothing new. If it is `whole`, a value can also appear or go.
fn with_reported(desired: &ResourceList, reported: &ResourceList, whole: bool) -> Option<ResourceList> {
    // The kernel rounds a CPU value this small, so the status can differ with no resize under way.
    let is_rounded = |value: Option<Quantity>| value.is_some_and(|value| value <= Quantity::from_milli(10));
    let differs = |name: &&str| {
        let (desired, reported) = (desired.positive(name), reported.positive(name));
        desired != reported
            && (whole || (desired.is_some() && reported.is_some()))
            && !(*name == CPU && is_rounded(desired) && is_rounded(reported))
    };
    let mut list = None;
    for name in RESIZABLE.into_iter().filter(differs) {
        let list = list.get_or_insert_with(|| desired.clone());
        match reported.get(name) {
            Some(value) => list.set(name, value),
            None => list.remove(name),
        }
    }
    list
}
