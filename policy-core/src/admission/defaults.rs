//! The API's own defaults for requests and limits (`pkg/apis/core/v1/defaults.go`), and the fields that a gate drops.

use std::fmt;

use policy_api::DefaultedValue;

use super::totals;
use crate::model::{Gate, Name, PodSpec, Quantity, Release, ResourceList, Section, names};

/// A value that the server fills in.
#[derive(Clone, Debug)]
pub(crate) struct Defaulted {
    /// Absent for the pod level.
    pub(crate) container: Option<Name>,
    pub(crate) section: Section,
    pub(crate) resource: Name,
    pub(crate) value: Quantity,
    pub(crate) source: Source,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    OwnLimit,
    Containers,
    OwnRequest,
    /// With the field of the LimitRange that the value was typed in.
    LimitRange(Name, &'static str),
}

impl Defaulted {
    pub(crate) fn report(&self) -> DefaultedValue {
        DefaultedValue {
            container: self.container.as_ref().map(Name::to_string),
            field: format!("{}.{}", self.section.key(), self.resource),
            value: self.value.to_string(),
            source: self.source.to_string(),
        }
    }
}

impl fmt::Display for Defaulted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { resource, value, source, .. } = self;
        let owner = self.container.as_deref().unwrap_or("the pod");
        write!(f, "The {resource} {} of {owner}, {value}, comes from {source}.", self.section.noun())
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OwnLimit => f.write_str("its limit"),
            Self::OwnRequest => f.write_str("its request"),
            Self::Containers => f.write_str("the containers' total"),
            Self::LimitRange(name, field) => write!(f, "the {field} of LimitRange {name}"),
        }
    }
}

/// Sets values of one container, or of the pod level, where it has none.
pub(super) struct Filler<'a> {
    pub(super) container: Option<&'a Name>,
    pub(super) log: &'a mut Vec<Defaulted>,
}

impl Filler<'_> {
    pub(super) fn fill(
        &mut self,
        list: &mut ResourceList,
        section: Section,
        (resource, value): (&str, Quantity),
        source: Source,
    ) {
        if !list.has(resource) {
            list.set(resource, value);
            self.log.push(Defaulted {
                container: self.container.cloned(),
                section,
                resource: resource.into(),
                value,
                source,
            });
        }
    }
}

/// What decoding a pod fills in.
pub(super) fn on_decode(spec: &mut PodSpec, release: Release, log: &mut Vec<Defaulted>) {
    for container in spec.all_containers_mut() {
        let mut filler = Filler { container: Some(&container.name), log };
        for limit in container.resources.limits.iter() {
            filler.fill(&mut container.resources.requests, Section::Requests, limit, Source::OwnLimit);
        }
    }
    if release.has(Gate::PodLevelResources) && !release.has(Gate::PodLevelResourcesFixDefaulting) {
        pod_level(spec, false, log);
    }
}

/// What the registry's strategy does, after the mutating plugins.
pub(super) fn on_store(spec: &mut PodSpec, release: Release, log: &mut Vec<Defaulted>) {
    if release.has(Gate::PodLevelResourcesFixDefaulting) {
        pod_level(spec, true, log);
    }
}

/// `DropDisabledPodFields`.
pub(super) fn drop_disabled_fields(spec: &mut PodSpec, release: Release) {
    if !release.has(Gate::PodLevelResources) {
        spec.resources = None;
    }
    if !release.has(Gate::InPlacePodVerticalScaling) {
        spec.all_containers_mut().for_each(|container| container.resize_policy.clear());
    }
    // 1.33 has no such gate, and refuses these instead.
    if release.is_at_least(34) && !release.has(Gate::ContainerRestartRules) {
        spec.containers.iter_mut().for_each(|container| container.restart_policy = None);
        spec.init_containers
            .iter_mut()
            .for_each(|container| drop(container.restart_policy.take_if(|policy| policy != "Always")));
    }
}

/// `is_fixed` is the behaviour of `PodLevelResourcesFixDefaulting`.
fn pod_level(spec: &mut PodSpec, is_fixed: bool, log: &mut Vec<Defaulted>) {
    let Some(mut pod) = spec.pod_level().cloned() else { return };
    let [requests, limits] = Section::BOTH.map(|section| totals::of_containers(spec, section));
    let mut filler = Filler { container: None, log };

    for total in limits.iter().filter(|(name, _)| names::is_huge_pages(name) && !pod.requests.has(name)) {
        filler.fill(&mut pod.limits, Section::Limits, total, Source::Containers);
    }
    if is_fixed || !pod.limits.is_empty() {
        for total in requests.iter().filter(|(name, _)| names::is_pod_level(name) && names::may_overcommit(name)) {
            filler.fill(&mut pod.requests, Section::Requests, total, Source::Containers);
        }
        for limit in pod.limits.iter().filter(|(name, _)| names::is_pod_level(name)) {
            filler.fill(&mut pod.requests, Section::Requests, limit, Source::OwnLimit);
        }
    }
    for (name, request) in pod.requests.iter().filter(|(name, _)| is_fixed && names::is_pod_level(name)) {
        let all_have_it = spec.all_containers().all(|container| container.resources.limits.has(name));
        if let Some(total) = limits.get(name).filter(|_| all_have_it) {
            let (limit, source) =
                if request > total { (request, Source::OwnRequest) } else { (total, Source::Containers) };
            filler.fill(&mut pod.limits, Section::Limits, (name, limit), source);
        }
    }
    spec.resources = Some(pod);
}
