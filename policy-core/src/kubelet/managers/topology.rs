//! A machine's CPUs and memory, and which CPUs the kubelet picks among them (`cpu_assignment.go`).

use std::collections::BTreeSet;

use super::{CpuSet, Mask};

pub(crate) struct Topology {
    /// By their lowest CPU, which is a core's id. All have as many threads.
    pub(crate) cores: Vec<Core>,
    /// A NUMA node's id is its place here.
    pub(crate) cells: Vec<Cell>,
    sockets: Vec<CpuSet>,
    pub(crate) cpus: CpuSet,
}

pub(crate) struct Core {
    pub(crate) cpus: CpuSet,
    pub(crate) cell: usize,
    /// Numbered from 0, without gaps.
    pub(crate) socket: usize,
}

/// A NUMA node.
pub(crate) struct Cell {
    pub(crate) cpus: CpuSet,
    pub(crate) memory: u64,
}

impl Topology {
    /// `memory` has an entry for each NUMA node, and each of those has a core.
    pub(super) fn new(mut cores: Vec<Core>, memory: Vec<u64>) -> Self {
        cores.sort_by_key(|core| core.cpus.iter().next());
        let mut cells: Vec<_> = memory.into_iter().map(|memory| Cell { cpus: CpuSet::default(), memory }).collect();
        let mut sockets = vec![CpuSet::default(); cores.iter().map(|core| core.socket + 1).max().unwrap_or(0)];
        let mut cpus = CpuSet::default();
        for core in &cores {
            for set in [&mut cells[core.cell].cpus, &mut sockets[core.socket], &mut cpus] {
                set.add(&core.cpus);
            }
        }
        Self { cores, cells, sockets, cpus }
    }

    pub(crate) fn threads_per_core(&self) -> u64 {
        self.cores[0].cpus.count()
    }

    pub(super) fn socket_count(&self) -> usize {
        self.sockets.len()
    }

    pub(crate) fn all_cells(&self) -> Mask {
        (0..self.cells.len()).collect()
    }

    pub(crate) fn cells_of(&self, cpus: &CpuSet) -> Mask {
        (0..self.cells.len()).filter(|cell| self.cells[*cell].cpus.meets(cpus)).collect()
    }

    pub(super) fn cpus_in(&self, mask: Mask) -> CpuSet {
        mask.ids().flat_map(|cell| self.cells[cell].cpus.iter()).collect()
    }

    pub(super) fn sockets_of(&self, mask: Mask) -> BTreeSet<usize> {
        self.cores.iter().filter(|core| mask.has(core.cell)).map(|core| core.socket).collect()
    }

    pub(super) fn cpus_in_sockets_of(&self, mask: Mask) -> CpuSet {
        self.sockets_of(mask).into_iter().flat_map(|socket| self.sockets[socket].iter()).collect()
    }

    /// With the other threads of their cores.
    pub(super) fn with_siblings(&self, cpus: &CpuSet) -> CpuSet {
        self.cores.iter().filter(|core| core.cpus.meets(cpus)).flat_map(|core| core.cpus.iter()).collect()
    }

    /// `takeByTopologyNUMAPacked`: whole sockets and NUMA nodes, then whole cores, then single CPUs.
    pub(super) fn take_packed(&self, available: &CpuSet, count: u64) -> Option<CpuSet> {
        if count > available.count() {
            return None;
        }
        let mut taken = CpuSet::default();
        for level in 0..3 {
            let mut seen = BTreeSet::new();
            for core in self.fullest_first(&(available - &taken)) {
                let (id, group) = self.groups_of(core)[level];
                if seen.insert(id) && taken.count() + group.count() <= count && group.is_within(available) {
                    taken.add(group);
                }
            }
        }
        let free = available - &taken;
        let singles = self.fullest_first(&free).into_iter().flat_map(|core| self.cores[core].cpus.iter());
        taken.add(&singles.filter(|cpu| free.has(*cpu)).take((count - taken.count()) as usize).collect());
        Some(taken)
    }

    /// The ids and CPUs of a core's socket and NUMA node, the larger first, and then its own.
    fn groups_of(&self, index: usize) -> [(usize, &CpuSet); 3] {
        let core = &self.cores[index];
        let (socket, cell) = ((core.socket, &self.sockets[core.socket]), (core.cell, &self.cells[core.cell].cpus));
        let own = (index, &core.cpus);
        if self.sockets.len() >= self.cells.len() { [cell, socket, own] } else { [socket, cell, own] }
    }

    /// The cores with a free CPU. At each level the group with the fewest free CPUs is first, then the lowest id.
    fn fullest_first(&self, free: &CpuSet) -> Vec<usize> {
        let mut counts = [(); 3].map(|()| vec![0; self.cores.len()]);
        for (index, core) in self.cores.iter().enumerate() {
            let own = core.cpus.iter().filter(|cpu| free.has(*cpu)).count();
            counts.iter_mut().zip(self.groups_of(index)).for_each(|(counts, (id, _))| counts[id] += own);
        }
        let mut cores: Vec<_> = (0..self.cores.len()).filter(|core| counts[2][*core] > 0).collect();
        cores.sort_by_cached_key(|core| {
            let groups = self.groups_of(*core);
            [0, 1, 2].map(|level| (counts[level][groups[level].0], groups[level].0))
        });
        cores
    }
}
