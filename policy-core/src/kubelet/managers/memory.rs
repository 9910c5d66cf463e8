//! The Memory Manager's static policy (`memorymanager/policy_static.go`), for ordinary memory.

use std::collections::BTreeMap;

use super::{Hint, Mask, Rejection, Settings, Topology};

/// The bytes that a pod's finished init containers had, by where.
pub(super) type Reusable = BTreeMap<Mask, u64>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub(crate) mask: Mask,
    pub(crate) bytes: u64,
}

#[derive(Clone)]
pub(crate) struct MemoryManager {
    all: Mask,
    cells: Vec<CellState>,
}

#[derive(Clone)]
struct CellState {
    allocatable: u64,
    free: u64,
    /// The NUMA nodes of the blocks that it serves. It then serves no other set.
    group: Option<Mask>,
}

impl MemoryManager {
    pub(super) fn new(topology: &Topology, settings: &Settings) -> Self {
        let cells = topology.cells.iter().zip(&settings.reserved_memory).map(|(cell, reserved)| {
            let allocatable = cell.memory.saturating_sub(*reserved);
            CellState { allocatable, free: allocatable, group: None }
        });
        Self { all: topology.all_cells(), cells: cells.collect() }
    }

    pub(crate) fn free(&self, mask: Mask) -> u64 {
        mask.ids().map(|id| self.cells[id].free).sum()
    }

    fn keeps_groups(&self, mask: Mask) -> bool {
        mask.ids().all(|id| self.cells[id].group.is_none_or(|group| group == mask))
    }

    /// `calculateHints`.
    pub(super) fn hints(&self, bytes: u64, reusable: &Reusable) -> Vec<Hint> {
        let could_hold = |mask: Mask| mask.ids().map(|id| self.cells[id].allocatable).sum::<u64>() >= bytes;
        let has_room = |mask: Mask| self.free(mask) + reusable.get(&mask).unwrap_or(&0) >= bytes;
        let narrowest = self.all.narrowest(could_hold);
        let fitting =
            self.all.subsets().filter(|mask| could_hold(*mask) && self.keeps_groups(*mask) && has_room(*mask));
        fitting.map(|mask| Hint { mask: Some(mask), is_preferred: mask.width() == narrowest }).collect()
    }

    pub(super) fn allocate(
        &mut self,
        bytes: u64,
        hint: Hint,
        reusable: &Reusable,
    ) -> Result<Block, Rejection<'static>> {
        let mask = self.place(bytes, hint, reusable).map_err(Rejection::Memory)?;
        let mut wanted = bytes.saturating_sub(*reusable.get(&mask).unwrap_or(&0));
        for id in mask.ids() {
            let cell = &mut self.cells[id];
            let given = wanted.min(cell.free);
            (cell.free, cell.group, wanted) = (cell.free - given, Some(mask), wanted - given);
        }
        Ok(Block { mask, bytes })
    }

    /// The merged hint, or its own where there is none, widened until it holds the request.
    fn place(&self, bytes: u64, merged: Hint, reusable: &Reusable) -> Result<Mask, &'static str> {
        let best_around = |inner: Mask| {
            let hints =
                self.hints(bytes, reusable).into_iter().filter_map(|hint| Some((hint.mask?, hint.is_preferred)));
            let around = hints.filter(|(mask, _)| inner.is_within(*mask));
            around.min_by_key(|&(mask, is_preferred)| (!is_preferred, mask.width(), mask))
        };
        let (mask, is_preferred) = match merged.mask {
            Some(mask) => (mask, merged.is_preferred),
            None => best_around(Mask::default())
                .ok_or("failed to get the default NUMA affinity, no NUMA nodes with enough memory is available")?,
        };
        if merged.is_preferred && !is_preferred {
            return Err("failed to find the default preferred hint");
        }
        if self.free(mask) < bytes {
            return match best_around(mask) {
                None => Err("failed to find NUMA nodes to extend the current topology hint"),
                Some((_, false)) if is_preferred => Err("failed to find the extended preferred hint"),
                Some((wider, _)) => Ok(wider),
            };
        }
        // `isAffinityViolatingNUMAAllocations` lets a single node through, even one of a group.
        if mask.width() > 1 && !self.keeps_groups(mask) {
            return Err("preferred hint violates NUMA node allocation");
        }
        Ok(mask)
    }
}
