//! What can be said of the ladders and quotas without a question being put: the facts behind `check`'s findings.

use std::cell::OnceCell;
use std::rc::Rc;

use policy_api::{Provisioner, Unanswerable, WhatIf};

use super::caps::LimitId;
use super::gke::labels;
use super::kin::KinId;
use super::ladder::LadderId;
use super::template::TemplateId;
use super::{Cap, CapSource, Demand, Fleet, Ladder, Misfit, Obstacle, Route, Rung, Spill, Stop, Want, World};
use crate::admission::Applied;
use crate::model::Object;
use crate::model::capacity::{CapacityQuota, ComputeClass};

pub(crate) struct Survey<'a> {
    applied: &'a Applied,
    /// The input's nodes.
    pub(crate) fleet: Fleet,
    /// By ladder, the first kin of each set that asks the same of a node.
    shapes: Vec<Vec<KinId>>,
    peak: OnceCell<Option<Spill>>,
}

impl<'a> Survey<'a> {
    /// The manifests as they are: a Scenario's what-ifs are left out.
    pub(crate) fn new(applied: &'a Applied) -> Result<Self, Unanswerable> {
        let world = Rc::new(World::new(applied, &WhatIf::default(), &[])?);
        let (mut shapes, mut seen) = (vec![Vec::new(); world.ladders.len()], rustc_hash::FxHashSet::default());
        for (id, kin) in world.kins.iter().enumerate() {
            if let Route::Ladder(ladder) = kin.route
                && seen.insert((kin.profile, kin.requests))
            {
                shapes[ladder].push(id);
            }
        }
        Ok(Self { applied, fleet: Fleet::new(world, applied), shapes, peak: OnceCell::new() })
    }

    pub(crate) fn world(&self) -> &World {
        &self.fleet.world
    }

    pub(crate) fn classes(&self) -> impl Iterator<Item = (&Object<ComputeClass>, LadderId, &Ladder)> {
        let ladders = self.world().ladders.iter().enumerate();
        let ladders = ladders.filter(|(_, ladder)| ladder.provisioner == Provisioner::ComputeClass);
        self.applied.cluster.provisioning.classes.iter().zip(ladders).map(|(class, (id, ladder))| (class, id, ladder))
    }

    pub(crate) fn quotas(&self) -> impl Iterator<Item = (&Object<CapacityQuota>, &Cap)> {
        self.world().caps.all.iter().filter_map(|cap| match &cap.source {
            CapSource::Quota(quota) => Some((quota, cap)),
            _ => None,
        })
    }

    /// The workloads of a ladder, leaving out those that ask the same of a node as an earlier one.
    pub(crate) fn shapes(&self, ladder: LadderId) -> &[KinId] {
        &self.shapes[ladder]
    }

    /// The autoscaler's loop with every HPA at its maximum, unless that is past a limit of podfit's.
    pub(crate) fn peak(&self) -> Option<&Spill> {
        let run = || {
            let what_if = WhatIf { at_max_replicas: true, ..WhatIf::default() };
            let asks = Demand::new(self.world(), self.applied, &what_if)?.asks(self.applied)?;
            super::spill(self.fleet.clone(), asks)
        };
        self.peak.get_or_init(|| run().ok()).as_ref()
    }

    /// The input's nodes, with each quota's use raised to what its status reports.
    pub(crate) fn as_reported(&self) -> Fleet {
        let mut fleet = self.fleet.clone();
        fleet.count_reported();
        fleet
    }

    /// The tightest limit on each of a rung's groups, among the caps in force that `count`. Nothing if one has none.
    pub(crate) fn ceiling(&self, rung: &Rung, counts: impl Fn(&Cap) -> bool) -> Option<Vec<LimitId>> {
        let (world, mut limits) = (self.world(), Vec::new());
        let applies =
            |(limit, _): &&(LimitId, i64)| world.caps.of(*limit).inert.is_none() && counts(world.caps.of(*limit));
        for group in world.groups_of(rung) {
            let charges = world.templates[group].charges.iter().filter(applies);
            limits.push(charges.min_by_key(|(limit, cost)| world.caps.limits[*limit].most / cost)?.0);
        }
        limits.sort_unstable();
        limits.dedup();
        (!limits.is_empty()).then_some(limits)
    }

    /// The limits that every group of a rung is charged to, each with the least that one scale-up costs it.
    pub(crate) fn least_steps(&self, rung: &Rung) -> Vec<Step> {
        let (world, mut common) = (self.world(), None::<Vec<Step>>);
        for pool in rung.pools.iter().map(|pool| &world.pools[*pool]) {
            let nodes = pool.slice.unwrap_or(1);
            for group in pool.groups.clone() {
                let charges = world.templates[group].charges.iter();
                let own =
                    charges.map(|&(limit, cost)| Step { limit, cost: cost.saturating_mul(nodes.into()), nodes, group });
                let steps = common.get_or_insert_with(|| own.clone().collect());
                let mut own = own.peekable();
                // Both are in the order of their limits.
                steps.retain_mut(|step| {
                    while own.next_if(|it| it.limit < step.limit).is_some() {}
                    let same = own.next_if(|it| it.limit == step.limit);
                    *step = same.filter(|it| it.cost < step.cost).unwrap_or(*step);
                    same.is_some()
                });
            }
        }
        common.unwrap_or_default()
    }

    pub(crate) fn one_pod(&self, kin: KinId) -> Want {
        Want { kin, requests: self.world().kins[kin].requests, count: 1, from: 0 }
    }

    /// Why no node of a rung would take a pod, whatever else runs. Nothing if one would, or if its nodes are not known.
    pub(crate) fn misfit(&self, rung: &Rung, kin: KinId) -> Option<Misfit> {
        match self.fleet.stop(rung, &[self.one_pod(kin)])? {
            Stop::Misfit(misfit) if !matches!(misfit, Misfit::HostPort | Misfit::Neighbours) => Some(misfit),
            _ => None,
        }
    }

    /// Whether a node of the input could hold the pod, if it were empty.
    pub(crate) fn has_node_for(&self, kin: KinId) -> bool {
        let world = self.world();
        let holds = |node: usize| world.templates[node].allocatable.fits(&world.kins[kin].requests);
        world.nodes.iter().any(|(node, _)| holds(*node) && world.allows(kin, *node))
    }
}

/// The smallest scale-up of a rung, as one limit sees it.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) limit: LimitId,
    pub(crate) cost: i64,
    /// More than one for a slice.
    pub(crate) nodes: u32,
    pub(crate) group: TemplateId,
}

impl Fleet {
    /// The limits that keep a rung from giving a node for these pods, or with none, any node.
    pub(crate) fn filled(&self, rung: &Rung, wants: &[Want]) -> Option<Vec<LimitId>> {
        match self.stop(rung, wants)? {
            Stop::Obstacle(Obstacle::Limits(limits)) => Some(limits),
            _ => None,
        }
    }
}

impl Misfit {
    /// Whether it follows from the manifests. The cluster's zones and most of GKE's labels do not, nor does the size of
    /// a new node's disk.
    pub(crate) fn is_foreseen(&self) -> bool {
        match self {
            Self::Affinity(key) => {
                labels::follows_from_rung(key) || !(labels::is_reserved(key) || key == "metadata.name")
            }
            Self::Taint(_) => true,
            Self::Insufficient(resource) => *resource != "ephemeral-storage",
            Self::HostPort | Self::Neighbours => false,
        }
    }
}
