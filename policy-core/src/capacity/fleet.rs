//! The nodes that exist at one moment, and the pods on them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::caps::LimitId;
use super::gke::price::Context;
use super::host_index::HostIndex;
use super::kin::KinId;
use super::neighbours::SkewId;
use super::template::{TemplateId, ZoneId};
use super::{Room, Template, World};
use crate::admission::{Applied, totals};

/// Indexes [`Fleet::nodes`].
pub(crate) type NodeId = usize;

/// Like pods that wait for a node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Want {
    pub(crate) kin: KinId,
    pub(crate) requests: Room,
    pub(crate) count: u32,
    /// No node before this one has room. It holds only while no node regains any.
    pub(crate) from: NodeId,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) template: TemplateId,
    /// The node group that it counts towards.
    pub(crate) group: Option<TemplateId>,
    pub(crate) free: Room,
    pub(crate) pods: Vec<(KinId, u32)>,
    /// Those of `pods` that the input shows as being deleted.
    pub(super) terminating: Vec<(KinId, u32)>,
    /// It takes no pod: it is not yet ready, or is being drained.
    pub(super) is_closed: bool,
}

#[derive(Clone)]
pub(crate) struct Fleet {
    pub(crate) world: Rc<World>,
    /// The input's come first.
    pub(crate) nodes: Vec<Node>,
    /// By limit.
    pub(crate) used: Vec<i64>,
    /// What of `used` is Karpenter's overestimate, until its pass ends.
    pub(super) overcharged: Vec<(LimitId, i64)>,
    /// By template, the nodes that are like it or that count towards it.
    pub(super) sizes: Vec<u32>,
    /// The templates of `nodes`, each once.
    pub(super) in_use: Vec<TemplateId>,
    /// By pool.
    pub(super) exists: Vec<bool>,
    /// By pool: it grew, and no pod went there.
    pub(super) is_futile: Vec<bool>,
    /// By ladder.
    pub(super) contexts: Vec<Context>,
    /// Of the kin that are watched.
    pub(super) by_zone: FxHashMap<(KinId, ZoneId), u32>,
    /// The pods that each spread over zones counts.
    pub(super) by_skew: FxHashMap<(SkewId, ZoneId), u32>,
    /// Present only while no pod or node can leave.
    pub(super) host_indexes: Option<FxHashMap<KinId, HostIndex>>,
}

impl Fleet {
    /// The input's nodes, with the pods that are bound to them.
    pub(crate) fn new(world: Rc<World>, applied: &Applied) -> Self {
        let mut fleet = Self {
            nodes: Vec::new(),
            used: vec![0; world.caps.limits.len()],
            overcharged: Vec::new(),
            sizes: vec![0; world.templates.len()],
            in_use: Vec::new(),
            exists: world.pools.iter().map(|pool| !pool.name.is_empty()).collect(),
            is_futile: vec![false; world.pools.len()],
            contexts: vec![Context::default(); world.ladders.len()],
            by_zone: FxHashMap::default(),
            by_skew: FxHashMap::default(),
            host_indexes: None,
            world: Rc::clone(&world),
        };
        let cluster = &applied.cluster;
        let kin_of: FxHashMap<_, _> = (cluster.rows.iter().enumerate().filter(|_| !cluster.nodes.is_empty()))
            .flat_map(|(kin, row)| row.pods.iter().chain([&row.workload]).map(move |it| (Rc::as_ptr(&it.head), kin)))
            .collect();
        for (template, group) in &world.nodes {
            let (id, template) = (fleet.add_node(*template, *group), &world.templates[*template]);
            let Some(name) = &template.name else { continue };
            let bound = applied.pods_on(Some(name));
            let unseen = cluster.machine(Some(name)).stated(|it| Some(&it.other_requests).filter(|it| !it.is_empty()));
            // Pods of the input take the place of those that podfit would assume.
            if unseen.is_some() || bound.iter().any(|placed| placed.pod.status.is_some()) {
                fleet.nodes[id].free = template.allocatable.minus(unseen.map(Room::of).unwrap_or_default(), 1);
                fleet.nodes[id].pods.clear();
            }
            for placed in bound {
                let requests = Room::of_pod(&totals::billed(&placed.pod, cluster.release).requests);
                let kin = kin_of[&Rc::as_ptr(&placed.object.head)];
                fleet.bind(id, kin, requests, 1);
                if placed.object.head.meta.is_terminating {
                    fleet.begin_terminating(id, kin);
                }
            }
        }
        // Without Nodes the run places a dump's pods afresh, and a quota's status may count those very pods' nodes.
        if !cluster.nodes.is_empty() || cluster.rows.iter().all(|row| row.existing == 0) {
            fleet.count_reported();
        }
        fleet
    }

    /// Raises each quota's use to what its status reports.
    pub(super) fn count_reported(&mut self) {
        for (id, used) in self.used.iter_mut().enumerate() {
            *used = self.world.caps.reported(id).max(*used);
        }
    }

    pub(crate) fn template(&self, node: NodeId) -> &Template {
        &self.world.templates[self.nodes[node].template]
    }

    /// Whether the autoscaler added it.
    pub(crate) fn is_new(&self, node: NodeId) -> bool {
        node >= self.world.nodes.len()
    }

    pub(super) fn add_node(&mut self, template: TemplateId, group: Option<TemplateId>) -> NodeId {
        let world = Rc::clone(&self.world);
        let like = &world.templates[template];
        for (limit, cost) in &like.charges {
            self.used[*limit] = self.used[*limit].saturating_add(*cost);
        }
        // The input's nodes come first, and each has a template of its own.
        let is_in_use = || self.in_use.iter().rev().any(|used| *used == template);
        let is_first = self.sizes[template] == 0 || (group == Some(template) && !is_in_use());
        self.in_use.extend(is_first.then_some(template));
        for counted in [Some(template), group.filter(|group| *group != template)].into_iter().flatten() {
            self.sizes[counted] += 1;
        }
        self.nodes.push(Node {
            template,
            group,
            free: like.free,
            pods: like.daemons.clone(),
            terminating: Vec::new(),
            is_closed: false,
        });
        let id = self.nodes.len() - 1;
        if let Some(context) = self.context_of(id) {
            context.capacity = context.capacity.plus(like.capacity, 1);
        }
        id
    }

    pub(super) fn bind(&mut self, id: NodeId, kin: KinId, requests: Room, count: u32) {
        let node = &mut self.nodes[id];
        node.free = node.free.minus(requests, count);
        match node.pods.iter_mut().rev().find(|(own, _)| *own == kin) {
            Some((_, present)) => *present += count,
            None => node.pods.push((kin, count)),
        }
        self.count_in_zone(id, kin, count.into());
        if let Some(context) = self.context_of(id) {
            context.requested = context.requested.plus(requests, count);
        }
    }

    pub(super) fn context_of(&mut self, node: NodeId) -> Option<&mut Context> {
        let rung = self.world.rung_of(self.nodes[node].group?)?;
        Some(&mut self.contexts[rung.ladder])
    }

    /// Puts as many as fit on the nodes that exist, and tells `placed` where. The scheduler ignores the ladder.
    pub(crate) fn place(&mut self, want: &mut Want, placed: &mut dyn FnMut(NodeId, u32)) {
        if self.world.kins[want.kin].neighbours.is_watched {
            return self.place_among_neighbours(want, placed);
        }
        while want.count > 0 && want.from < self.nodes.len() {
            let count = self.room_for(want, want.from).min(want.count);
            if count > 0 {
                self.bind(want.from, want.kin, want.requests, count);
                placed(want.from, count);
                want.count -= count;
            }
            want.from += usize::from(want.count > 0);
        }
    }

    /// By resources, labels and taints.
    #[inline]
    pub(super) fn room_for(&self, want: &Want, node: NodeId) -> u32 {
        let node = &self.nodes[node];
        let count = node.free.holds(&want.requests);
        if count > 0 && !node.is_closed && self.world.allows(want.kin, node.template) { count } else { 0 }
    }
}
