//! What every run of one workload on the input's nodes starts from.

use std::rc::Rc;

use policy_api::Unanswerable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::scale_down::{self, Policy};
use super::{Footprint, Live, NEVER, NodeKey};
use crate::admission::Applied;
use crate::capacity::fleet::NodeId;
use crate::capacity::kin::KinId;
use crate::capacity::ladder::LadderId;
use crate::capacity::{Ask, Demand, Fleet, Route, ScaleUp, Spill, Tally, Want, World, spill};

pub(crate) struct Site {
    /// The input's nodes, without the workload's pods.
    pub(crate) fleet: Fleet,
    /// The workload.
    pub(crate) kin: KinId,
    pub(crate) ladder: Option<LadderId>,
    pub(crate) node_startup: i64,
    pub(crate) policies: Vec<Option<Policy>>,
    /// By kin.
    pub(super) may_evict: Vec<bool>,
    /// The node of each pod that the workload has in the input.
    homes: Vec<NodeId>,
    others: Demand,
}

/// The cluster once the autoscaler has done all that it would for the first pods.
pub(crate) struct Start {
    pub(crate) live: Live,
    /// One for each of the workload's pods that has a node.
    pub(crate) nodes: Vec<NodeKey>,
    /// How many more came to a rung of which the input says too little.
    pub(crate) undecided: u32,
    /// Those of the workload's ladder.
    pub(crate) scale_ups: Vec<ScaleUp>,
}

impl Site {
    /// The inner error is a sentence on why the input's nodes say nothing of this workload.
    pub(crate) fn new(
        applied: &Applied,
        kin: KinId,
        node_startup: i64,
        scale_down_after: Option<i64>,
    ) -> Result<Result<Self, String>, Unanswerable> {
        let (cluster, what_if) = (&applied.cluster, &applied.cluster.scenario.capacity.what_if);
        let world = Rc::new(World::new(applied, what_if, &[])?);
        let is_sized = |(node, _): &(usize, _)| {
            let allocatable = world.templates[*node].allocatable;
            world.allows(kin, *node) && allocatable.cpu > 0 && allocatable.memory > 0
        };
        let ladder = match &world.kins[kin].route {
            Route::Ladder(_) if world.kins[kin].next_ladder.is_some() => {
                let head = cluster.rows[kin].head();
                return Ok(Err(format!(
                    "Node groups and Karpenter both add nodes for {head}, and a simulation follows only one autoscaler."
                )));
            }
            Route::Ladder(ladder) => Some(*ladder),
            Route::Fixed if world.nodes.iter().any(is_sized) => None,
            Route::Fixed => {
                return Ok(Err("The input's Nodes do not give their allocatable cpu and memory.".to_owned()));
            }
            Route::Undecided(why) => return Ok(Err(why.clone())),
            Route::Elsewhere => {
                return Ok(Err(format!("No node or ladder of the input is for {}.", cluster.rows[kin].head())));
            }
        };
        let mut others = Demand::new(&world, applied, what_if)?;
        others.counts.retain(|(other, _)| *other != kin);
        let mut may_evict = vec![false; world.kins.len()];
        for (other, replicas) in &others.counts {
            may_evict[*other] = scale_down::may_evict(&cluster.rows[*other], cluster, *replicas);
        }

        let mut fleet = Fleet::new(Rc::clone(&world), applied);
        let names = world.nodes.iter().map(|(node, _)| world.templates[*node].name.as_ref());
        let by_name: FxHashMap<_, _> = names.enumerate().filter_map(|(id, name)| Some((name?, id))).collect();
        let mut homes = Vec::new();
        for pod in cluster.rows[kin].stored_pods().iter().map(|it| &it.pod).filter(|pod| !pod.is_finished()) {
            let Some(node) = pod.spec.node_name.as_ref().and_then(|name| by_name.get(name)) else { continue };
            let requests = Footprint::of(pod, cluster.release).billed;
            fleet.end_terminating(*node, kin);
            fleet.unbind(*node, &Want { kin, requests, count: 1, from: 0 });
            homes.push(*node);
        }
        let policies = scale_down::policies(&world, cluster, scale_down_after);
        Ok(Ok(Self { fleet, kin, ladder, node_startup, policies, may_evict, homes, others }))
    }

    pub(crate) fn may_evict_own(&self, applied: &Applied, replicas: u32) -> bool {
        scale_down::may_evict(&applied.cluster.rows[self.kin], &applied.cluster, replicas)
    }

    /// The workload has so many pods of one size. Those that the input shows on a node stay there if they fit, and
    /// the rest come after the other workloads' pods.
    pub(crate) fn start(self: &Rc<Self>, applied: &Applied, pod: Footprint, pods: u32) -> Result<Start, Unanswerable> {
        let (mut fleet, kin) = (self.fleet.clone(), self.kin);
        let world = Rc::clone(&fleet.world);
        let requests = |kin: KinId| world.kins[kin].requests;
        let mut own = Ask { kin, replicas: pods, admitted: pods, running: 0, refusal: None };
        for home in &self.homes {
            if own.running < pods && fleet.nodes[*home].free.fits(&requests(kin)) {
                fleet.bind(*home, kin, requests(kin), 1);
                own.running += 1;
            }
        }
        let mut asks = self.others.asks(applied)?;
        asks.push(own);
        for Ask { kin, admitted, running, .. } in &mut asks {
            let mut want = Want { kin: *kin, requests: requests(*kin), count: *admitted - *running, from: 0 };
            fleet.schedule(&mut want, &mut |_, count| *running += count);
        }
        asks.sort_by_key(|ask| ask.kin);
        let Spill { fleet, tallies, loops } = spill(fleet, asks)?;

        let is_waiting = |tally: &&Tally| tally.ask.kin != kin && tally.pending(&fleet) > 0;
        let undecided = tallies.iter().filter(|tally| tally.ask.kin == kin).map(|it| it.undecided(&fleet)).sum();
        let mut live = Live {
            waiting: tallies.iter().filter(is_waiting).map(|tally| tally.left).collect(),
            fleet,
            site: Rc::clone(self),
            states: Vec::new(),
            next_key: 0,
            is_roomier: false,
            hopeless: FxHashSet::default(),
            last_scale_up: -NEVER,
            drain: None,
            due: 0,
        };
        live.adopt(None);
        let mut nodes = Vec::new();
        for (id, state) in live.states.iter_mut().enumerate() {
            let may_move = |own: KinId| own == kin || (live.fleet.is_new(id) && !world.kins[own].is_daemon);
            for (own, count) in live.fleet.nodes[id].pods.iter().copied().filter(|(own, _)| may_move(*own)) {
                state.host(Want { kin: own, requests: requests(own), count, from: 0 });
                nodes.extend(std::iter::repeat_n(state.key, if own == kin { count as usize } else { 0 }));
            }
        }
        // The caller's own account of its pods' size is the one that it will release.
        let placed = Footprint { billed: requests(kin), allocated: requests(kin) };
        nodes.iter().filter(|_| placed != pod).for_each(|node| live.resize(*node, placed, pod));
        let scale_ups = loops.into_iter().map(|it| it.scale_up).filter(|it| Some(it.rung.ladder) == self.ladder);
        Ok(Start { live, nodes, undecided, scale_ups: scale_ups.collect() })
    }
}
