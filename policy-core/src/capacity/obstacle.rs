//! What keeps a node group, or a whole rung, from growing.

use std::collections::BTreeMap;

use super::caps::LimitId;
use super::estimate::Shape;
use super::fleet::{Fleet, Want};
use super::kin::Misfit;
use super::ladder::{LadderId, PoolId};
use super::template::TemplateId;
use super::{Defect, Rung};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Obstacle {
    /// The limits that one more node would pass.
    Limits(Vec<LimitId>),
    TotalNodes,
    MaxSize,
    OutOfStock,
}

/// Why a rung gives no node for some pods.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    Defect(Defect),
    Misfit(Misfit),
    Obstacle(Obstacle),
}

impl Fleet {
    /// How many nodes of a group the limits in force still allow, and the tightest of them.
    pub(super) fn within_limits(&self, group: TemplateId) -> Option<(u32, LimitId)> {
        self.allowances(group).min()
    }

    fn allowances(&self, group: TemplateId) -> impl Iterator<Item = (u32, LimitId)> {
        let caps = &self.world.caps;
        let in_force = self.world.templates[group].charges.iter().filter(|(limit, _)| caps.of(*limit).inert.is_none());
        in_force.map(|(limit, cost)| {
            let left = caps.limits[*limit].most.saturating_sub(self.used[*limit]);
            ((left / cost).clamp(0, u32::MAX.into()) as u32, *limit)
        })
    }

    pub(super) fn below_max_size(&self, pool: PoolId) -> u32 {
        let pool = &self.world.pools[pool];
        pool.max_nodes.map_or(u32::MAX, |most| most.saturating_sub(self.sizes[pool.groups.clone()].iter().sum()))
    }

    pub(super) fn below_total_nodes(&self) -> u32 {
        self.world.flags.max_nodes_total.map_or(u32::MAX, |most| most.saturating_sub(self.nodes.len() as u32))
    }

    /// In the order in which the autoscaler looks. A slice is checked for its whole size.
    pub(crate) fn obstacle(&self, group: TemplateId) -> Option<Obstacle> {
        let pool = self.world.pool_of[group]?;
        let least = self.world.pools[pool].slice.unwrap_or(1);
        // `--max-nodes-total` is Cluster Autoscaler's flag.
        let is_at_total = || self.below_total_nodes() < least && !self.world.templates[group].is_karpenters();
        let passed = || self.allowances(group).filter(|(nodes, _)| *nodes < least).map(|(_, limit)| limit);
        match () {
            () if self.world.is_out_of_stock[group] => Some(Obstacle::OutOfStock),
            () if self.below_max_size(pool) < least => Some(Obstacle::MaxSize),
            () if passed().next().is_some() => Some(Obstacle::Limits(passed().collect())),
            () if is_at_total() => Some(Obstacle::TotalNodes),
            () => None,
        }
    }

    fn misfit(&self, group: TemplateId, shape: &Shape) -> Option<Misfit> {
        let (node, want) = (&self.world.templates[group], &shape.want);
        if self.empty_node_takes(group, shape) && !self.world.pool_of[group].is_some_and(|pool| self.is_futile[pool]) {
            return None;
        }
        let by_size = || node.free.lacks(want.requests).map(Misfit::Insufficient);
        let by_needs = self.world.kins[want.kin].needs.misfit(node);
        by_needs.or_else(by_size).or_else(|| self.held_port(group, want)).or(Some(Misfit::Neighbours))
    }

    fn held_port(&self, group: TemplateId, want: &Want) -> Option<Misfit> {
        let holders = &self.world.kins[want.kin].neighbours.daemons_on_ports;
        self.world.templates[group].daemons.iter().any(|(it, _)| holders.contains(it)).then_some(Misfit::HostPort)
    }

    /// The first of the scheduler's filters that fails. It tries taints before labels, and ports before sizes.
    fn failed_filter(&self, group: TemplateId, shape: &Shape) -> Option<Misfit> {
        let taint = self.world.kins[shape.want.kin].needs.untolerated(&self.world.templates[group]);
        taint.cloned().map(Misfit::Taint).or_else(|| match self.misfit(group, shape)? {
            size @ Misfit::Insufficient(_) => self.held_port(group, &shape.want).or(Some(size)),
            other => Some(other),
        })
    }

    /// Nothing if it can give a node for one of the pods. With no pods, any node will do.
    pub(crate) fn stop(&self, rung: &Rung, wants: &[Want]) -> Option<Stop> {
        let shapes: Vec<_> = wants.iter().map(|want| Shape { want: *want, view: self.view(want.kin) }).collect();
        self.stop_for(rung, &shapes)
    }

    pub(super) fn stop_for(&self, rung: &Rung, shapes: &[Shape]) -> Option<Stop> {
        if let Some(defect) = &rung.defect {
            return Some(Stop::Defect(defect.clone()));
        }
        let size = |group: &TemplateId| {
            (self.world.templates[*group].capacity.cpu, self.world.templates[*group].capacity.memory)
        };
        let mut groups: Vec<_> = self.world.groups_of(rung).collect();
        groups.sort_by_key(size);
        let is_suited =
            |group: &&TemplateId| shapes.is_empty() || shapes.iter().any(|it| self.misfit(**group, it).is_none());
        let obstacles: Option<Vec<_>> = groups.iter().filter(is_suited).map(|group| self.obstacle(*group)).collect();
        // A stock-out says least, where some group has another obstacle.
        if let Some(obstacle) = obstacles?.into_iter().min_by_key(|obstacle| *obstacle == Obstacle::OutOfStock) {
            return Some(Stop::Obstacle(obstacle));
        }
        // The misfit of the group that came closest.
        let rank = |misfit: &Misfit| match misfit {
            Misfit::Affinity(_) => 0,
            Misfit::Taint(_) => 1,
            Misfit::Insufficient(_) => 2,
            Misfit::HostPort | Misfit::Neighbours => 3,
        };
        groups.iter().filter_map(|group| self.misfit(*group, shapes.first()?)).max_by_key(rank).map(Stop::Misfit)
    }

    /// `NotTriggerScaleUp`, which counts the node groups that exist by the reason that each gives.
    pub(crate) fn event(&self, ladder: LadderId, want: &Want) -> String {
        if self.world.ladders[ladder].provisioner == policy_api::Provisioner::Karpenter {
            return self.karpenter_event(ladder, want);
        }
        let (world, shape) = (&self.world, Shape { want: *want, view: self.view(want.kin) });
        let ladder = &world.ladders[ladder];
        let groups = ladder.rungs.iter().flat_map(|rung| world.groups_of(rung));
        let mut reasons = BTreeMap::<String, u32>::new();
        for group in groups.filter(|group| world.pool_of[*group].is_some_and(|pool| self.exists[pool])) {
            let own = match self.obstacle(group) {
                Some(obstacle) => self.reasons(&obstacle),
                None => self.failed_filter(group, &shape).iter().map(Misfit::reason).collect(),
            };
            own.into_iter().for_each(|reason| *reasons.entry(reason).or_default() += 1);
        }
        let reasons: Vec<_> = reasons.iter().map(|(reason, groups)| format!("{groups} {reason}")).collect();
        let pod = if ladder.provisioner == policy_api::Provisioner::ComputeClass { "Pod" } else { "pod" };
        format!("{pod} didn't trigger scale-up: {}", reasons.join(", ")).trim_end().to_owned()
    }

    fn reasons(&self, obstacle: &Obstacle) -> Vec<String> {
        let caps = &self.world.caps;
        let exceeded = |limits: &[LimitId]| {
            let resources: Vec<_> = limits.iter().map(|limit| caps.limits[*limit].resource.as_str()).collect();
            format!("exceeded quota: \"{}\", resources: {}", caps.of(limits[0]).id(), resources.join(", "))
        };
        match obstacle {
            Obstacle::Limits(all) => {
                all.chunk_by(|a, b| caps.limits[*a].cap == caps.limits[*b].cap).map(exceeded).collect()
            }
            Obstacle::TotalNodes => vec!["max total nodes in cluster reached".to_owned()],
            Obstacle::MaxSize => vec!["max node group size reached".to_owned()],
            Obstacle::OutOfStock => vec!["in backoff after failed scale-up".to_owned()],
        }
    }

    /// A clause about the rung.
    pub(crate) fn describe(&self, stop: &Stop) -> String {
        match stop {
            Stop::Defect(defect) => defect.why().to_owned(),
            Stop::Misfit(misfit) => misfit.describe(),
            Stop::Obstacle(Obstacle::Limits(limits)) => {
                let limits = crate::prose::listed(limits.iter().map(|limit| self.world.caps.describe(*limit)));
                format!("a further node would pass {limits}")
            }
            Stop::Obstacle(Obstacle::TotalNodes) => "the cluster is at --max-nodes-total".to_owned(),
            Stop::Obstacle(Obstacle::MaxSize) => "its node groups are at their maximum size".to_owned(),
            Stop::Obstacle(Obstacle::OutOfStock) => "it is out of stock".to_owned(),
        }
    }
}
