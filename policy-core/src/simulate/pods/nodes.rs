//! The workload's pods on nodes: runs the kubelets' retries, the scheduler and the node autoscaler when one is due.

use std::rc::Rc;

use policy_api::{Outcome, Unanswerable};

use super::{Pods, Timing};
use crate::capacity::Room;
use crate::capacity::live::{Berth, Live, NodeKey, Outlook, Site};
use crate::resize::Change;
use crate::simulate::account::Account;
use crate::simulate::clock::Seconds;
use crate::simulate::load::Load;
use crate::simulate::meter::Share;
use crate::simulate::plan::Plan;
use crate::simulate::sizes::SizeId;

pub(in crate::simulate) struct Nodes {
    pub(super) live: Live,
    pub(in crate::simulate) account: Account,
}

impl Pods {
    /// Gives the first pods their nodes. Those that get none are Pending.
    pub(super) fn embark(&mut self, plan: &Plan, site: &Rc<Site>) -> Result<(), Unanswerable> {
        let pod = self.all.first().map(|pod| self.sizes.footprint(pod.size));
        let start = site.start(&plan.applied, pod.unwrap_or_default(), self.all.len() as u32)?;
        self.all.iter_mut().zip(&start.nodes).for_each(|(pod, node)| pod.node = Some(*node));
        let with_node = start.nodes.len() + start.undecided as usize;
        self.all.iter_mut().skip(with_node).for_each(|pod| pod.timing = Timing::UNSCHEDULED);
        let mut account = Account::new(plan, Rc::clone(site));
        for scale_up in &start.scale_ups {
            account.note_passed(0, scale_up, &start.live.fleet, &mut self.log);
        }
        account.count(&start.live.fleet);
        self.nodes = Some(Box::new(Nodes { live: start.live, account }));
        Ok(())
    }

    /// One loop of the node autoscaler, after the kubelets and the scheduler. It runs only if something has changed.
    #[inline]
    pub(in crate::simulate) fn attend_nodes(&mut self, now: Seconds, plan: &Plan, share: &Share) {
        if self.nodes.as_ref().is_some_and(|nodes| nodes.live.is_due(now)) {
            self.drain(now, plan);
            self.retry_deferred(now, &plan.load, share);
            self.autoscale(now, plan);
            self.reconcile(now);
            debug_assert!(self.fit_their_nodes(), "a node is overfilled at {now}s");
        }
    }

    /// Binds the Pending pods that have room, the oldest first, and gives the rest by their requests.
    pub(in crate::simulate) fn schedule(&mut self, now: Seconds) -> Vec<(Room, u32)> {
        let Some(nodes) = &mut self.nodes else { return Vec::new() };
        nodes.live.open_nodes(now);
        nodes.live.schedule_others();
        let mut pending: Vec<_> = self.all.iter_mut().filter(|pod| !pod.timing.is_scheduled()).collect();
        pending.sort_by_key(|pod| pod.id);
        let (mut left, mut has_bound) = (Vec::new(), false);
        for like in pending.chunk_by_mut(|a, b| a.size == b.size) {
            let requests = self.sizes.footprint(like[0].size).billed;
            let found = nodes.live.schedule(requests, like.len() as u32);
            has_bound |= !found.is_empty();
            left.extend((found.len() < like.len()).then(|| (requests, (like.len() - found.len()) as u32)));
            for (pod, node) in like.iter_mut().zip(found) {
                (pod.node, pod.timing) = (Some(node), Timing::starting(now, self.startup));
            }
        }
        if has_bound {
            self.touch();
            self.reconcile(now);
        }
        left
    }

    fn autoscale(&mut self, now: Seconds, plan: &Plan) {
        let pending = self.schedule(now);
        let (Some(nodes), Some(site)) = (&mut self.nodes, &plan.site) else { return };
        let Nodes { live, account } = &mut **nodes;
        let outlook = live.scale_up(now, &pending);
        account.note_outlook(now, &outlook, &live.fleet, &mut self.log);
        let removed = live.scale_down(now, || site.may_evict_own(&plan.applied, self.replicas as u32));
        account.note_removed(now, &removed, &live.fleet, &mut self.log);
        account.count(&live.fleet);
        if let Outlook::Undecided(count) = outlook {
            let pending = self.all.iter_mut().rev().filter(|pod| !pod.timing.is_scheduled());
            pending.take(count as usize).for_each(|pod| pod.timing = Timing::starting(now, self.startup));
            self.touch();
        }
    }

    /// Evicts from the node that is to go, as far as the PodDisruptionBudgets allow for now.
    fn drain(&mut self, now: Seconds, plan: &Plan) {
        let Some(node) = self.nodes.as_ref().and_then(|nodes| nodes.live.draining()) else { return };
        let (replicas, ready) = (self.replicas as u32, self.ready(now));
        let allowed = plan.workload.pdbs.iter().map(|budget| budget.disruptions_allowed(replicas, ready)).min();
        let tenants = (0..self.all.len()).filter(|index| self.all[*index].node == Some(node));
        for index in tenants.take(allowed.unwrap_or(u32::MAX) as usize).collect::<Vec<_>>() {
            self.remove(index);
            self.nodes.iter_mut().for_each(|nodes| nodes.account.drained_pods += 1);
        }
        self.reconcile(now);
    }

    /// The kubelet tries a Deferred resize again when its node has room.
    fn retry_deferred(&mut self, now: Seconds, load: &Load, share: &Share) {
        for index in 0..self.all.len() {
            let waiting = self.all[index].size;
            if self.sizes[waiting].holdup != Some(Outcome::Deferred) {
                continue;
            }
            let (actual, desired) = (Rc::clone(&self.sizes[waiting].actual), Rc::clone(&self.sizes[waiting].pod.spec));
            let wanted = self.sizes.footprint(waiting).billed;
            let Some(berth) = self.berth(index).filter(|_| self.has_room(index, wanted)) else { continue };
            let Some(change) = Change::between(&actual, &desired) else { continue };
            let from = self.sizes.settled(actual);
            let resized = self.sizes.resize(from, &change, &load.in_use(share), Some(berth));
            if resized.outcome.lands() || resized.outcome == Outcome::Blocked {
                self.carry_out(now, index, resized, "With room on the node again, the kubelet");
            }
        }
        self.reconcile(now);
    }

    fn on_node(&self, index: usize) -> Option<(&Live, NodeKey)> {
        Some((&self.nodes.as_ref()?.live, self.all[index].node?))
    }

    /// Absent where nodes are not simulated, or the pod's is unknown.
    pub(in crate::simulate) fn berth(&self, index: usize) -> Option<Berth> {
        self.on_node(index).map(|(live, node)| live.berth(node, self.sizes.footprint(self.all[index].size)))
    }

    fn has_room(&self, index: usize, requests: Room) -> bool {
        let own = || self.sizes.footprint(self.all[index].size);
        self.on_node(index).is_none_or(|(live, node)| live.room_of(node, own()).lacks(requests).is_none())
    }

    /// Whether the pod's neighbours could stand in the way of this size.
    pub(in crate::simulate) fn is_crowded(&self, index: usize, size: SizeId) -> bool {
        self.nodes.is_some() && !self.has_room(index, self.sizes.footprint(size).allocated)
    }

    /// Adds up the pods afresh, so that it does not rest on the fleet's own sums.
    fn fit_their_nodes(&self) -> bool {
        let mut sums = rustc_hash::FxHashMap::<NodeKey, Room>::default();
        for (node, size) in self.all.iter().filter_map(|pod| Some((pod.node?, pod.size))) {
            let sum = sums.entry(node).or_default();
            *sum = sum.plus(self.sizes.footprint(size).allocated, 1);
        }
        let fits =
            |nodes: &Nodes| sums.iter().all(|(node, sum)| nodes.live.left_by_others(*node).lacks(*sum).is_none());
        self.nodes.as_deref().is_none_or(fits)
    }
}
