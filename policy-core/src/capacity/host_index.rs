//! Nodes by how many pods of one kin they hold, so that a spread over hosts need not look at every node in every loop.
//!
//! It is for a single constraint that counts only its own kin, and holds only while no pod or node can leave.

use std::collections::{BTreeMap, BTreeSet};

use super::fill::Queues;
use super::fleet::{Fleet, NodeId, Want};
use super::kin::KinId;
use super::neighbours::Domain;

#[derive(Clone, Default)]
pub(super) struct HostIndex {
    /// It has the fleet's first so many.
    nodes: usize,
    max_skew: u32,
    /// How many of the constraint's hosts hold each number of pods.
    levels: BTreeMap<u32, u32>,
    /// By queue and level, the nodes that may have room.
    open: Vec<BTreeMap<u32, BTreeSet<NodeId>>>,
    /// In this round, a node at this level takes no more.
    ceiling: u32,
}

impl HostIndex {
    /// The number of hosts, and the fewest pods that one has.
    pub(super) fn hosts_and_least(&self) -> (u32, Option<u32>) {
        (self.levels.values().sum(), self.levels.keys().next().copied())
    }

    pub(super) fn start_round(&mut self, emptiest: Option<u32>) {
        self.ceiling = emptiest.map_or(u32::MAX, |least| least.saturating_add(self.max_skew));
    }

    /// With its level.
    fn first_open(&self, queue: usize) -> Option<(NodeId, u32)> {
        self.open[queue].range(..self.ceiling).filter_map(|(level, nodes)| Some((*nodes.first()?, *level))).min()
    }

    fn enter(&mut self, node: NodeId, level: u32, queue: Option<usize>) {
        *self.levels.entry(level).or_default() += 1;
        if let Some(queue) = queue {
            self.open[queue].entry(level).or_default().insert(node);
        }
    }
}

impl Queues for HostIndex {
    fn first(&self, queue: usize) -> Option<NodeId> {
        self.first_open(queue).map(|(node, _)| node)
    }

    fn took(&mut self, queue: usize, pods: u32) {
        let Some((node, level)) = self.first_open(queue) else { return };
        self.open[queue].entry(level).or_default().remove(&node);
        self.open[queue].retain(|_, nodes| !nodes.is_empty());
        if pods > 0 {
            self.levels.entry(level).and_modify(|hosts| *hosts -= 1);
            self.levels.retain(|_, hosts| *hosts > 0);
            self.enter(node, level + pods, Some(queue));
        }
    }
}

impl Fleet {
    pub(super) fn host_index(&self, kin: KinId) -> Option<&HostIndex> {
        self.host_indexes.as_ref()?.get(&kin)
    }

    pub(super) fn indexed_nodes(&self, kin: KinId) -> usize {
        self.host_index(kin).map_or(0, |index| index.nodes)
    }

    pub(super) fn index_new_hosts(&mut self, want: &Want) {
        let mut skews = self.world.kins[want.kin].neighbours.skews(Domain::Host);
        let (Some(skew), None, Some(all)) = (skews.next(), skews.next(), &mut self.host_indexes) else { return };
        if skew.members != [want.kin] {
            return;
        }
        let mut index = all.remove(&want.kin).unwrap_or_else(|| HostIndex {
            max_skew: skew.rule.max_skew,
            open: vec![BTreeMap::new(); self.world.zones.len() + 1],
            ..HostIndex::default()
        });
        for node in std::mem::replace(&mut index.nodes, self.nodes.len())..self.nodes.len() {
            if self.is_domain(want.kin, skew, self.nodes[node].template) {
                let queue = (self.room_for(want, node) > 0).then(|| self.queue_of(want.kin, node));
                index.enter(node, self.members_on(node, skew), queue);
            }
        }
        self.host_indexes.get_or_insert_default().insert(want.kin, index);
    }
}
