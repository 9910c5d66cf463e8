//! `validateResourceRequirements` and `validatePodResources`.

use std::fmt;

use crate::admission::refusal::{quoted, resource_name};
use crate::admission::{Cause, totals};
use crate::manifest::Templating;
use crate::model::{ContainerRef, Name, PodSpec, Quantity, RESIZABLE, Release, Resources, Section, names};
use crate::prose::capitalised;

/// What has a `resources` field.
#[derive(Clone, Copy)]
pub(super) enum Holder<'a> {
    Container(ContainerRef<'a>),
    Pod,
}

impl<'a> Holder<'a> {
    fn path(self) -> String {
        match self {
            Self::Container(container) => format!("{}.resources", container.path()),
            Self::Pod => "spec.resources".to_owned(),
        }
    }

    fn list(self, section: Section) -> String {
        format!("{}.{}", self.path(), section.key())
    }

    fn value(self, section: Section, resource: &str) -> String {
        format!("{}[{resource}]", self.list(section))
    }

    fn container(self) -> Option<&'a Name> {
        if let Self::Container(container) = self { Some(&container.container.name) } else { None }
    }
}

impl fmt::Display for Holder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Container(container) = self { container.fmt(f) } else { f.write_str("the pod") }
    }
}

pub(super) fn requirements(resources: &Resources, holder: Holder<'_>, release: Release, causes: &mut Vec<Cause>) {
    for section in [Section::Limits, Section::Requests] {
        for (name, value) in
            resources[section].iter().filter(|(name, value)| !RESIZABLE.contains(name) || value.is_negative())
        {
            let field = holder.value(section, name);
            causes.extend(holder_name_faults(name, holder, &field, release));
            causes.extend(value_faults(name, value, &field));
            causes.extend(huge_page_fault(name, value, &field));
        }
    }
    for (name, request) in resources.requests.iter() {
        causes.extend(
            request_fault(name, request, resources.limits.get(name), holder)
                .map(|cause| cause.about(holder.container(), name)),
        );
    }
    let named = || resources.limits.names().chain(resources.requests.names());
    if named().any(names::is_huge_pages) && !named().any(|name| RESIZABLE.contains(&name)) {
        let cause = Cause::forbidden(holder.path(), "HugePages require cpu or memory");
        causes.push(
            cause
                .why(format!("{} asks for huge pages alone.", capitalised(holder)))
                .fix("Add a cpu or memory request."),
        );
    }
}

fn request_fault(name: &str, request: Quantity, limit: Option<Quantity>, holder: Holder<'_>) -> Option<Cause> {
    let invalid = |relation: &str, limit| {
        Cause::invalid(
            holder.list(Section::Requests),
            quoted(request),
            format!("must be {relation} to {name} limit of {limit}"),
        )
        .at(holder.value(Section::Requests, name))
    };
    let exact = || format!("{name} cannot be overcommitted, so its request and limit must be the same.");
    match limit {
        None if !names::may_overcommit(name) => Some(
            Cause::required(holder.list(Section::Limits), "Limit must be set for non overcommitable resources")
                .at(holder.value(Section::Limits, name))
                .why(exact())
                .fix(format!("Add a {name} limit of {request}."))
                .mend(request),
        ),
        Some(limit) if limit != request && !names::may_overcommit(name) => {
            Some(invalid("equal", limit).why(exact()).fix("Make them equal, or give the limit alone."))
        }
        Some(limit) if request > limit => Some(
            invalid("less than or equal", limit)
                .why(format!("{} requests {request} of {name}, more than its limit of {limit}.", capitalised(holder)))
                .fix(format!("Request at most {limit}, or set the {name} limit to at least {request}.")),
        ),
        _ => None,
    }
}

/// `validateResourceName`.
pub(in crate::admission) fn name_faults(name: &str, field: &str, release: Release) -> Vec<Cause> {
    if Templating::of(name).is_some() {
        return Vec::new();
    }
    let mut details = super::qualified_name_faults(name);
    if details.is_empty() && !name.contains('/') && !names::is_standard(name) {
        details.push("must be a standard resource type or fully qualified".to_owned());
    }
    let cause = |detail| unknown_resource(Cause::invalid(field, resource_name(name, release), detail), name);
    details.into_iter().map(cause).collect()
}

/// What `validateContainerResourceName` adds to that.
pub(in crate::admission) fn container_name_fault(name: &str, field: &str, release: Release) -> Option<Cause> {
    // A quota must be able to name its requests.
    let is_extended = || names::is_extended(name) && super::is_label_key(&format!("requests.{name}"));
    let detail = match () {
        () if Templating::of(name).is_some() => return None,
        () if !name.contains('/') && !names::is_for_containers(name) => "must be a standard resource for containers",
        () if !names::is_native(name) && !is_extended() => "doesn't follow extended resource name standard",
        () => return None,
    };
    Some(unknown_resource(Cause::invalid(field, resource_name(name, release), detail), name))
}

fn holder_name_faults(name: &str, holder: Holder<'_>, field: &str, release: Release) -> Vec<Cause> {
    let general = name_faults(name, field, release);
    let shown = resource_name(name, release);
    let specific = match holder {
        _ if Templating::of(name).is_some() => None,
        Holder::Pod if general.is_empty() && !names::is_pod_level(name) => Some(
            Cause::unsupported(field, shown, &["cpu", "hugepages-", "memory"])
                .why("Only cpu, memory and huge pages can be set for the pod as a whole.")
                .fix(format!("Set {name} on a container.")),
        ),
        Holder::Pod => None,
        Holder::Container(_) => container_name_fault(name, field, release),
    };
    general.into_iter().chain(specific).collect()
}

fn unknown_resource(cause: Cause, name: &str) -> Cause {
    let plain = name.to_ascii_lowercase();
    let meant = match plain.trim_start_matches("requests.").trim_start_matches("limits.") {
        "cpu" | "cpus" | "cores" | "vcpu" => Some("cpu"),
        "mem" | "ram" | "memory" => Some("memory"),
        "storage" | "disk" | "ephemeralstorage" | "ephemeral_storage" => Some("ephemeral-storage"),
        "gpu" | "gpus" => Some("nvidia.com/gpu"),
        other => RESIZABLE.into_iter().find(|known| strsim::osa_distance(known, &crate::prose::clipped(other)) == 1),
    };
    cause.why(format!("{name} is not the name of a resource here.")).fix(match meant {
        Some(meant) => format!("Did you mean {meant}?"),
        None => "Use a standard name, such as cpu, or one with a domain, such as nvidia.com/gpu.".to_owned(),
    })
}

/// `ValidateResourceQuantityValue`.
pub(in crate::admission) fn value_faults(
    name: &str,
    value: Quantity,
    field: &str,
) -> impl Iterator<Item = Cause> + use<> {
    let negative = value.is_negative().then(|| {
        Cause::invalid(field, quoted(value), "must be greater than or equal to 0")
            .why(format!("{name} is negative."))
            .fix("Use 0 or more.")
    });
    let fractional = (names::is_counted(name) && !value.is_whole()).then(|| {
        Cause::invalid(field, quoted(value), "must be an integer")
            .why(format!("{name} cannot be shared in fractions."))
            .fix("Use a whole number.")
    });
    negative.into_iter().chain(fractional)
}

fn huge_page_fault(name: &str, value: Quantity, field: &str) -> Option<Cause> {
    let page =
        name.strip_prefix("hugepages-")?.parse().ok().filter(|page: &Quantity| page.is_positive() && page.is_whole());
    page.is_none_or(|page| value.value() % page.value() != 0).then(|| {
        Cause::invalid(field, quoted(value), format!("{value} is not positive integer multiple of {name}"))
            .why("Huge pages are given out whole.")
            .fix("Use a multiple of the page size.")
    })
}

pub(super) fn pod_level(spec: &PodSpec, release: Release, causes: &mut Vec<Cause>) {
    let Some(pod) = &spec.resources else { return };
    if spec.is_windows() && release.is_at_least(34) {
        let cause = Cause::forbidden("spec.resources", "may not be set for a windows pod");
        return causes.push(cause.why("Windows has no pod-level resources.").fix("Set them on the containers."));
    }
    if !pod.claims.is_empty() {
        let cause = Cause::forbidden("spec.resources.claims", "claims may not be set for Resources at pod-level");
        causes.push(cause.why("A claim belongs to a container.").fix("Move it there."));
    }
    requirements(pod, Holder::Pod, release, causes);

    for section in Section::BOTH {
        let totals = totals::of_containers(spec, section);
        // Containers may overcommit the pod's cpu and memory limits together, though none may exceed them alone.
        for (name, total) in totals
            .iter()
            .filter(|(name, _)| section == Section::Requests || (names::is_huge_pages(name) && release.is_at_least(34)))
        {
            // 1.33 reads a missing request as zero.
            let value = pod[section].get(name).or((!release.is_at_least(34)).then(Quantity::default));
            let Some(value) = value.filter(|value| *value < total) else { continue };
            let (key, noun) = (section.key(), section.noun());
            causes.push(
                Cause::invalid(
                    Holder::Pod.value(section, name),
                    quoted(value),
                    format!("must be greater than or equal to aggregate container {key} of {total}"),
                )
                .why(format!("The containers' {name} {key} add up to {total}, more than the pod's {value}."))
                .fix(format!("Raise the pod's {name} {noun} to {total}, or lower the containers'."))
                .about(None, name),
            );
        }
    }
    for container in spec.apps() {
        for (name, limit) in container.resources.limits.iter() {
            let Some(pod_limit) = pod.limits.get(name).filter(|pod_limit| *pod_limit < limit) else { continue };
            let field = format!("spec.resources.containers[{}][{name}].limits", container.index);
            causes.push(
                Cause::invalid(
                    field,
                    quoted(limit),
                    format!("must be less than or equal to pod limits of {pod_limit}"),
                )
                .at(Holder::Container(container).value(Section::Limits, name))
                .why(format!("The {name} limit of {container}, {limit}, is above the pod's."))
                .fix(format!("Use at most {pod_limit}, or raise the pod's limit to {limit}."))
                .about(Some(&container.name), name),
            );
        }
    }
}
