//! `ValidatePodResize`.

use policy_api::{ContainerRole, QosClass};

use crate::admission::refusal::quoted;
use crate::admission::{Cause, qos, validation};
use crate::model::{
    Container, ContainerRef, Gate, MEMORY, Pod, PodSpec, RESIZABLE, Release, ResourceList, Resources, Section, Volume,
};
use crate::prose::{capitalised, listed};

/// The server's spelling of no field at all.
const NO_FIELD: &str = "[]";
const NEW_POD: &str = "Only a new pod will do.";

pub(super) fn check(old: &Pod, new: &PodSpec, release: Release) -> Vec<Cause> {
    if let Some(sole) = never_resizable(old, release) {
        return vec![sole];
    }
    let mut causes = validation::pod(new, release);
    causes.extend(class_change(old, new, release));
    causes.extend(unsupported_node(old));
    if old.spec.pod_level().is_some() || new.pod_level().is_some() {
        if let Some(ungated) = pod_level_is_ungated(release) {
            causes.push(ungated);
            return causes;
        }
        pod_level(old.spec.resources.as_ref(), new.resources.as_ref(), &mut causes);
    }
    let misfits: Vec<_> = [
        ("containers", &old.spec.containers, &new.containers),
        ("initContainers", &old.spec.init_containers, &new.init_containers),
    ]
    .into_iter()
    .flat_map(|(list, old, new)| misfits(list, old, new))
    .collect();
    if !misfits.is_empty() {
        return misfits.into_iter().chain(causes).collect();
    }
    for (old, new) in old.spec.all_containers().zip(new.all_containers()) {
        container(old, &new, release, &mut causes);
    }
    volumes(&old.spec.volumes, &new.volumes, &mut causes);
    causes
}

/// What refuses every resize of the pod, whatever it asks for.
pub(crate) fn obstacle(pod: &Pod, release: Release) -> Option<Cause> {
    (!release.has(Gate::InPlacePodVerticalScaling))
        .then(super::no_subresource)
        .or_else(|| never_resizable(pod, release))
        .or_else(|| unsupported_node(pod))
        .or_else(|| pod.spec.pod_level().and_then(|_| pod_level_is_ungated(release)))
}

fn pod_level_is_ungated(release: Release) -> Option<Cause> {
    const DETAIL: &str = "resize of pods with pod-level resources is forbidden when \
        InPlacePodLevelResourcesVerticalScalingEnabled feature gate is disabled";
    (!release.has(Gate::InPlacePodLevelResourcesVerticalScaling) && release.is_at_least(35))
        .then(|| pod_level_is_fixed(DETAIL, release))
}

fn never_resizable(old: &Pod, release: Release) -> Option<Cause> {
    if old.is_mirror() {
        let cause = Cause::forbidden(NO_FIELD, "static pods cannot be resized")
            .why("The kubelet runs this pod from a file on its node.");
        Some(cause.fix("Edit that file; the kubelet then replaces the pod."))
    } else if old.spec.is_windows() {
        Some(
            Cause::forbidden(NO_FIELD, "windows pods cannot be resized")
                .why("Windows cannot resize a running container.")
                .fix(NEW_POD),
        )
    } else {
        (old.spec.resources.is_some() && !release.is_at_least(35))
            .then(|| pod_level_is_fixed("pods with pod-level resources cannot be resized", release))
    }
}

fn pod_level_is_fixed(detail: &str, release: Release) -> Cause {
    Cause::forbidden(NO_FIELD, detail)
        .why("The pod has spec.resources, which here rules out every resize, of its containers too.")
        .fix(format!("Only a new pod will do, or {}.", release.way_to(Gate::InPlacePodLevelResourcesVerticalScaling)))
}

fn class_change(old: &Pod, new: &PodSpec, release: Release) -> Option<Cause> {
    let (before, after) = (qos::of(old, release), qos::compute(new, release));
    let fix = match before {
        _ if before == after => return None,
        QosClass::Guaranteed => "Change each request and its limit together, so that they stay equal.",
        QosClass::Burstable if after == QosClass::Guaranteed => {
            "Keep one request below its limit, by as little as 1m or 1Mi."
        }
        QosClass::Burstable => "Keep at least one request or limit above zero.",
        QosClass::BestEffort => "A BestEffort pod can never be given CPU or memory. Only a new pod will do.",
    };
    let cause = Cause::invalid("spec", quoted(before), "Pod QOS Class may not change as a result of resizing")
        .bound_by("the QoS class");
    Some(
        cause
            .why(format!("The pod is {before} for life, and would be {after} because {}.", qos::reason(new, release)))
            .fix(fix),
    )
}

/// `isPodResizeRequestSupported` goes by the first running container alone.
fn unsupported_node(old: &Pod) -> Option<Cause> {
    let first = old.status.as_ref()?.containers.iter().find(|status| status.is_running == Some(true))?;
    first.resources.is_none().then(|| {
        Cause::forbidden("spec", "Pod running on node without support for resize")
            .why(format!(
                "The pod's node cannot resize: a kubelet that can reports `resources` in the status of container {}.",
                first.name
            ))
            .fix("Upgrade the node to 1.33 or later, or move the pod to such a node.")
    })
}

fn misfits(list: &str, old: &[Container], new: &[Container]) -> Vec<Cause> {
    let names = |containers: &[Container]| listed(containers.iter().map(|container| &container.name));
    let explained = |cause: Cause| {
        let has = if old.is_empty() { "none".to_owned() } else { names(old) };
        cause
            .why(format!(
                "The pod's {list} are {has}, and the patch makes them {}.",
                if new.is_empty() { "none".to_owned() } else { names(new) }
            ))
            .fix("Spell the names as the pod does and keep its order. A merge patch must repeat every container.")
    };
    if old.len() != new.len() {
        return vec![explained(Cause::forbidden(
            format!("spec.{list}"),
            format!("{list} may not be added or removed on resize"),
        ))];
    }
    let renamed = old.iter().zip(new).enumerate().filter(|(_, (old, new))| old.name != new.name);
    renamed
        .map(|(index, _)| {
            explained(Cause::forbidden(
                format!("spec.{list}[{index}].name"),
                format!("{list} may not be renamed or reordered on resize"),
            ))
        })
        .collect()
}

fn container(old: ContainerRef<'_>, new: &Container, release: Release, causes: &mut Vec<Cause>) {
    let inits_resize = release.has(Gate::InPlacePodVerticalScalingInitContainers);
    if *new == *old {
        return;
    }
    if old.is_plain_init() && !inits_resize {
        return causes.push(
            Cause::forbidden("spec", "resources for non-sidecar init containers are immutable")
                .why(format!("{} would change, and it is not a sidecar.", capitalised(old)))
                .fix(format!(
                    "Leave it as it is. Resizing it needs {}.",
                    release.way_to(Gate::InPlacePodVerticalScalingInitContainers)
                ))
                .about(Some(&old.name), RESIZABLE[0]),
        );
    }
    let path = format!("{}.resources", old.path());
    causes.extend(removals(&path, "resource", &old.resources, &new.resources));
    if !release.is_at_least(34) {
        causes.extend(tighter_memory_limit(&path, &old.resources.limits, new));
    }

    let what = if new.resize_policy == old.resize_policy {
        immutable_change(&old.resources, &new.resources)
    } else {
        Some("resizePolicy".to_owned())
    };
    if let Some(what) = what {
        let cause = match old.role {
            ContainerRole::App => Cause::forbidden("spec", "only cpu and memory resources are mutable"),
            _ if inits_resize => {
                Cause::forbidden(old.path(), "only cpu and memory resources for init or sidecar containers are mutable")
            }
            _ => Cause::forbidden("spec", "only cpu and memory resources for sidecar containers are mutable"),
        };
        let reason = match what.as_str() {
            "resizePolicy" => "That is fixed when the pod is made, even its order.",
            "ephemeral-storage" => "Only cpu and memory are resized; storage is enforced by eviction, not by a cgroup.",
            _ => "Only cpu and memory are resized; devices and huge pages are handed over when the container is made.",
        };
        let cause = cause.why(format!("The patch changes the {what} of {old}. {reason}"));
        causes.push(cause.fix(format!("Leave {what} exactly as it is; to change it, only a new pod will do.")));
    }
    if old.is_plain_init() && new.resize_policy.iter().any(|(resource, _)| new.restarts_for(resource)) {
        let cause = Cause::forbidden(
            old.path(),
            "non-sidecar init containers with a resize policy of RestartContainer cannot be resized",
        );
        causes.push(
            cause
                .why(format!("{} runs once, so it cannot be restarted for a resize.", capitalised(old)))
                .fix("Leave it as it is."),
        );
    }
}

fn removals(path: &str, noun: &str, old: &Resources, new: &Resources) -> Vec<Cause> {
    let removal = |section: Section| {
        let name = old[section].names().find(|name| !new[section].has(name))?;
        let cause = Cause::forbidden(
            format!("{path}.{}", section.key()),
            format!("{noun} {} cannot be removed", section.key()),
        );
        let cause = cause.why(format!(
            "The patch drops the {name} {}. A value can be changed or added, but never removed.",
            section.noun()
        ));
        Some(cause.fix("Keep it in the patch, with any value. A merge patch must repeat all that it keeps."))
    };
    Section::BOTH.into_iter().filter_map(removal).collect()
}

/// What differs other than cpu and memory.
fn immutable_change(old: &Resources, new: &Resources) -> Option<String> {
    let changed = Section::BOTH.into_iter().find_map(|section| {
        let mut names = old[section].names().chain(new[section].names());
        names.find(|name| !RESIZABLE.contains(name) && old[section].get(name) != new[section].get(name))
    });
    changed.or((old.claims != new.claims).then_some("claims")).map(str::to_owned)
}

/// 1.33 alone refuses what later releases leave to the kubelet.
fn tighter_memory_limit(path: &str, old: &ResourceList, new: &Container) -> Option<Cause> {
    let limit = new.resources.limits.get(MEMORY).filter(|_| !new.restarts_for(MEMORY))?;
    let change = match old.get(MEMORY) {
        None => "added",
        Some(old) if limit < old => "decreased",
        Some(_) => return None,
    };
    Some(
        Cause::forbidden(
            format!("{path}.limits[memory]"),
            format!("memory limits cannot be {change} unless resizePolicy is RestartContainer"),
        )
        .why("Kubernetes 1.33 does not tighten the memory limit of a container that keeps running.")
        .fix("Leave the limit or raise it. 1.34 allows this.")
        .about(Some(&new.name), MEMORY),
    )
}

fn pod_level(old: Option<&Resources>, new: Option<&Resources>, causes: &mut Vec<Cause>) {
    let Some(new) = new else {
        let cause = Cause::forbidden("spec.resources", "pod-level resources cannot be removed");
        return causes.push(cause.why("The patch drops spec.resources.").fix("Keep it."));
    };
    let none = Resources::default();
    causes.extend(removals("spec.resources", "pod-level resource", old.unwrap_or(&none), new));
    if let Some(what) = immutable_change(old.unwrap_or(&none), new) {
        let cause = Cause::forbidden("spec", "only cpu and memory resources are mutable at pod-level");
        causes.push(cause.why(format!("The patch changes the pod's {what}.")).fix(NEW_POD));
    }
}

fn volumes(old: &[Volume], new: &[Volume], causes: &mut Vec<Cause>) {
    let mut refuse = |field: String, detail: &str| {
        let cause = Cause::forbidden(field, detail)
            .why("A resize can only change a sizeLimit that a memory-backed emptyDir already has.");
        causes.push(cause.fix(NEW_POD));
    };
    if old.len() != new.len() {
        return refuse("spec.volumes".to_owned(), "volumes may not be added or removed on resize");
    }
    for (index, (old, new)) in old.iter().zip(new).enumerate().filter(|(_, (old, new))| old != new) {
        let has_limit = |volume: &Volume| volume.size_limit.as_ref().is_some_and(|limit| !limit.is_zero());
        let (field, detail) = match () {
            () if old.name != new.name => (".name", "volumes may not be renamed or reordered on resize"),
            () if old.is_in_memory != new.is_in_memory => {
                ("", "only sizeLimit of memory-backed emptyDir volumes is mutable on resize")
            }
            () if has_limit(old) != has_limit(new) => {
                (".emptyDir.sizeLimit", "adding or removing sizeLimit on an existing volume is not allowed")
            }
            () if !new.is_in_memory => {
                (".emptyDir.sizeLimit", "sizeLimit is only mutable for memory-backed emptyDir volumes")
            }
            () => continue,
        };
        refuse(format!("spec.volumes[{index}]{field}"), detail);
    }
}
