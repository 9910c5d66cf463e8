//! What each cohort uses at one moment: its share of the demand, cut down to its limits.

use super::clock::Seconds;
use super::load::Load;
use super::pods::Pods;
use super::sizes::UNLIMITED;
use crate::autoscale::vpa::Amounts;

/// The demand at one moment, spread evenly over the pods that were ready then.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Share {
    pub(super) time: Seconds,
    pub(super) ready: u32,
    pub(super) each: Amounts,
    /// How many pods get one millicore more, so that the total is exact.
    pub(super) odd: u32,
}

/// One pod of a cohort.
#[derive(Clone, Copy, Default)]
pub(super) struct Use {
    pub(super) total: Amounts,
    pub(super) is_running: bool,
    pub(super) is_ready: bool,
    /// How many of the cohort use one millicore more, in the container that bears most of the load.
    pub(super) odd: u32,
    /// The container that wants more memory than it may have.
    pub(super) out_of_memory: Option<usize>,
}

#[derive(Default)]
pub(super) struct Meter {
    /// In the order of the cohorts.
    pub(super) cohorts: Vec<Use>,
    /// Millicores of the demand that ready pods met.
    pub(super) served: i64,
    /// A pod's worth for each cohort, end to end.
    containers: Vec<Amounts>,
    width: usize,
}

impl Meter {
    pub(super) fn container(&self, cohort: usize, container: usize) -> Amounts {
        self.containers[cohort * self.width + container]
    }

    pub(super) fn read(&mut self, load: &Load, share: &Share, pods: &Pods) {
        self.cohorts.clear();
        self.containers.clear();
        (self.served, self.width) = (0, load.parts.len());
        let mut odd = share.odd;
        for cohort in &pods.cohorts {
            let (size, timing) = (&pods.sizes[cohort.size], cohort.timing);
            let mut used = Use {
                is_running: timing.started <= share.time,
                is_ready: timing.ready <= share.time,
                ..Use::default()
            };
            let work = if used.is_ready { share.each } else { Amounts::default() };
            let own = match used.is_running {
                true if share.time < timing.ready + load.warm_up_length => {
                    Amounts { cpu: load.own.cpu + load.warm_up_cpu, ..load.own }
                }
                true => load.own,
                false => Amounts::default(),
            };
            let wanted = Amounts::from_fn(|resource| (own[resource] + work[resource]).min(UNLIMITED));
            let mut has_room = false;
            for (index, limits) in size.limits.iter().enumerate() {
                let part = load.part(wanted, index);
                let room =
                    Amounts::from_fn(|resource| limits[resource].min(size.pod_limits[resource] - used.total[resource]));
                let granted = Amounts { cpu: part.cpu.min(room.cpu), memory: part.memory.min(room.memory) };
                if part.memory > room.memory {
                    used.out_of_memory.get_or_insert(index);
                }
                has_room |= index == load.lead && part.cpu < room.cpu;
                used.total = Amounts { cpu: used.total.cpu + granted.cpu, memory: used.total.memory + granted.memory };
                self.containers.push(granted);
            }
            if used.is_ready {
                let taken = odd.min(cohort.count);
                odd -= taken;
                used.odd = if has_room { taken } else { 0 };
                self.served += (used.total.cpu - own.cpu).max(0) * i64::from(cohort.count) + i64::from(used.odd);
            }
            self.cohorts.push(used);
        }
    }
}
