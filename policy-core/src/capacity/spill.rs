//! The autoscaler's loop, from all pods pending at once until nothing more changes.

use policy_api::Unanswerable;

use super::fleet::NodeId;
use super::ladder::RungId;
use super::scale_up::Turn;
use super::{Ask, Fleet, Route, ScaleUp, Want};
use crate::limits;

pub(crate) struct Spill {
    pub(crate) fleet: Fleet,
    /// One for each ask.
    pub(crate) tallies: Vec<Tally>,
    pub(crate) loops: Vec<Loop>,
}

pub(crate) struct Loop {
    pub(crate) scale_up: ScaleUp,
    pub(crate) pods: u32,
    pub(crate) pending_after: u32,
}

/// Where one workload's pods end.
pub(crate) struct Tally {
    pub(crate) ask: Ask,
    pub(crate) on_existing_nodes: u32,
    /// On new nodes.
    pub(super) by_rung: Vec<(RungId, u32)>,
    /// Those with no node.
    pub(crate) left: Want,
    /// They stopped at a rung of which the input says too little.
    pub(crate) undecided_at: Option<RungId>,
}

impl Tally {
    pub(crate) fn on_new_nodes(&self) -> u32 {
        self.by_rung.iter().map(|(_, pods)| pods).sum()
    }

    pub(crate) fn undecided(&self, fleet: &Fleet) -> u32 {
        let is_undecided =
            self.undecided_at.is_some() || matches!(fleet.world.kins[self.ask.kin].route, Route::Undecided(_));
        if is_undecided { self.left.count } else { 0 }
    }

    pub(crate) fn pending(&self, fleet: &Fleet) -> u32 {
        self.left.count - self.undecided(fleet)
    }

    fn add(&mut self, fleet: &Fleet, node: NodeId, pods: u32) {
        let rung = fleet.nodes[node].group.filter(|_| fleet.is_new(node)).and_then(|group| fleet.world.rung_of(group));
        let Some(rung) = rung else { return self.on_existing_nodes += pods };
        match self.by_rung.iter_mut().find(|(own, _)| *own == rung) {
            Some((_, count)) => *count += pods,
            None => self.by_rung.push((rung, pods)),
        }
    }
}

pub(crate) fn spill(mut fleet: Fleet, asks: Vec<Ask>) -> Result<Spill, Unanswerable> {
    let world = std::rc::Rc::clone(&fleet.world);
    fleet.host_indexes = Some(Default::default());
    let mut tallies: Vec<_> = asks
        .into_iter()
        .map(|ask| Tally {
            left: Want {
                kin: ask.kin,
                requests: world.kins[ask.kin].requests,
                count: ask.admitted - ask.running,
                from: 0,
            },
            on_existing_nodes: ask.running,
            by_rung: Vec::new(),
            undecided_at: None,
            ask,
        })
        .collect();
    // By ladder, the places of its tallies. Those are in the order of their kin.
    let mut queues = vec![Vec::new(); world.ladders.len()];
    for (place, tally) in tallies.iter_mut().enumerate() {
        let mut on_nodes = 0;
        fleet.place(&mut tally.left, &mut |_, pods| on_nodes += pods);
        tally.on_existing_nodes += on_nodes;
        if let Route::Ladder(ladder) = world.kins[tally.ask.kin].route {
            queues[ladder].push(place);
        }
    }

    let mut pending: u32 = tallies.iter().map(|tally| tally.left.count).sum();
    let (mut loops, mut placed, mut visits) = (Vec::new(), Vec::new(), 0);
    // The real autoscaler visits classes at random. Here they take turns.
    while queues.iter().any(|queue| !queue.is_empty()) {
        let mut handed_on = Vec::new();
        for (ladder, queue) in queues.iter_mut().enumerate() {
            queue.retain(|place| tallies[*place].left.count > 0);
            let mut wants: Vec<_> = queue.iter().map(|place| tallies[*place].left).collect();
            let turn = if wants.is_empty() { Turn::Stuck } else { fleet.scale_up(ladder, &wants) };
            let scale_up = match turn {
                Turn::ScaleUp(scale_up) => scale_up,
                Turn::Undecided(rung) => {
                    queue.drain(..).for_each(|place| tallies[place].undecided_at = Some(rung));
                    continue;
                }
                Turn::Stuck => {
                    let next = |place: usize| Some((world.kins[tallies[place].ask.kin].next_ladder?, place));
                    handed_on.extend(queue.drain(..).filter_map(next).filter(|(next, _)| *next != ladder));
                    continue;
                }
            };
            fleet.settle(&scale_up, &mut wants, &mut |want, node, pods| placed.push((want.kin, node, pods)));
            queue.iter().zip(wants).for_each(|(place, want)| tallies[*place].left = want);
            let pods = placed.iter().map(|(_, _, pods)| pods).sum();
            for (kin, node, pods) in placed.drain(..) {
                let place = tallies.partition_point(|tally| tally.ask.kin < kin);
                tallies[place].add(&fleet, node, pods);
            }
            pending -= pods;
            loops.push(Loop { scale_up, pods, pending_after: pending });
            let kins = queue.iter().map(|place| tallies[*place].ask.kin);
            let spread = kins.filter(|kin| world.kins[*kin].neighbours.spreads_over_hosts());
            visits += spread.map(|kin| (fleet.nodes.len() - fleet.indexed_nodes(kin)) as u64).sum::<u64>();
            require_bounds(loops.len(), fleet.nodes.len(), visits)?;
        }
        handed_on.into_iter().for_each(|(ladder, place)| queues[ladder].push(place));
    }
    // Nodes that came for others may suit what is left.
    for tally in tallies.iter_mut().filter(|tally| tally.left.count > 0) {
        fleet.place(&mut tally.left, &mut |node, pods| placed.push((0, node, pods)));
        placed.drain(..).for_each(|(_, node, pods)| tally.add(&fleet, node, pods));
    }
    fleet.host_indexes = None;
    Ok(Spill { fleet, tallies, loops })
}

/// In every loop, a spread over hosts looks at each node that is not in an index. Those are the `visits`.
fn require_bounds(loops: usize, nodes: usize, visits: u64) -> Result<(), Unanswerable> {
    let (most_loops, most_visits) = (limits::AUTOSCALER_LOOPS, limits::SPREAD_VISITS);
    // Those that a Scenario may state, and one for each pod.
    let most_nodes = 2 * limits::PLACED_PODS;
    if loops > most_loops as usize {
        let message = format!("the autoscaler would need more than {most_loops} loops, which is the limit");
        return Err(Unanswerable::new(message));
    }
    if nodes > most_nodes as usize {
        let message = format!("the cluster would have more than {most_nodes} nodes, which is the limit");
        return Err(Unanswerable::new(message));
    }
    if visits > most_visits {
        return Err(Unanswerable::new(format!(
            "the workloads that spread over hosts, times the nodes, times the autoscaler's loops pass {most_visits}, \
             which is the limit"
        )));
    }
    Ok(())
}

impl Spill {
    /// Of the new nodes that have a price.
    pub(crate) fn usd_per_hour(&self) -> f64 {
        let new = self.fleet.world.nodes.len()..self.fleet.nodes.len();
        new.filter_map(|node| self.fleet.template(node).price).fold(0.0, |sum, price| sum + price)
    }
}
