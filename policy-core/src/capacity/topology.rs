//! The scheduler's InterPodAffinity, NodePorts and PodTopologySpread filters, as counts of further pods.

use std::rc::Rc;

use policy_api::Provisioner;

use super::fleet::{Fleet, NodeId, Want};
use super::kin::{KinId, Route};
use super::neighbours::{Domain, Skew};
use super::template::{TemplateId, ZoneId};

/// Pods by kin.
pub(super) type Census = [(KinId, u32)];

pub(super) fn count(members: &[KinId], pods: &Census) -> u32 {
    pods.iter().filter(|(kin, _)| members.binary_search(kin).is_ok()).map(|(_, count)| count).sum()
}

/// How many more pods a domain takes, given how many of their `rivals` it has.
fn beside_rivals(kin: KinId, rivals: &[KinId], present: u32) -> u32 {
    match present {
        0 if rivals.binary_search(&kin).is_ok() => 1,
        0 => u32::MAX,
        _ => 0,
    }
}

impl Skew {
    /// The same for a domain with `present` of its members, where the emptiest other domain has `least`.
    fn allows(&self, kin: KinId, present: u32, least: Option<u32>) -> u32 {
        let most = least.map_or(u32::MAX, |least| least.saturating_add(self.rule.max_skew));
        match self.members.binary_search(&kin) {
            Ok(_) => most.saturating_sub(present),
            Err(_) if present <= most => u32::MAX,
            Err(_) => 0,
        }
    }
}

/// What one kin's spread constraints see of the cluster.
#[derive(Clone, Default)]
pub(super) struct View {
    /// For each constraint over hosts, the fewest members that a node has.
    pub(super) emptiest_hosts: Vec<Option<u32>>,
    /// For each over zones, the zones that count: those with a node that the pod could use, or that Karpenter offers.
    zones: Vec<Vec<ZoneId>>,
    /// For each of those, how many members every zone is taken to reach. Empty but in Karpenter's plans.
    levels: Vec<u32>,
}

/// The first nodes of a fleet, of which none will ever take another pod of one kin that spreads over hosts.
#[derive(Clone, Copy, Default)]
pub(super) struct Settled {
    pub(super) nodes: usize,
    /// Those of them that the constraint counts, and the fewest members that one has.
    hosts: (u32, Option<u32>),
    /// The emptiest host can never come to hold more.
    ceiling: Option<u32>,
}

fn with_host((hosts, least): (u32, Option<u32>), members: u32) -> (u32, Option<u32>) {
    (hosts + 1, Some(members.min(least.unwrap_or(u32::MAX))))
}

impl Fleet {
    /// Whether nodes like this are domains of the constraint.
    fn is_domain(&self, kin: KinId, skew: &Skew, id: TemplateId) -> bool {
        let (needs, node) = (&self.world.kins[kin].needs, &self.world.templates[id]);
        self.world.allows(kin, id)
            || !((skew.rule.honours_affinity && needs.unmet_label(node).is_some())
                || (skew.rule.honours_taints && needs.untolerated(node).is_some()))
    }

    pub(super) fn settled(&self, kin: KinId) -> Settled {
        self.settled.as_ref().and_then(|all| all.get(&kin)).copied().unwrap_or_default()
    }

    /// Without it, every loop would look at every node. It is for one constraint that counts only its own pods.
    fn settle_hosts(&mut self, want: &Want) {
        let (kin, mut settled) = (want.kin, self.settled(want.kin));
        let mut skews = self.world.kins[kin].neighbours.skews(Domain::Host);
        let (Some(skew), None, true) = (skews.next(), skews.next(), self.settled.is_some()) else { return };
        if skew.members != [kin] {
            return;
        }
        let members = |node: NodeId| count(&skew.members, &self.nodes[node].pods);
        let is_domain = |node: &NodeId| self.is_domain(kin, skew, self.nodes[*node].template);
        let rest = settled.nodes..self.nodes.len();
        let reach = rest.clone().filter(is_domain).map(|node| members(node).saturating_add(self.room_for(want, node)));
        settled.ceiling = reach.chain(settled.ceiling).min();
        let ceiling = settled.ceiling;
        for node in
            rest.take_while(|node| self.room_for(want, *node) == 0 || skew.allows(kin, members(*node), ceiling) == 0)
        {
            settled.nodes += 1;
            if is_domain(&node) {
                settled.hosts = with_host(settled.hosts, members(node));
            }
        }
        self.settled.iter_mut().for_each(|all| _ = all.insert(kin, settled));
    }

    pub(super) fn view(&self, kin: KinId) -> View {
        let own = &self.world.kins[kin];
        let counts = |skew: &Skew, id: TemplateId| self.is_domain(kin, skew, id);
        let emptiest = |skew: &Skew| {
            let settled = self.settled(kin);
            let hosts =
                self.nodes[settled.nodes..].iter().filter(|node| !node.is_closed && counts(skew, node.template));
            let (hosts, least) = hosts.map(|node| count(&skew.members, &node.pods)).fold(settled.hosts, with_host);
            if hosts < skew.rule.min_domains && skew.rule.min_domains > 1 { Some(0) } else { least }
        };
        let zones = |skew: &Skew| {
            let mut zones = Vec::new();
            let offered = match own.route {
                Route::Ladder(ladder) => Some(&self.world.ladders[ladder]),
                _ => None,
            };
            let offered = offered.filter(|ladder| ladder.provisioner == Provisioner::Karpenter);
            let offered = offered.into_iter().flat_map(|it| &it.rungs).flat_map(|rung| self.world.groups_of(rung));
            let templates = self.in_use.iter().copied().chain(offered.filter(|id| self.world.allows(kin, *id)));
            for (id, zone) in templates.filter_map(|id| Some((id, self.world.templates[id].zone?))) {
                zones.extend((!zones.contains(&zone) && counts(skew, id)).then_some(zone));
            }
            zones
        };
        View {
            emptiest_hosts: own.neighbours.skews(Domain::Host).map(emptiest).collect(),
            zones: own.neighbours.skews(Domain::Zone).map(zones).collect(),
            levels: Vec::new(),
        }
    }

    /// Karpenter plans all zones in one pass, so it sizes a claim for its zone's share of the pods.
    pub(super) fn levelled(&self, want: &Want, view: &View) -> View {
        let skews = self.world.kins[want.kin].neighbours.skews(Domain::Zone).zip(&view.zones);
        let levels = skews.map(|(skew, zones)| {
            let bound: u32 = zones.iter().map(|zone| self.bound_in(&skew.members, *zone)).sum();
            let has_too_few = zones.len() < skew.rule.min_domains as usize;
            if has_too_few { 0 } else { (bound + want.count).div_ceil(zones.len() as u32) }
        });
        View { levels: levels.collect(), ..view.clone() }
    }

    fn bound_in(&self, members: &[KinId], zone: ZoneId) -> u32 {
        members.iter().filter_map(|kin| self.by_zone.get(&(*kin, zone))).sum()
    }

    /// How many more of the kin a node with these pods takes.
    pub(super) fn host_allows(&self, kin: KinId, pods: &Census, emptiest: &[Option<u32>]) -> u32 {
        let own = &self.world.kins[kin].neighbours;
        let skews = own.skews(Domain::Host).zip(emptiest);
        let by_skew = skews.map(|(skew, least)| skew.allows(kin, count(&skew.members, pods), *least));
        by_skew.fold(beside_rivals(kin, &own.host_rivals, count(&own.host_rivals, pods)), u32::min)
    }

    /// The same for a zone, with `planned` pods there that are not yet bound.
    pub(super) fn zone_allows(&self, kin: KinId, zone: Option<ZoneId>, planned: &Census, view: &View) -> u32 {
        let own = &self.world.kins[kin].neighbours;
        // A node without the label fails a spread constraint, and escapes anti-affinity.
        let Some(zone) = zone else { return if view.zones.is_empty() { u32::MAX } else { 0 } };
        let present = |members: &[KinId]| self.bound_in(members, zone) + count(members, planned);
        let by_skew = own.skews(Domain::Zone).zip(&view.zones).enumerate().map(|(place, (skew, zones))| {
            let others = zones.iter().filter(|other| **other != zone);
            let has_too_few = others.clone().count() + 1 < skew.rule.min_domains as usize;
            let least =
                if has_too_few { Some(0) } else { others.map(|other| self.bound_in(&skew.members, *other)).min() };
            let share = view.levels.get(place).map_or(0, |level| level.saturating_sub(present(&skew.members)));
            skew.allows(kin, present(&skew.members), least).max(share)
        });
        by_skew.fold(beside_rivals(kin, &own.zone_rivals, present(&own.zone_rivals)), u32::min)
    }

    /// Fills nodes level by level and zone by zone, since each pod that is placed can make room for the next.
    pub(super) fn place_among_neighbours(&mut self, want: &mut Want, placed: &mut dyn FnMut(NodeId, u32)) {
        let (world, kin) = (Rc::clone(&self.world), want.kin);
        let has_room = |fleet: &Self, want: &Want, node: NodeId| {
            fleet.room_for(want, node) > 0 && fleet.host_allows(kin, &fleet.nodes[node].pods, &[]) > 0
        };
        self.settle_hosts(want);
        want.from = want.from.max(self.settled(kin).nodes);
        want.from = (want.from..self.nodes.len()).find(|node| has_room(self, want, *node)).unwrap_or(self.nodes.len());
        let minds_zones = world.kins[kin].neighbours.minds_zones();
        while want.count > 0 && want.from < self.nodes.len() {
            let (view, before) = (self.view(kin), want.count);
            // The last queue is for nodes whose zone is unknown or does not matter.
            let mut queues = vec![Vec::new(); world.zones.len() + 1];
            for node in (want.from..self.nodes.len()).rev().filter(|node| has_room(self, want, *node)) {
                queues[self.template(node).zone.filter(|_| minds_zones).unwrap_or(world.zones.len())].push(node);
            }
            while self.fill_zones(want, &mut queues, &view, placed) {}
            if want.count == before || view.emptiest_hosts.is_empty() {
                break;
            }
        }
    }

    /// Gives each zone what it allows for now. Tells whether any pod was placed.
    fn fill_zones(
        &mut self,
        want: &mut Want,
        queues: &mut [Vec<NodeId>],
        view: &View,
        placed: &mut dyn FnMut(NodeId, u32),
    ) -> bool {
        let (before, zones) = (want.count, self.world.zones.len());
        for (zone, queue) in queues.iter_mut().enumerate() {
            let mut allowed = self.zone_allows(want.kin, (zone < zones).then_some(zone), &[], view).min(want.count);
            while let Some(node) = queue.last().copied().filter(|_| allowed > 0) {
                let by_host = self.host_allows(want.kin, &self.nodes[node].pods, &view.emptiest_hosts);
                match self.room_for(want, node).min(by_host).min(allowed) {
                    0 => _ = queue.pop(),
                    count => {
                        self.bind(node, want.kin, want.requests, count);
                        placed(node, count);
                        (allowed, want.count) = (allowed - count, want.count - count);
                    }
                }
            }
        }
        want.count < before
    }
}
