//! The CPU Manager's static policy (`cpumanager/policy_static.go`).

use super::{CpuSet, Hint, Mask, Rejection, Settings, Topology};

#[derive(Clone)]
pub(crate) struct CpuManager<'n> {
    topology: &'n Topology,
    settings: &'n Settings,
    /// Neither reserved nor exclusive to anyone.
    pub(crate) free: CpuSet,
}

impl<'n> CpuManager<'n> {
    pub(super) fn new(topology: &'n Topology, settings: &'n Settings, taken: &CpuSet) -> Self {
        Self { topology, settings, free: &(&topology.cpus - &settings.reserved_cpus) - taken }
    }

    /// The node's shared pool.
    pub(crate) fn shared(&self) -> CpuSet {
        if self.settings.has_strict_reservation() {
            self.free.clone()
        } else {
            &self.free | &self.settings.reserved_cpus
        }
    }

    /// `generateCPUTopologyHints`. `reusable` is what the pod's finished init containers had.
    pub(super) fn hints(&self, count: u64, reusable: &CpuSet) -> Vec<Hint> {
        let (topology, usable) = (self.topology, &self.free | reusable);
        let usable: Vec<_> = topology.cells.iter().map(|cell| (&cell.cpus & &usable).count()).collect();
        let all = topology.all_cells();
        let narrowest =
            all.narrowest(|mask| mask.ids().map(|id| topology.cells[id].cpus.count()).sum::<u64>() >= count);
        let is_socket_aligned = |mask: Mask| {
            let cells_per_socket = topology.cells.len() / topology.socket_count();
            cells_per_socket > 0 && topology.sockets_of(mask).len() == (narrowest as usize).div_ceil(cells_per_socket)
        };
        let reused = topology.cells_of(reusable);
        let fitting = all
            .subsets()
            .filter(|mask| reused.is_within(*mask) && mask.ids().map(|id| usable[id]).sum::<u64>() >= count);
        let hint = |mask: Mask| Hint {
            mask: Some(mask),
            is_preferred: mask.width() == narrowest || self.settings.aligns_by_socket() && is_socket_aligned(mask),
        };
        fitting.map(hint).collect()
    }

    /// `allocateCPUs`: as many as it can within the hint, and the rest anywhere.
    pub(super) fn allocate(&mut self, count: u64, hint: Hint, reusable: &CpuSet) -> Result<CpuSet, Rejection<'static>> {
        self.check_whole_cores(count)?;
        let usable = &self.free | reusable;
        let aligned = match hint.mask {
            Some(mask) if self.settings.aligns_by_socket() => &usable & &self.topology.cpus_in_sockets_of(mask),
            Some(mask) => &usable & &self.topology.cpus_in(mask),
            None => CpuSet::default(),
        };
        let mut cpus = self.take(&aligned, count.min(aligned.count()))?;
        cpus.add(&self.take(&(&usable - &cpus), count - cpus.count())?);
        self.free = &self.free - &cpus;
        Ok(cpus)
    }

    pub(super) fn take(&self, from: &CpuSet, count: u64) -> Result<CpuSet, Rejection<'static>> {
        self.topology
            .take_packed(from, count)
            .ok_or(Rejection::TooFewCpus { requested: count, available: from.count() })
    }

    /// `enforceSMTAlignment`, which does not count reusable CPUs as free.
    fn check_whole_cores(&self, requested: u64) -> Result<(), Rejection<'static>> {
        if !self.settings.needs_whole_cores() {
            return Ok(());
        }
        let threads = self.topology.threads_per_core();
        let available = (&self.free - &self.topology.with_siblings(&self.settings.reserved_cpus)).count();
        match () {
            () if !requested.is_multiple_of(threads) => Err(Rejection::PartCore { requested, threads }),
            () if requested > available => Err(Rejection::TooFewCores { requested, threads, available }),
            () => Ok(()),
        }
    }
}
