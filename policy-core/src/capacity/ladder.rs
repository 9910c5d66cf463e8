//! The nodes that can be added, in the order in which an autoscaler tries them.

use std::ops::Range;

use policy_api::Provisioner;

use super::expander::Expander;
use super::template::TemplateId;
use crate::model::Name;

pub(crate) type LadderId = usize;
pub(crate) type PoolId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RungId {
    pub(crate) ladder: LadderId,
    pub(crate) index: usize,
}

pub(crate) struct Ladder {
    pub(crate) name: Name,
    pub(crate) provisioner: Provisioner,
    /// In the order written, then the fallback.
    pub(crate) rungs: Vec<Rung>,
    pub(crate) has_fallback: bool,
    /// They choose within a tier, each among those that the one before found equal.
    pub(super) expanders: Vec<Expander>,
}

#[derive(Default)]
pub(crate) struct Rung {
    pub(crate) name: String,
    /// Its turn, from 0.
    pub(crate) tier: usize,
    /// Its machine types are those that the input's Nodes happen to have, and it allows others.
    pub(crate) is_sampled: bool,
    pub(crate) pools: Vec<PoolId>,
    /// Present if it has no pools.
    pub(crate) defect: Option<Defect>,
}

/// Why a rung has no pools. Each comes with a clause.
#[derive(Clone, Debug)]
pub(crate) enum Defect {
    /// GKE reports it in the class's status, under this reason.
    Unusable { reason: &'static str, why: String },
    /// It may well work, with nodes that the input does not show.
    Unknown(String),
}

/// Node groups that are alike but for their zone.
#[derive(Default)]
pub(crate) struct Pool {
    /// Empty for one that the autoscaler has yet to create.
    pub(crate) name: Name,
    /// One for each zone.
    pub(crate) groups: Range<TemplateId>,
    /// Absent for one that no autoscaler grows.
    pub(crate) rung: Option<RungId>,
    /// Over all zones.
    pub(super) max_nodes: Option<u32>,
    /// A multi-host TPU slice, whose nodes come all at once.
    pub(crate) slice: Option<u32>,
}

impl Ladder {
    /// The places of its rungs, tier by tier.
    pub(super) fn tiers(&self) -> Vec<Vec<usize>> {
        let mut tiers = vec![Vec::new(); self.rungs.iter().map(|rung| rung.tier + 1).max().unwrap_or(0)];
        self.rungs.iter().enumerate().for_each(|(index, rung)| tiers[rung.tier].push(index));
        tiers
    }

    /// `rung 2 (n4d)`.
    pub(crate) fn describe(&self, index: usize) -> String {
        let is_fallback = self.has_fallback && index + 1 == self.rungs.len();
        let name = &self.rungs[index].name;
        if is_fallback { format!("the fallback ({name})") } else { format!("rung {} ({name})", index + 1) }
    }
}

impl Defect {
    pub(crate) fn why(&self) -> &str {
        let (Self::Unusable { why, .. } | Self::Unknown(why)) = self;
        why
    }
}
