//! Places the pods of a kin that has constraints on its neighbours, or that another's constraints count.

use super::fleet::{Fleet, NodeId, Want};
use super::kin::KinId;
use super::topology::View;

/// The nodes that may take a pod, in a queue for each zone. The last is for nodes whose zone is unknown or does not matter.
pub(super) trait Queues {
    fn first(&self, queue: usize) -> Option<NodeId>;
    /// The first node took so many pods. With none, it is done with.
    fn took(&mut self, queue: usize, pods: u32);
}

/// Each queue is in reverse.
impl Queues for Vec<Vec<NodeId>> {
    fn first(&self, queue: usize) -> Option<NodeId> {
        self[queue].last().copied()
    }

    fn took(&mut self, queue: usize, pods: u32) {
        if pods == 0 {
            self[queue].pop();
        }
    }
}

impl Fleet {
    /// Fills nodes level by level and zone by zone, since each pod that is placed can make room for the next.
    pub(super) fn place_among_neighbours(&mut self, want: &mut Want, placed: &mut dyn FnMut(NodeId, u32)) {
        self.index_new_hosts(want);
        let has_room = |fleet: &Self, want: &Want, node| {
            fleet.room_for(want, node) > 0 && fleet.node_allows(want.kin, node, &[]) > 0
        };
        want.from = (want.from..self.nodes.len()).find(|node| has_room(self, want, *node)).unwrap_or(self.nodes.len());
        while want.count > 0 && want.from < self.nodes.len() {
            let (view, before) = (self.view(want.kin), want.count);
            if let Some(mut index) = self.host_indexes.as_mut().and_then(|all| all.remove(&want.kin)) {
                index.start_round(view.emptiest_hosts[0]);
                while self.fill_zones(want, &mut index, &view, placed) {}
                self.host_indexes.get_or_insert_default().insert(want.kin, index);
            } else {
                let mut queues = vec![Vec::new(); self.world.zones.len() + 1];
                for node in (want.from..self.nodes.len()).rev().filter(|node| has_room(self, want, *node)) {
                    queues[self.queue_of(want.kin, node)].push(node);
                }
                while self.fill_zones(want, &mut queues, &view, placed) {}
            }
            if want.count == before || view.emptiest_hosts.is_empty() {
                break;
            }
        }
    }

    pub(super) fn queue_of(&self, kin: KinId, node: NodeId) -> usize {
        let zone = self.template(node).zone.filter(|_| self.world.kins[kin].neighbours.minds_zones());
        zone.unwrap_or(self.world.zones.len())
    }

    /// Gives each zone what it allows for now. Tells whether any pod was placed.
    fn fill_zones(
        &mut self,
        want: &mut Want,
        queues: &mut impl Queues,
        view: &View,
        placed: &mut dyn FnMut(NodeId, u32),
    ) -> bool {
        let (before, zones) = (want.count, self.world.zones.len());
        for queue in 0..=zones {
            let mut allowed = self.zone_allows(want.kin, (queue < zones).then_some(queue), &[], view).min(want.count);
            while allowed > 0
                && let Some(node) = queues.first(queue)
            {
                let count =
                    self.room_for(want, node).min(self.node_allows(want.kin, node, &view.emptiest_hosts)).min(allowed);
                queues.took(queue, count);
                if count > 0 {
                    self.bind(node, want.kin, want.requests, count);
                    placed(node, count);
                    (allowed, want.count) = (allowed - count, want.count - count);
                }
            }
        }
        want.count < before
    }
}
