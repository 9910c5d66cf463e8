//! One pass of Karpenter's scheduler (`Scheduler.Solve`), a run of like NodeClaims at a time.
//!
//! A claim takes pods until no instance type holds more, and the provider launches the cheapest type that holds them.

use std::rc::Rc;

use crate::capacity::estimate::{Estimate, Shape};
use crate::capacity::ladder::LadderId;
use crate::capacity::scale_up::Turn;
use crate::capacity::template::TemplateId;
use crate::capacity::{Defect, Fleet, Misfit, Obstacle, RungId, ScaleUp, Stop, Want};

/// Karpenter has no such limit. It bounds the work of one estimate, and the next turn goes on from there.
const CLAIMS_A_TURN: u32 = 1000;

/// A group that can grow, the shapes that it suits, and what one node of it would hold.
struct Offer {
    group: TemplateId,
    suited: Vec<usize>,
    one: Estimate,
}

impl Fleet {
    pub(in crate::capacity) fn claim(&mut self, id: LadderId, shapes: &[Shape]) -> Turn {
        let (world, mut passed) = (Rc::clone(&self.world), Vec::new());
        let mut turn = Turn::Stuck;
        let levelled = shapes.iter().map(|it| Shape { want: it.want, view: self.levelled(&it.want, &it.view) });
        let levelled: Vec<_> = levelled.collect();
        for (index, rung) in world.ladders[id].rungs.iter().enumerate() {
            let offers: Vec<_> =
                world.groups_of(rung).filter_map(|group| self.offer(group, shapes, &levelled)).collect();
            if let Some(best) = offers.iter().min_by(|a, b| self.rank(a).partial_cmp(&self.rank(b)).unwrap_or(EQUAL)) {
                let (group, first) = (best.group, self.nodes.len());
                let all = self.estimate(group, shapes, &best.suited, CLAIMS_A_TURN);
                // The last claim is not full, and the next turn finds its size.
                let is_even = all.requested.pods == best.one.requested.pods * i64::from(all.nodes);
                let wanted = if is_even { all.nodes } else { (all.nodes - 1).max(1) };
                let cut_by = self.launch(best, &offers, wanted);
                let (rung, nodes) = (RungId { ladder: id, index }, first..self.nodes.len());
                return Turn::ScaleUp(ScaleUp { rung, group, wanted, nodes, cut_by, passed });
            }
            if matches!(rung.defect, Some(Defect::Unknown(_))) {
                turn = Turn::Undecided(RungId { ladder: id, index });
                break;
            }
            passed.extend(self.stop_for(rung, shapes).map(|stop| (index, stop)));
        }
        let is_freed = self.end_pass();
        match turn {
            Turn::Stuck if is_freed => self.claim(id, shapes),
            Turn::Stuck => {
                let unseen = passed
                    .iter()
                    .find(|(index, stop)| self.may_have_other_types(RungId { ladder: id, index: *index }, stop));
                unseen.map_or(Turn::Stuck, |(index, _)| Turn::Undecided(RungId { ladder: id, index: *index }))
            }
            turn => turn,
        }
    }

    /// Whether an instance type, or a label of one, that the input does not show may be what the pods need.
    fn may_have_other_types(&self, rung: RungId, stop: &Stop) -> bool {
        let rung = self.world.rung(rung);
        match stop {
            Stop::Misfit(Misfit::Insufficient(_)) => rung.is_sampled,
            Stop::Misfit(Misfit::Affinity(key)) if super::is_of_instance_type(key) => {
                rung.is_sampled
                    || self.world.groups_of(rung).all(|it| self.world.templates[it].labels.get(key).is_none())
            }
            _ => false,
        }
    }

    fn offer(&self, group: TemplateId, shapes: &[Shape], levelled: &[Shape]) -> Option<Offer> {
        let is_futile = self.world.pool_of[group].is_some_and(|pool| self.is_futile[pool]);
        if is_futile || self.obstacle(group).is_some() {
            return None;
        }
        let suited: Vec<_> = (0..shapes.len()).filter(|it| self.empty_node_takes(group, &shapes[*it])).collect();
        let one = self.estimate(group, levelled, &suited, 1);
        (one.nodes > 0).then_some(Offer { group, suited, one })
    }

    /// The fullest claim, Spot where it is allowed, the lowest price or size, and the emptiest zone.
    fn rank(&self, Offer { group, one, .. }: &Offer) -> impl PartialOrd + use<> {
        let (node, held) = (&self.world.templates[*group], one.floored);
        let size = (node.capacity.cpu, node.capacity.memory);
        (-held.cpu, -held.memory, !node.is_spot(), node.price.unwrap_or(f64::MAX), size, self.sizes[*group])
    }

    /// Until the pass ends, each claim is charged as the largest type that its first pod could have had (`subtractMax`).
    /// Gives the limit that stopped it short.
    fn launch(&mut self, best: &Offer, offers: &[Offer], wanted: u32) -> Option<usize> {
        let world = Rc::clone(&self.world);
        let is_rival = |offer: &&Offer| best.one.shapes.first().is_some_and(|first| offer.suited.contains(first));
        for _ in 0..wanted {
            if let Some((0, limit)) = self.within_limits(best.group) {
                return Some(limit);
            }
            let viable = offers.iter().filter(is_rival).filter(|offer| self.obstacle(offer.group).is_none());
            let excess = world.templates[best.group].charges.iter().map(|(limit, own)| {
                let costs =
                    viable.clone().map(|it| world.templates[it.group].cost(&world.caps.limits[*limit].resource));
                (*limit, costs.max().unwrap_or(*own) - own)
            });
            for (limit, excess) in excess.filter(|(_, excess)| *excess > 0).collect::<Vec<_>>() {
                self.used[limit] += excess;
                self.overcharged.push((limit, excess));
            }
            self.add_node(best.group, Some(best.group));
        }
        None
    }

    /// From now on nodes cost what they are. Tells whether that frees anything.
    pub(in crate::capacity) fn end_pass(&mut self) -> bool {
        let overcharged = std::mem::take(&mut self.overcharged);
        overcharged.iter().for_each(|(limit, excess)| self.used[*limit] -= excess);
        !overcharged.is_empty()
    }

    /// The start of each NodePool's error in the `FailedScheduling` event.
    pub(in crate::capacity) fn karpenter_event(&self, ladder: LadderId, want: &Want) -> String {
        let errors = self.world.ladders[ladder].rungs.iter().filter_map(|rung| {
            let is_on_nodes = |limit: &usize| self.world.caps.limits[*limit].resource == crate::capacity::caps::NODES;
            let error = match self.stop(rung, &[*want])? {
                Stop::Defect(_) => return None,
                Stop::Obstacle(Obstacle::Limits(limits)) if limits.iter().any(is_on_nodes) => {
                    "node limits have been exhausted for nodepool"
                }
                Stop::Obstacle(Obstacle::Limits(_)) => "all available instance types exceed limits for nodepool",
                Stop::Obstacle(_) => "no instance type has the required offering",
                Stop::Misfit(Misfit::Affinity(_)) => "incompatible requirements",
                Stop::Misfit(Misfit::Taint(_)) => "did not tolerate taint",
                Stop::Misfit(Misfit::Insufficient(_)) => "no instance type has enough resources",
                Stop::Misfit(Misfit::HostPort) => "checking host port usage",
                Stop::Misfit(Misfit::Neighbours) => "unsatisfiable topology constraint",
            };
            Some(format!("{error} (NodePool={})", rung.name))
        });
        let errors: Vec<_> = errors.collect();
        let none = "nodepool requirements filtered out all available instance types";
        format!("Failed to schedule pod, {}", if errors.is_empty() { none.to_owned() } else { errors.join("; ") })
    }
}

const EQUAL: std::cmp::Ordering = std::cmp::Ordering::Equal;
