//! What a fleet needs once time passes: the scheduler's choice among nodes, and pods and nodes that go.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use crate::capacity::fleet::NodeId;
use crate::capacity::{Fleet, Want};

impl Fleet {
    /// Like [`Fleet::place`], but each pod takes the node that it leaves emptiest (`LeastAllocated`).
    pub(super) fn schedule(&mut self, want: &mut Want, placed: &mut dyn FnMut(NodeId, u32)) {
        want.from = 0;
        if want.count == 0 || self.world.kins[want.kin].neighbours.is_watched {
            return self.place(want, placed);
        }
        let each = *want;
        let scored = |fleet: &Self, node: NodeId| {
            (fleet.room_for(&each, node) > 0).then(|| {
                let (left, all) = (fleet.nodes[node].free.minus(each.requests, 1), fleet.template(node).allocatable);
                let share = |left: i64, all: i64| (1e6 * left as f64 / all.max(1) as f64) as i64;
                (share(left.cpu, all.cpu).saturating_add(share(left.memory, all.memory)), Reverse(node))
            })
        };
        let mut nodes: BinaryHeap<_> = (0..self.nodes.len()).filter_map(|node| scored(self, node)).collect();
        while want.count > 0
            && let Some((_, Reverse(node))) = nodes.pop()
        {
            self.bind(node, want.kin, want.requests, 1);
            placed(node, 1);
            want.count -= 1;
            nodes.extend(scored(self, node));
        }
    }

    pub(super) fn unbind(&mut self, id: NodeId, &Want { kin, requests, count, .. }: &Want) {
        let node = &mut self.nodes[id];
        node.free = node.free.plus(requests, count);
        node.pods.iter_mut().filter(|(own, _)| *own == kin).for_each(|(_, present)| *present -= count);
        node.pods.retain(|(_, present)| *present > 0);
        self.count_in_zone(id, kin, -i64::from(count));
        if let Some(context) = self.context_of(id) {
            context.requested = context.requested.minus(requests, count);
        }
    }

    /// For an empty node that the autoscaler added. Later nodes move up a place.
    pub(super) fn remove_node(&mut self, id: NodeId) {
        let (world, group) = (Rc::clone(&self.world), self.nodes[id].template);
        let like = &world.templates[group];
        if let Some(context) = self.context_of(id) {
            context.capacity = context.capacity.minus(like.capacity, 1);
        }
        self.nodes.remove(id);
        like.charges.iter().for_each(|(limit, cost)| self.used[*limit] = self.used[*limit].saturating_sub(*cost));
        self.sizes[group] -= 1;
        if !self.nodes.iter().any(|node| node.template == group) {
            self.in_use.retain(|template| *template != group);
        }
        if let Some(id) = world.pool_of[group] {
            // A pool that the autoscaler created goes with its last node.
            let pool = &world.pools[id];
            self.exists[id] = !pool.name.is_empty() || pool.groups.clone().any(|group| self.sizes[group] > 0);
            self.is_futile[id] = false;
        }
    }
}
