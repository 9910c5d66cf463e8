//! What a pod counts for as a whole (component-helpers' `PodRequests` and `PodLimits`).

use std::borrow::Cow;

use policy_api::ContainerRole;

use crate::model::{ContainerRef, Pod, PodSpec, PodStatus, Release, ResourceList, Resources, Section, names};

/// The containers and sidecars together, or the peak while an init container runs beside the sidecars before it.
fn aggregate<'a>(spec: &'a PodSpec, size: impl Fn(ContainerRef<'a>) -> Cow<'a, ResourceList>) -> ResourceList {
    let (mut total, mut sidecars, mut peak) = <(ResourceList, ResourceList, ResourceList)>::default();
    spec.apps().for_each(|container| total.add(&size(container)));
    for container in spec.inits() {
        let mut own = size(container);
        if container.role == ContainerRole::Sidecar {
            total.add(&own);
            sidecars.add(&own);
            peak.raise_to(&sidecars);
        } else {
            own.to_mut().add(&sidecars);
            peak.raise_to(&own);
        }
    }
    total.raise_to(&peak);
    total
}

pub(crate) fn of_containers(spec: &PodSpec, section: Section) -> ResourceList {
    aggregate(spec, |container| Cow::Borrowed(&container.container.resources[section]))
}

fn override_with(total: &mut ResourceList, pod_level: &ResourceList) {
    pod_level.iter().filter(|(name, _)| names::is_pod_level(name)).for_each(|(name, value)| total.set(name, value));
}

/// From the spec alone, without overhead: what a LimitRange bounds.
pub(super) fn of_spec(spec: &PodSpec) -> Resources {
    let mut totals = Resources::default();
    for section in Section::BOTH {
        totals[section] = of_containers(spec, section);
        spec.resources.iter().for_each(|pod| override_with(&mut totals[section], &pod[section]));
    }
    totals
}

/// From the spec, with overhead: what the pod asks of a node.
pub(crate) fn effective(spec: &PodSpec) -> Resources {
    with_overhead(of_spec(spec), spec)
}

fn with_overhead(mut totals: Resources, spec: &PodSpec) -> Resources {
    totals.requests.add(&spec.overhead);
    for (name, overhead) in spec.overhead.iter() {
        if let Some(limit) = totals.limits.get(name).filter(|limit| !limit.is_zero()) {
            totals.limits.set(name, limit + overhead);
        }
    }
    totals
}

/// What quota and the scheduler bill. While a resize is under way that is the largest of the desired, allocated and
/// actual sizes, though never a desired size that is infeasible.
pub(crate) fn billed(pod: &Pod, release: Release) -> Resources {
    let spec = &*pod.spec;
    let Some(status) = pod.status.as_deref() else { return effective(spec) };
    let mut totals = Resources::default();
    for section in Section::BOTH {
        let mid_resize = MidResize { spec, status, section };
        totals[section] = if release.is_at_least(37) { mid_resize.largest_sum() } else { mid_resize.sum_of_largest() };
        if let Some(pod_level) = &spec.resources {
            let reported = status
                .resources
                .as_ref()
                .map(|actual| mid_resize.largest(&pod_level[section], actual, &status.allocated));
            let reported = reported.as_ref().unwrap_or(&pod_level[section]);
            for (name, desired) in pod_level[section].iter().filter(|(name, _)| names::is_pod_level(name)) {
                totals[section].set(name, reported.get(name).unwrap_or(desired));
            }
        }
    }
    with_overhead(totals, spec)
}

struct MidResize<'a> {
    spec: &'a PodSpec,
    status: &'a PodStatus,
    section: Section,
}

impl MidResize<'_> {
    fn largest(&self, desired: &ResourceList, actual: &Resources, allocated: &ResourceList) -> ResourceList {
        let mut largest = if self.status.is_resize_infeasible() { ResourceList::default() } else { desired.clone() };
        largest.raise_to(&actual[self.section]);
        if self.section == Section::Requests {
            largest.raise_to(allocated);
        }
        largest
    }

    fn sum_of_largest(&self) -> ResourceList {
        aggregate(self.spec, |container| {
            let desired = &container.container.resources[self.section];
            let status = self.status.container(&container.name).filter(|_| !container.is_plain_init());
            let largest =
                status.and_then(|status| Some(self.largest(desired, status.resources.as_ref()?, &status.allocated)));
            largest.map_or(Cow::Borrowed(desired), Cow::Owned)
        })
    }

    fn largest_sum(&self) -> ResourceList {
        let sum = |is_allocated: bool| {
            aggregate(self.spec, |container| {
                let status = self.status.container(&container.name);
                let actual = status.and_then(|status| status.resources.as_ref()).map(|actual| &actual[self.section]);
                let allocated = status
                    .map(|status| &status.allocated)
                    .filter(|list| self.section == Section::Requests && !list.is_empty());
                let reported = if is_allocated { allocated.or(actual) } else { actual.or(allocated) };
                Cow::Borrowed(reported.unwrap_or(&container.container.resources[self.section]))
            })
        };
        let mut actual = Resources::default();
        actual[self.section] = sum(false);
        let allocated = if self.section == Section::Requests { sum(true) } else { ResourceList::default() };
        self.largest(&of_containers(self.spec, self.section), &actual, &allocated)
    }
}

/// Whether something bounds the whole pod's use of a resource: a pod-level limit, or one on every container.
pub(crate) fn is_limited(spec: &PodSpec, resource: &str) -> bool {
    spec.all_containers().all(|container| spec.effective_limit(&container, resource).is_some())
}
