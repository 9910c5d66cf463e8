//! A fleet over time: nodes take a while to come, pods leave and change size, and idle nodes go.
//!
//! One workload's pods are the caller's to make and delete. All others keep their count and size. Times are seconds.

mod berth;
mod churn;
mod grow;
mod scale_down;
mod site;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::fleet::NodeId;
use super::kin::KinId;
use super::{Fleet, Room, Want};
pub(crate) use berth::{Berth, Footprint};
pub(crate) use grow::Outlook;
pub(crate) use scale_down::{Removal, ScaleDownFlags};
pub(crate) use site::Site;

const NEVER: i64 = i64::MAX / 4;

/// Names a node for as long as it lasts, which its place in the fleet does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeKey(u32);

/// What time adds to a node of the fleet.
struct State {
    key: NodeKey,
    /// Until then it is upcoming.
    ready_at: Option<i64>,
    unneeded_since: Option<i64>,
    /// The pods that would have to move if it went.
    tenants: Vec<Want>,
    /// What the scheduler bills beyond what the kubelet has allocated, for resizes that wait.
    promised: Room,
}

pub(crate) struct Live {
    pub(crate) fleet: Fleet,
    site: Rc<Site>,
    /// One for each node, and so in the order of their keys.
    states: Vec<State>,
    next_key: u32,
    /// Other workloads' pods that have no node.
    waiting: Vec<Want>,
    /// Some node has gained room since those were last tried.
    is_roomier: bool,
    /// Pods that no rung helps, for as long as no node goes.
    hopeless: FxHashSet<(KinId, Room)>,
    last_scale_up: i64,
    /// The node whose pods are being evicted, and since when.
    drain: Option<(NodeKey, i64)>,
    /// When the autoscaler next has something to look at.
    due: i64,
}

impl Live {
    #[inline]
    pub(crate) fn is_due(&self, now: i64) -> bool {
        now >= self.due
    }

    /// Tells it that some pod has come, gone or changed.
    pub(crate) fn stir(&mut self) {
        self.due = i64::MIN;
    }

    /// Nodes that have become ready take pods from now on.
    pub(crate) fn open_nodes(&mut self, now: i64) {
        for (node, state) in self.fleet.nodes.iter_mut().zip(&mut self.states) {
            if state.ready_at.take_if(|ready| *ready <= now).is_some() {
                (node.is_closed, self.is_roomier) = (false, true);
            }
        }
    }

    /// Binds as many of the caller's pods as have room, and gives the node of each.
    pub(crate) fn schedule(&mut self, requests: Room, count: u32) -> Vec<NodeKey> {
        self.bind(&mut self.own(requests, count))
    }

    pub(crate) fn schedule_others(&mut self) {
        if std::mem::take(&mut self.is_roomier) {
            let mut waiting = std::mem::take(&mut self.waiting);
            waiting.iter_mut().for_each(|want| _ = self.bind(want));
            waiting.retain(|want| want.count > 0);
            self.waiting = waiting;
        }
    }

    /// Gives a node for each pod that it places.
    fn bind(&mut self, want: &mut Want) -> Vec<NodeKey> {
        let (each, states, mut keys) = (*want, &mut self.states, Vec::new());
        self.fleet.schedule(want, &mut |node, count| {
            states[node].host(Want { count, ..each });
            keys.extend(std::iter::repeat_n(states[node].key, count as usize));
        });
        keys
    }

    /// One of the caller's pods leaves its node.
    pub(crate) fn release(&mut self, node: NodeKey, pod: Footprint) {
        let (id, want) = (self.id(node), self.own(pod.billed, 1));
        self.fleet.unbind(id, &want);
        let state = &mut self.states[id];
        state.promised = state.promised.minus(pod.promised(), 1);
        state.tenants.iter_mut().filter(|it| is_like(it, &want)).for_each(|it| it.count -= 1);
        state.tenants.retain(|it| it.count > 0);
        self.is_roomier = true;
        self.stir();
    }

    /// The kubelet has had its say, so nothing is checked here.
    pub(crate) fn resize(&mut self, node: NodeKey, from: Footprint, to: Footprint) {
        self.release(node, from);
        let (id, want) = (self.id(node), self.own(to.billed, 1));
        self.fleet.bind(id, want.kin, want.requests, 1);
        let state = &mut self.states[id];
        state.promised = state.promised.plus(to.promised(), 1);
        state.host(want);
    }

    fn own(&self, requests: Room, count: u32) -> Want {
        Want { kin: self.site.kin, requests, count, from: 0 }
    }

    fn id(&self, node: NodeKey) -> NodeId {
        self.states.partition_point(|state| state.key < node)
    }

    /// Takes on the nodes that the fleet has gained.
    fn adopt(&mut self, ready_at: Option<i64>) {
        while self.states.len() < self.fleet.nodes.len() {
            let key = NodeKey(self.next_key);
            self.next_key += 1;
            self.states.push(State {
                key,
                ready_at,
                unneeded_since: None,
                tenants: Vec::new(),
                promised: Room::default(),
            });
        }
    }
}

impl State {
    fn host(&mut self, pods: Want) {
        match self.tenants.iter_mut().find(|it| is_like(it, &pods)) {
            Some(like) => like.count += pods.count,
            None => self.tenants.push(Want { from: 0, ..pods }),
        }
    }
}

fn is_like(one: &Want, other: &Want) -> bool {
    one.kin == other.kin && one.requests == other.requests
}
