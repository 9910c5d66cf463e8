//! What each container gets, and why.

use policy_api::{Assignment, CfsQuota, ContainerRole, CpuShare, MemoryShare, PlacedContainer};

use super::ids;
use crate::admission::qos;
use crate::kubelet::cgroups;
use crate::kubelet::managers::{Claims, Denial, Managers, Placement, bytes};
use crate::model::{CPU, Container, ContainerRef, Gate, MEMORY, Quantity};

pub(super) fn of(claims: Claims<'_>, placement: Option<&Placement>, node: &Managers<'_>) -> Vec<PlacedContainer> {
    let node_shared = node.cpu.shared();
    let placed = |(index, container): (usize, ContainerRef<'_>)| {
        let share = placement.map(|placement| &placement.containers[index]);
        let cpus = share.map(|share| share.cpus.as_ref().unwrap_or(&node_shared)).cloned().unwrap_or_default();
        let block = share.and_then(|share| share.memory);
        let mems = share.map(|_| block.map_or(node.topology.all_cells(), |block| block.mask));
        PlacedContainer {
            name: container.name.to_string(),
            role: container.role,
            cpu: CpuShare {
                assignment: assignment(claims, &container, CPU),
                cpus: cpus.to_string(),
                count: cpus.count(),
                numa_nodes: ids(node.topology.cells_of(&cpus)),
            },
            memory: MemoryShare {
                assignment: assignment(claims, &container, MEMORY),
                size: block.map(|block| bytes(block.bytes)),
                numa_nodes: mems.map(ids).unwrap_or_default(),
            },
            cfs_quota: quota(claims, &container),
            reason: format!("{}{}", reason(claims, container), reuse(claims, container)),
        }
    };
    claims.spec.all_containers().enumerate().map(placed).collect()
}

fn assignment(claims: Claims<'_>, container: &Container, resource: &str) -> Assignment {
    match claims.exclusive(container, resource) {
        Ok(_) => Assignment::Exclusive,
        Err(_) if claims.is_pod_shared(container, resource) => Assignment::PodShared,
        Err(_) => Assignment::NodeShared,
    }
}

pub(super) fn reason(claims: Claims<'_>, container: ContainerRef<'_>) -> String {
    const ELIGIBLE: &str = "its requests equal its limits in a Guaranteed pod";
    let because = |denial, resource| because(denial, claims, container, resource);
    match [CPU, MEMORY].map(|resource| claims.exclusive(&container, resource)) {
        [Ok(_), Ok(_)] => format!("Exclusive CPUs and memory: {ELIGIBLE}, with a whole number of CPUs."),
        [Ok(_), Err(memory)] => {
            format!(
                "Exclusive CPUs: {ELIGIBLE}, with a whole number of CPUs. No exclusive memory: {}.",
                because(memory, MEMORY)
            )
        }
        [Err(cpu), Ok(_)] => format!("No exclusive CPUs: {}. Exclusive memory: {ELIGIBLE}.", because(cpu, CPU)),
        [Err(cpu), Err(memory)] => match (because(cpu, CPU), because(memory, MEMORY)) {
            (cpu, memory) if cpu == memory => format!("No exclusive CPUs or memory: {cpu}."),
            (cpu, memory) => format!("No exclusive CPUs: {cpu}. No exclusive memory: {memory}."),
        },
    }
}

fn because(denial: Denial, claims: Claims<'_>, container: ContainerRef<'_>, resource: &str) -> String {
    let (spec, release) = (claims.spec, claims.policies.release);
    match denial {
        Denial::Windows => "the node runs Windows".to_owned(),
        Denial::PolicyNotStatic if resource == CPU => "cpuManagerPolicy is not static".to_owned(),
        Denial::PolicyNotStatic => "memoryManagerPolicy is not Static".to_owned(),
        Denial::PodNotGuaranteed => {
            format!("the pod is {}, since {}", qos::compute(spec, release), qos::reason(spec, release))
        }
        Denial::GateOff => {
            format!(
                "the managers skip a pod with spec.resources, and pinning it needs {}",
                release.way_to(Gate::PodLevelResourceManagers)
            )
        }
        Denial::FractionalBudget => "the pod's CPU budget is not a whole number".to_owned(),
        Denial::ContainerNotGuaranteed => {
            format!("{container} {}", qos::shortfall(&container.resources).unwrap_or_default())
        }
        Denial::Fractional => {
            format!("{} is not a whole number of CPUs", container.resources.requests.get(CPU).unwrap_or_default())
        }
    }
}

fn reuse(claims: Claims<'_>, container: ContainerRef<'_>) -> &'static str {
    let has = |wanted| [CPU, MEMORY].iter().any(|resource| assignment(claims, &container, resource) == wanted);
    match container.role {
        ContainerRole::Init if has(Assignment::Exclusive) => " Later containers reuse its slice.",
        ContainerRole::Init if has(Assignment::PodShared) => {
            " While it runs it has the pod's pool, less the slices of earlier sidecars."
        }
        ContainerRole::Sidecar if has(Assignment::Exclusive) => " A sidecar keeps its slice.",
        _ => "",
    }
}

fn throttled(claims: Claims<'_>, container: Option<&Container>, limit: Option<(Quantity, &str)>) -> CfsQuota {
    let (limit, reason) = match limit {
        _ if !claims.policies.enforces_cpu_limits => (None, "cpuCFSQuota is false"),
        _ if claims.lifts_quota(container) => (None, "exclusive CPUs"),
        Some((limit, reason)) => (Some(limit.to_string()), reason),
        None => (None, "no CPU limit"),
    };
    CfsQuota { limit, reason: reason.to_owned() }
}

fn quota(claims: Claims<'_>, container: &Container) -> CfsQuota {
    let source = if container.resources.limits.positive(CPU).is_some() { "its limit" } else { "the pod's limit" };
    throttled(claims, Some(container), claims.spec.effective_limit(container, CPU).map(|limit| (limit, source)))
}

pub(super) fn pod_quota(claims: Claims<'_>) -> CfsQuota {
    let spec = claims.spec;
    let has_own = spec.pod_level().is_some_and(|pod| pod.limits.positive(CPU).is_some());
    let source = if has_own { "the pod's limit" } else { "the containers' limits together" };
    throttled(claims, None, cgroups::pod_limit(spec, CPU).map(|limit| (limit, source)))
}
