//! `ComputePodQOS`, and why.

use policy_api::QosClass;

use crate::model::{Gate, Pod, PodSpec, Quantity, RESIZABLE, Release, Resources, Section};
use crate::prose::counted;

/// `spec.resources`, if it alone decides the class.
fn deciding_pod_level(spec: &PodSpec, release: Release) -> Option<&Resources> {
    let resources =
        if release.has(Gate::PodLevelResourcesFixKubeletQOSClass) { spec.pod_level() } else { spec.resources.as_ref() };
    resources.filter(|_| release.has(Gate::PodLevelResources))
}

pub(crate) fn compute(spec: &PodSpec, release: Release) -> QosClass {
    let pod_level = deciding_pod_level(spec, release);
    let containers =
        spec.all_containers().filter(|_| pod_level.is_none()).map(|container| &container.container.resources);
    let holders = pod_level.into_iter().chain(containers);
    let (mut has_any, mut is_guaranteed) = (false, true);
    for resource in RESIZABLE {
        let [mut requested, mut limited] = [Quantity::default(); 2];
        for holder in holders.clone() {
            let limit = holder.limits.positive(resource);
            requested = holder.requests.positive(resource).map_or(requested, |request| requested + request);
            limited = limit.map_or(limited, |limit| limited + limit);
            is_guaranteed &= limit.is_some();
        }
        has_any |= !(requested.is_zero() && limited.is_zero());
        is_guaranteed &= requested == limited;
        if has_any && !is_guaranteed {
            return QosClass::Burstable;
        }
    }
    if has_any { QosClass::Guaranteed } else { QosClass::BestEffort }
}

/// `GetPodQOS`: a stored pod keeps the class that it was given.
pub(crate) fn of(pod: &Pod, release: Release) -> QosClass {
    pod.status.as_ref().and_then(|status| status.qos_class).unwrap_or_else(|| compute(&pod.spec, release))
}

pub(crate) fn explain(pod: &Pod, release: Release) -> String {
    let class = of(pod, release);
    if class == compute(&pod.spec, release) {
        format!("{class} because {}.", reason(&pod.spec, release))
    } else {
        format!("{class} because its status says so, and a pod never changes class.")
    }
}

/// Why the spec has its class, as a clause.
pub(crate) fn reason(spec: &PodSpec, release: Release) -> String {
    let class = compute(spec, release);
    if let Some(pod) = deciding_pod_level(spec, release) {
        let state = match class {
            QosClass::Guaranteed => "has CPU and memory requests equal to its limits".to_owned(),
            QosClass::BestEffort => "has no CPU or memory request or limit".to_owned(),
            QosClass::Burstable => shortfall(pod).unwrap_or_default(),
        };
        return format!("spec.resources alone decides the class, and it {state}");
    }
    let mut short: Vec<_> = spec
        .apps()
        .chain(spec.inits())
        .filter_map(|container| Some((container, shortfall(&container.resources)?)))
        .collect();
    // The gravest first: the fewer limits, the graver.
    short.sort_by_key(|(container, _)| {
        RESIZABLE.iter().filter_map(|resource| container.resources.limits.positive(resource)).count()
    });
    let mut short = short.into_iter();
    match (class, short.next()) {
        (QosClass::BestEffort, _) => "no container has a CPU or memory request or limit".to_owned(),
        (QosClass::Burstable, Some((container, shortfall))) => match short.count() {
            0 => format!("{container} {shortfall}"),
            others => {
                format!(
                    "{container} {shortfall} (Guaranteed would also need a change to {})",
                    counted(others, "other container")
                )
            }
        },
        _ => "every container has CPU and memory requests equal to its limits".to_owned(),
    }
}

/// What keeps one holder of resources from being Guaranteed.
pub(crate) fn shortfall(holder: &Resources) -> Option<String> {
    let has_any = |section: Section| RESIZABLE.iter().any(|resource| holder[section].positive(resource).is_some());
    if !has_any(Section::Limits) {
        return Some(if has_any(Section::Requests) { "has no limits" } else { "has no requests or limits" }.to_owned());
    }
    let unlimited = RESIZABLE.iter().find(|resource| holder.limits.positive(resource).is_none());
    unlimited.map(|resource| format!("has no {resource} limit")).or_else(|| {
        RESIZABLE.iter().find_map(|resource| {
            let (request, limit) = (holder.requests.get(resource).unwrap_or_default(), holder.limits.get(resource)?);
            (request != limit).then(|| format!("requests {request} of {resource} with a limit of {limit}"))
        })
    })
}

pub(crate) fn under_pressure(class: QosClass) -> &'static str {
    match class {
        QosClass::Guaranteed => {
            "Never uses more than it requested, so it is evicted last when the node runs short of memory, and is the \
             kernel's last choice for an OOM kill."
        }
        QosClass::Burstable => {
            "Evicted early if it uses more memory than it requested: lowest priority first, then the furthest over. \
             Within its requests it goes last."
        }
        QosClass::BestEffort => {
            "Any use is above its request, so it is among the first evicted and the kernel's first choice for an OOM \
             kill. On a busy node it gets almost no CPU."
        }
    }
}
