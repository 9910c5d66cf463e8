//! Each CPU of the node, with who has it.

use std::collections::BTreeMap;

use policy_api::{Core, Cpu, CpuOwner, NumaNode};

use crate::kubelet::managers::{Claims, CpuSet, Managers, Mask, Placement, bytes};
use crate::model::CPU;

pub(super) fn of(
    node: &Managers<'_>,
    taken: &CpuSet,
    neighbours: &[(String, CpuSet)],
    claims: Claims<'_>,
    placement: Option<&Placement>,
) -> Vec<NumaNode> {
    // A later owner overrides an earlier one, as an app container does an init container.
    let mut owners = BTreeMap::new();
    let mut give = |cpus: &CpuSet, owner: CpuOwner| owners.extend(cpus.iter().map(|cpu| (cpu, owner.clone())));
    give(taken, CpuOwner::Taken);
    give(&node.settings.reserved_cpus, CpuOwner::Reserved);
    neighbours.iter().for_each(|(name, cpus)| give(cpus, CpuOwner::OtherPod(name.clone())));
    if let Some(placement) = placement {
        placement.pool.cpus.iter().for_each(|cpus| give(cpus, CpuOwner::PodIdle));
        for (container, share) in claims.spec.all_containers().zip(&placement.containers) {
            match &share.cpus {
                Some(_) if container.is_plain_init() && claims.is_pooled() => {}
                Some(cpus) if claims.is_pod_shared(&container, CPU) => give(cpus, CpuOwner::PodShared),
                Some(cpus) => give(cpus, CpuOwner::Container(container.name.to_string())),
                None => {}
            }
        }
    }

    let cpu = |id| Cpu { id, owner: owners.get(&id).cloned().unwrap_or(CpuOwner::NodeShared) };
    let cells = node.topology.cells.iter().enumerate().map(|(id, cell)| {
        let cores = node.topology.cores.iter().filter(|core| core.cell == id);
        NumaNode {
            id: id as u32,
            memory: bytes(cell.memory),
            free_memory: node
                .settings
                .policies
                .is_memory_static
                .then(|| bytes(node.memory.free(Mask::from_iter([id])))),
            cores: cores
                .map(|core| Core { socket: core.socket as u32, cpus: core.cpus.iter().map(cpu).collect() })
                .collect(),
        }
    });
    cells.collect()
}
