//! `cpuManagerPolicyOptions` and `topologyManagerPolicyOptions` (each manager's `policy_options.go`).

use policy_api::Unanswerable;

use super::{Mask, Policies, Topology, TopologyPolicy, chosen};
use crate::model::{Gate, Name, Release};

pub(super) const FULL_PCPUS: &str = "full-pcpus-only";
pub(super) const STRICT_RESERVATION: &str = "strict-cpu-reservation";
pub(super) const BY_SOCKET: &str = "align-by-socket";
const BY_UNCORE_CACHE: &str = "prefer-align-cpus-by-uncorecache";
const ACROSS_NUMA: &str = "distribute-cpus-across-numa";
const ACROSS_CORES: &str = "distribute-cpus-across-cores";
const CLOSEST: &str = "prefer-closest-numa-nodes";
const MOST_NUMA_NODES: &str = "max-allowable-numa-nodes";

/// They change which CPUs or NUMA nodes are picked, and not how many.
pub(super) const UNMODELLED: [&str; 4] = [BY_UNCORE_CACHE, ACROSS_NUMA, ACROSS_CORES, CLOSEST];

const CONFLICTS: [(&str, &str); 4] = [
    (ACROSS_CORES, FULL_PCPUS),
    (ACROSS_CORES, ACROSS_NUMA),
    (ACROSS_CORES, BY_UNCORE_CACHE),
    (BY_UNCORE_CACHE, ACROSS_NUMA),
];

fn gate_of(option: &str, release: Release) -> Option<Gate> {
    match option {
        BY_SOCKET | ACROSS_CORES => Some(Gate::CPUManagerPolicyAlphaOptions),
        BY_UNCORE_CACHE if !release.is_at_least(34) => Some(Gate::CPUManagerPolicyAlphaOptions),
        ACROSS_NUMA => Some(Gate::CPUManagerPolicyBetaOptions),
        _ => None,
    }
}

/// As Go's `ParseBool` reads it.
fn is_on(option: &str, value: &str, field: &str) -> Result<bool, Unanswerable> {
    let value = match value {
        "1" | "t" | "T" | "TRUE" | "True" => "true",
        "0" | "f" | "F" | "FALSE" | "False" => "false",
        other => other,
    };
    chosen(value, &format!("{option} in {field}"), [("true", true), ("false", false)])
}

fn known<const N: usize>(name: &str, field: &str, names: [&'static str; N]) -> Result<&'static str, Unanswerable> {
    chosen(name, &format!("an option in {field}"), names.map(|name| (name, name)))
}

/// Those that are on.
pub(super) fn of_cpu_policy(
    stated: &[(Name, Name)],
    field: &str,
    policies: Policies,
    topology: &Topology,
) -> Result<Vec<&'static str>, Unanswerable> {
    let refuse = |detail: String| Unanswerable::new(format!("the kubelet would not start: {field} has {detail}"));
    let mut on = Vec::new();
    for (name, value) in stated {
        let option = known(
            name,
            field,
            [FULL_PCPUS, STRICT_RESERVATION, BY_UNCORE_CACHE, ACROSS_NUMA, BY_SOCKET, ACROSS_CORES],
        )?;
        if !policies.is_cpu_static {
            return Err(refuse(format!("{option}, which needs the CPU policy static")));
        }
        if let Some(gate) = gate_of(option, policies.release).filter(|gate| !policies.release.has(*gate)) {
            return Err(refuse(format!("{option}, which needs feature gate {}", gate.name())));
        }
        on.extend((is_on(option, value, field)? && !on.contains(&option)).then_some(option));
    }
    if let Some((one, other)) = CONFLICTS.into_iter().find(|(one, other)| on.contains(one) && on.contains(other)) {
        return Err(refuse(format!("both {one} and {other}")).with_choices([one, other]));
    }
    if on.contains(&BY_SOCKET) && policies.topology == TopologyPolicy::SingleNumaNode {
        let others = TopologyPolicy::ALL.into_iter().filter(|policy| *policy != policies.topology);
        return Err(refuse(format!("{BY_SOCKET}, which rules out the topology policy single-numa-node"))
            .with_choices(others.map(TopologyPolicy::name)));
    }
    if on.contains(&BY_SOCKET) && topology.socket_count() > topology.cells.len() {
        return Err(refuse(format!("{BY_SOCKET}, and the node has more sockets than NUMA nodes")));
    }
    Ok(on)
}

/// Those that are on. The policy `none` reads none of them.
pub(super) fn of_topology_policy(
    stated: &[(Name, Name)],
    field: &str,
    policies: Policies,
) -> Result<Vec<&'static str>, Unanswerable> {
    let mut on = Vec::new();
    for (name, value) in stated.iter().filter(|_| policies.topology != TopologyPolicy::None) {
        match known(name, field, [CLOSEST, MOST_NUMA_NODES])? {
            MOST_NUMA_NODES if value.parse::<u32>().is_ok_and(|most| most as usize >= Mask::WIDEST) => {}
            MOST_NUMA_NODES => {
                let message = format!("{MOST_NUMA_NODES} in {field} must be a whole number, {} or more", Mask::WIDEST);
                return Err(Unanswerable::new(message));
            }
            // Distances do not come into a choice of one NUMA node.
            option => on.extend(
                (is_on(option, value, field)? && policies.topology != TopologyPolicy::SingleNumaNode).then_some(option),
            ),
        }
    }
    Ok(on)
}
