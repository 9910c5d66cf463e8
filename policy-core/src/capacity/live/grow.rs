//! The scale-up half of one loop of the autoscaler.

use std::rc::Rc;

use super::{Live, NEVER};
use crate::capacity::fleet::NodeId;
use crate::capacity::scale_up::Turn;
use crate::capacity::{Room, Route, ScaleUp, Want};

/// What a loop means for the caller's pods that have no node.
pub(crate) enum Outlook {
    /// Nodes are on their way for all of them, or there are none.
    Provided,
    ScaleUp(ScaleUp),
    /// So many come to a rung of which the input says too little.
    Undecided(u32),
    /// Nothing adds a node for these.
    Stuck(Vec<Want>),
}

impl Live {
    /// Begins a loop. `pending` are the caller's pods that the scheduler could not place, by their requests.
    pub(crate) fn scale_up(&mut self, now: i64, pending: &[(Room, u32)]) -> Outlook {
        let (world, kin) = (Rc::clone(&self.fleet.world), self.site.kin);
        let upcoming = self.states.partition_point(|state| state.ready_at.is_none());
        self.due = self.states.get(upcoming).and_then(|state| state.ready_at).unwrap_or(NEVER);
        let others = self.waiting.iter().map(|want| Want { from: upcoming, ..*want });
        let mut wants: Vec<_> = others.chain(pending.iter().map(|(each, count)| self.own(*each, *count))).collect();

        // The autoscaler plans pods onto upcoming nodes, and binds none. That is the scheduler's, once they are ready.
        let mut planned = Vec::<(NodeId, Want)>::new();
        self.fleet.nodes[upcoming..].iter_mut().for_each(|node| node.is_closed = false);
        for want in &mut wants {
            let each = *want;
            self.fleet.place(want, &mut |node, count| planned.push((node, Want { count, ..each })));
        }
        wants.retain(|want| want.count > 0);
        if wants.is_empty() {
            self.fleet.end_pass();
        }
        let own: Vec<_> = wants.iter().filter(|want| want.kin == kin).copied().collect();
        let own_count = own.iter().map(|want| want.count).sum();
        let mut outlook = if own.is_empty() { Outlook::Provided } else { Outlook::Stuck(own) };

        for ladder in (0..world.ladders.len()).filter(|_| !wants.is_empty()) {
            let climbs = |kin: usize| world.kins[kin].route == Route::Ladder(ladder);
            let mut queue: Vec<_> = wants.iter().filter(|want| climbs(want.kin)).copied().collect();
            if queue.iter().all(|want| self.hopeless.contains(&(want.kin, want.requests))) {
                continue;
            }
            match self.fleet.scale_up(ladder, &queue) {
                Turn::ScaleUp(scale_up) => {
                    let mut plan = |each: &Want, node, count| planned.push((node, Want { count, ..*each }));
                    self.fleet.settle(&scale_up, &mut queue, &mut plan);
                    self.adopt(Some(now + self.site.node_startup));
                    self.last_scale_up = now;
                    self.stir();
                    outlook = if climbs(kin) { Outlook::ScaleUp(scale_up) } else { outlook };
                }
                Turn::Undecided(_) => {
                    self.waiting.retain(|want| !climbs(want.kin));
                    outlook = if climbs(kin) { Outlook::Undecided(own_count) } else { outlook };
                }
                // What a constraint on neighbours allows changes with every pod.
                Turn::Stuck => {
                    let lasting = queue.iter().filter(|want| !world.kins[want.kin].neighbours.is_watched);
                    self.hopeless.extend(lasting.map(|want| (want.kin, want.requests)));
                }
            }
        }
        planned.iter().for_each(|(node, want)| self.fleet.unbind(*node, want));
        self.fleet.nodes[upcoming..].iter_mut().for_each(|node| node.is_closed = true);
        outlook
    }
}
