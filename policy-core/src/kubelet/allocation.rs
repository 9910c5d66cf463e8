//! Whether the kubelet allocates a resize: whole or not at all, and the first check that fails wins
//! (`allocation/handlers.go`, then the ordinary admit handlers).

use policy_api::{Outcome, QosClass};

use crate::admission::{Cause, qos, totals};
use crate::model::{CPU, ContainerRef, Gate, MEMORY, Machine, Pod, PodSpec, Quantity, RESIZABLE, ResourceList};
use crate::prose::capitalised;

const NEW_POD: &str = "Only a new pod will do.";

pub(crate) struct Request<'a> {
    pub(crate) pod: &'a Pod,
    pub(crate) allocated: &'a PodSpec,
    pub(crate) desired: &'a PodSpec,
    pub(crate) machine: &'a Machine<'a>,
    /// Allocated to every other pod of the node.
    pub(crate) others: &'a ResourceList,
    /// The pod is critical, and has neighbours that must give way.
    pub(crate) can_evict: bool,
}

pub(crate) enum Allocation {
    Granted,
    /// A critical pod that does not fit makes room for itself.
    GrantedByEviction,
    /// With `Infeasible` or `Deferred`.
    Pending(Outcome, Box<Cause>),
}

pub(crate) fn allocate(request: &Request<'_>) -> Allocation {
    let Request { pod, machine, .. } = *request;
    let requests = totals::effective(request.desired).requests;
    let infeasible = unsupported(machine)
        .or_else(|| swapping(request))
        .or_else(|| ungated(request))
        .or_else(|| {
            RESIZABLE
                .into_iter()
                .filter(|resource| changes_pinned(request, resource))
                .find_map(|resource| pinned(pod, machine, resource))
        })
        .or_else(|| beyond_allocatable(&requests, machine));
    if let Some(cause) = infeasible {
        return Allocation::Pending(Outcome::Infeasible, Box::new(cause));
    }
    match under_pressure(pod, machine).or_else(|| crowded(&requests, request)) {
        None => Allocation::Granted,
        Some(_) if request.can_evict => Allocation::GrantedByEviction,
        Some(cause) => Allocation::Pending(Outcome::Deferred, Box::new(cause)),
    }
}

fn of_node(message: impl Into<String>, machine: &Machine<'_>) -> Cause {
    Cause::plain(message).bound_by(machine.describe())
}

/// What rules out every resize on the node.
pub(crate) fn unsupported(machine: &Machine<'_>) -> Option<Cause> {
    let node = machine.describe();
    if machine.is_windows() {
        Some(
            of_node("In-place pod resize is not supported on Windows", machine)
                .why(format!("{} runs Windows.", capitalised(node)))
                .fix(NEW_POD),
        )
    } else if !machine.release.has(Gate::InPlacePodVerticalScaling) {
        let cause = of_node("InPlacePodVerticalScaling is disabled", machine)
            .why(format!("The kubelet of {node} is older than 1.33, or has that gate off."));
        Some(cause.fix("Upgrade the kubelet or turn the gate on, or move the pod to another node."))
    } else {
        None
    }
}

/// `GetContainerSwapBehavior`.
pub(crate) fn may_swap(pod: &Pod, container: ContainerRef<'_>, machine: &Machine<'_>) -> bool {
    let resources = &container.resources;
    machine.kubelet.is_some_and(|kubelet| kubelet.has_limited_swap)
        && machine.release.has(Gate::NodeSwap)
        && !machine.has_cgroup_v1()
        && qos::of(pod, machine.release) == QosClass::Burstable
        && !pod.is_critical()
        && resources.requests.positive(MEMORY) != resources.limits.positive(MEMORY)
}

fn swapping(&Request { pod, allocated, desired, machine, .. }: &Request<'_>) -> Option<Cause> {
    let (_, container) = allocated.all_containers().zip(desired.all_containers()).find(|(before, after)| {
        before.resources.requests.positive(MEMORY) != after.resources.requests.positive(MEMORY)
            && !after.restarts_for(MEMORY)
            && (may_swap(pod, *before, machine) || may_swap(pod, *after, machine))
    })?;
    Some(
        Cause::plain("In-place resize of containers with swap is not supported.")
            .bound_by(format!("swap on {}", machine.describe()))
            .why(format!(
                "{} may swap, and its share of swap is set from its memory request when it starts.",
                capitalised(container)
            ))
            .fix(
                "Leave the memory request as it is. A new pod whose resizePolicy for memory is RestartContainer can \
                 change it.",
            ),
    )
}

fn ungated(&Request { allocated, desired, machine, .. }: &Request<'_>) -> Option<Cause> {
    let lacks = |gate: Gate, message: &str, what: &str| {
        let cause =
            of_node(message, machine).why(format!("The kubelet of {} cannot resize {what}.", machine.describe()));
        Some(cause.fix(format!("The kubelet needs {}.", machine.release.way_to(gate))))
            .filter(|_| !machine.release.has(gate))
    };
    let pod_level = (allocated.resources != desired.resources).then(|| {
        lacks(
            Gate::InPlacePodLevelResourcesVerticalScaling,
            "InPlacePodLevelResourcesVerticalScaling is disabled",
            "spec.resources",
        )
    });
    let volumes = (allocated.volumes != desired.volumes).then(|| {
        lacks(
            Gate::InPlacePodVerticalScalingMemoryBackedVolumes,
            "Memory-backed emptyDir volume resize is disabled",
            "volumes",
        )
        .or_else(|| {
            let cause = of_node("Memory-backed emptyDir volume resize is not supported on cgroups v1", machine);
            machine
                .has_cgroup_v1()
                .then(|| cause.why(format!("{} uses cgroup v1.", capitalised(machine.describe()))).fix(NEW_POD))
        })
    });
    pod_level.flatten().or(volumes.flatten())
}

/// 1.33 does not look at what changes. Pod-level values are never compared.
fn changes_pinned(request: &Request<'_>, resource: &str) -> bool {
    let mut pairs = request.allocated.all_containers().zip(request.desired.all_containers());
    !request.machine.release.is_at_least(34)
        || pairs
            .any(|(before, after)| before.resources.requests.get(resource) != after.resources.requests.get(resource))
}

/// Why a resource of the pod cannot change, if a static manager rules that out.
pub(crate) fn pinned(pod: &Pod, machine: &Machine<'_>, resource: &str) -> Option<Cause> {
    let (kubelet, release) = (machine.kubelet?, machine.release);
    let (is_static, manager, policy, gate) = match resource {
        CPU => (kubelet.has_static_cpu_policy(), "CPU", "static", Gate::InPlacePodVerticalScalingExclusiveCPUs),
        _ => (kubelet.has_static_memory_policy(), "Memory", "Static", Gate::InPlacePodVerticalScalingExclusiveMemory),
    };
    (is_static && !release.has(gate) && qos::of(pod, release) == QosClass::Guaranteed).then(|| {
        let (ending, scope) = if release.is_at_least(34) {
            (format!("policy {policy:?}"), format!("its {resource} requests, whole or fractional, cannot change"))
        } else {
            ("static policy".to_owned(), "in 1.33 that rules out every resize".to_owned())
        };
        Cause::plain(format!("Resize is infeasible for Guaranteed Pods alongside {manager} Manager {ending}"))
            .bound_by(format!("the {manager} Manager of {}", machine.describe()))
            .why(format!("The pod is Guaranteed under the {manager} Manager's {policy} policy, and {scope}."))
            .fix(NEW_POD)
    })
}

/// In millicores or bytes, as the kubelet's messages have it.
fn figure(resource: &str, value: Quantity) -> i64 {
    if resource == CPU { value.milli_value() } else { value.value() }
}

/// Despite its wording this compares with allocatable. 1.37 leaves it to the API server.
fn beyond_allocatable(requests: &ResourceList, machine: &Machine<'_>) -> Option<Cause> {
    [MEMORY, CPU].into_iter().filter(|_| !machine.release.is_at_least(37)).find_map(|resource| {
        let (request, allocatable) = requests
            .get(resource)
            .zip(machine.allocatable(resource))
            .filter(|(request, allocatable)| request > allocatable)?;
        let [requested, capacity] = [request, allocatable].map(|value| figure(resource, value));
        Some(
            of_node(
                format!("Node didn't have enough capacity: {resource}, requested: {requested}, capacity: {capacity}"),
                machine,
            )
            .why(format!(
                "The pod would request {request} of {resource}, and {} has {allocatable} allocatable to all its pods \
                 together.",
                machine.describe()
            ))
            .fix("Ask for less, or move the pod to a larger node. The kubelet will not try this size again."),
        )
    })
}

/// The eviction manager's handler, which refuses a shrink too.
fn under_pressure(pod: &Pod, machine: &Machine<'_>) -> Option<Cause> {
    let conditions = &machine.node?.conditions;
    let pressures = ["MemoryPressure", "DiskPressure", "PIDPressure"].into_iter();
    let pressures: Vec<_> =
        pressures.filter(|pressure| conditions.iter().any(|condition| condition == pressure)).collect();
    let is_tolerated = pressures == ["MemoryPressure"] && qos::of(pod, machine.release) != QosClass::BestEffort;
    (!pressures.is_empty() && !is_tolerated && !pod.is_critical()).then(|| {
        of_node(format!("The node had condition: [{}]. ", pressures.join(" ")), machine)
            .why(format!(
                "{} is under {}, and until that ends it allocates no resize, not even a shrink.",
                capitalised(machine.describe()),
                pressures.join(" and ")
            ))
            .fix("Relieve the pressure; the kubelet then retries by itself.")
    })
}

fn crowded(requests: &ResourceList, &Request { machine, others, .. }: &Request<'_>) -> Option<Cause> {
    RESIZABLE.into_iter().find_map(|resource| {
        let (request, allocatable) = requests.positive(resource).zip(machine.allocatable(resource))?;
        let used = others.get(resource).unwrap_or_default();
        let short = Some(request + used - allocatable).filter(|short| short.is_positive())?;
        let [requested, in_use, capacity] = [request, used, allocatable].map(|value| figure(resource, value));
        let [short, used, allocatable, request] =
            [short, used, allocatable, request].map(|value| value.readable(resource));
        Some(
            of_node(
                format!(
                    "Node didn't have enough resource: {resource}, requested: {requested}, used: {in_use}, capacity: \
                     {capacity}"
                ),
                machine,
            )
            .why(format!(
                "{} is {short} of {resource} short: other pods hold {used} of its {allocatable}, and this one would \
                 request {request}.",
                capitalised(machine.describe())
            ))
            .fix(format!("Free {short} on the node, and the kubelet retries by itself; or ask for that much less.")),
        )
    })
}
