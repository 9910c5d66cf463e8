//! What is asked of the workload.

mod maker;

use super::clock::Seconds;
use super::curve::Curve;
use super::meter::Share;
use super::signal::Signal;
use crate::autoscale::vpa::{Amounts, Resource};
use crate::resize::Change;

/// Monday, 5 January 2026, at midnight UTC.
pub(super) const START: i64 = 1_767_571_200;

pub(super) enum Demand {
    Total(Curve),
    /// Where the HPA watches no CPU: millicores for each pod that has work.
    PerBusyPod(f64),
}

pub(super) enum Happening {
    OutageUntil(Seconds),
    Resize(Change),
}

pub(super) struct Load {
    pub(super) cpu: Demand,
    /// Bytes on all pods together, from a trace.
    pub(super) memory: Option<Curve>,
    /// Bytes for each millicore of demand.
    pub(super) memory_per_cpu: f64,
    /// What a running pod uses with no work.
    pub(super) own: Amounts,
    /// More that it uses from its start until `warm_up_length` after it is ready.
    pub(super) warm_up_cpu: i64,
    pub(super) warm_up_length: Seconds,
    /// For each running container, the fraction of a pod's CPU and memory that it and those before it bear.
    pub(super) parts: Vec<[f64; 2]>,
    /// The container that bears most of the CPU.
    pub(super) lead: usize,
    pub(super) signals: Vec<Signal>,
    /// In order of time.
    pub(super) events: Vec<(Seconds, Happening)>,
    /// Time zero, in seconds since 1970.
    pub(super) start: i64,
    pub(super) trace_end: Option<Seconds>,
    pub(super) description: String,
}

impl Load {
    /// A container's part of what a pod wants. The parts add up exactly.
    #[inline]
    pub(super) fn part(&self, whole: Amounts, container: usize) -> Amounts {
        if self.parts.len() == 1 {
            return whole;
        }
        let before = container.checked_sub(1).map_or([0.0; 2], |before| self.parts[before]);
        let up_to = |parts: [f64; 2], resource: Resource| (whole[resource] as f64 * parts[resource as usize]) as i64;
        Amounts::from_fn(|resource| up_to(self.parts[container], resource) - up_to(before, resource))
    }

    /// What a container of a ready pod wants.
    pub(super) fn wanted(&self, share: &Share, container: usize) -> Amounts {
        self.part(Amounts::from_fn(|resource| self.own[resource] + share.each[resource]), container)
    }

    pub(super) fn in_use(&self, share: &Share) -> Vec<Amounts> {
        (0..self.parts.len()).map(|container| self.wanted(share, container)).collect()
    }

    /// Whether it asks as much at the end as at the start.
    pub(super) fn repeats(&self) -> bool {
        matches!(&self.cpu, Demand::Total(curve) if curve.repeats()) && self.memory.as_ref().is_none_or(Curve::repeats)
    }
}
