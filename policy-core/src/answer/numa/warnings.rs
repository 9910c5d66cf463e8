//! Surprises in an answer, and what it leaves out.

use crate::admission::totals;
use crate::kubelet::managers::{Claims, CpuSet, Managers, Placement, Scope};
use crate::model::{CPU, Gate, MEMORY, Pod, names};
use crate::prose::{counted, listed};

pub(super) fn of(pod: &Pod, claims: Claims<'_>, placement: Option<&Placement>, node: &Managers<'_>) -> Vec<String> {
    let (spec, policies) = (claims.spec, claims.policies);
    let mut warnings = Vec::new();
    let requests = totals::effective(spec).requests;

    if placement.is_none() && pod.status.as_ref().is_some_and(|status| status.phase == "Running") {
        warnings.push(
            "The pod is running, so its node is not as described here, or had more free when it started.".to_owned(),
        );
    }
    let memory = node.topology.cells.iter().map(|cell| cell.memory).sum();
    for (resource, total) in [(CPU, node.topology.cpus.count()), (MEMORY, memory)] {
        if let Some(request) = requests.positive(resource).filter(|request| request.value().unsigned_abs() > total) {
            warnings.push(format!(
                "The pod requests {request} of {resource}, more than the node has. No scheduler would send it there."
            ));
        }
    }
    if placement.is_some() {
        let losers = listed(spec.all_containers().filter(|container| claims.lost_to_gate(container).next().is_some()));
        if !losers.is_empty() {
            warnings.push(format!(
                "spec.resources silently costs {losers} the pinning that its own requests and limits ask for."
            ));
        }
    }
    warnings.extend(placement.and_then(|placement| idle(claims, placement)));
    if policies.scope == Scope::Pod && !policies.aligns_whole_pods() {
        warnings.push("The topology policy none ignores the scope, so there is no pod pool.".to_owned());
    }
    if policies.manages_pod_level() && policies.release.minor() == 36 {
        warnings.push(
            "With PodLevelResourceManagers, 1.36 writes checkpoints that an older kubelet, or one with the gate off, cannot read."
                .to_owned(),
        );
    }

    let options = listed(node.settings.unmodelled());
    if !options.is_empty() {
        warnings.push(format!(
            "podfit does not model {options}. The kubelet may pick other CPUs or NUMA nodes than these."
        ));
    }
    let unaligned = listed(requests.names().filter(|name| names::is_huge_pages(name) || names::is_extended(name)));
    if !unaligned.is_empty() {
        warnings.push(format!(
            "podfit does not model where the node has {unaligned}. That can move the pod, or get it rejected."
        ));
    }
    if policies.is_windows && policies.release.has(Gate::WindowsCPUAndMemoryAffinity) {
        warnings.push(
            "podfit does not model WindowsCPUAndMemoryAffinity, with which Windows can pin containers.".to_owned(),
        );
    }
    warnings
}

/// CPUs that the pod holds and that nothing runs on once it has started.
fn idle(claims: Claims<'_>, placement: &Placement) -> Option<String> {
    let cpus = |only_lasting: bool| -> CpuSet {
        let shares = claims.spec.all_containers().zip(&placement.containers);
        let shares = shares.filter(|(container, _)| !(only_lasting && container.is_plain_init()));
        shares.flat_map(|(_, share)| &share.cpus).flat_map(CpuSet::iter).collect()
    };
    let idle = &placement.pool.cpus.clone().unwrap_or_else(|| cpus(false)) - &cpus(true);
    let cause = if claims.is_pooled() {
        "no container uses its shared pool"
    } else {
        "an init container had more than the others reuse"
    };
    (!idle.is_empty()).then(|| format!("The pod keeps {} idle ({idle}): {cause}.", counted(idle.count(), "CPU")))
}
