//! The scheduler's InterPodAffinity, NodePorts and PodTopologySpread filters, as counts of further pods.

use policy_api::Provisioner;

use super::fleet::{Fleet, NodeId, Want};
use super::host_index::HostIndex;
use super::kin::{KinId, Route};
use super::neighbours::{Domain, Skew};
use super::template::{TemplateId, ZoneId};

/// Pods by kin.
pub(super) type Census = [(KinId, u32)];

pub(super) fn count(members: &[KinId], pods: &Census) -> u32 {
    pods.iter().filter(|(kin, _)| members.binary_search(kin).is_ok()).map(|(_, count)| count).sum()
}

fn add(present: &mut u32, change: i64) {
    *present = (i64::from(*present) + change).try_into().unwrap_or(0);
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

impl Fleet {
    /// Whether nodes like this, and the pods on them, count for the constraint. One that lacks the key of any of the pod's
    /// constraints counts for none (`nodeLabelsMatchSpreadConstraints`).
    pub(super) fn is_domain(&self, kin: KinId, skew: &Skew, id: TemplateId) -> bool {
        let (own, node) = (&self.world.kins[kin], &self.world.templates[id]);
        let is_left_out = || {
            (skew.rule.honours_affinity && own.needs.unmet_label(node).is_some())
                || (skew.rule.honours_taints && own.needs.untolerated(node).is_some())
        };
        (node.zone.is_some() || own.neighbours.skews(Domain::Zone).next().is_none())
            && (self.world.allows(kin, id) || !is_left_out())
    }

    /// Keeps the zones' counts as pods come to a node or go.
    pub(super) fn count_in_zone(&mut self, node: NodeId, kin: KinId, change: i64) {
        let Some(zone) = self.template(node).zone.filter(|_| self.world.kins[kin].neighbours.is_watched) else {
            return;
        };
        add(self.by_zone.entry((kin, zone)).or_default(), change);
        self.count_for_skews(node, kin, change);
    }

    fn count_for_skews(&mut self, node: NodeId, kin: KinId, change: i64) {
        let template = self.nodes[node].template;
        let Some(zone) = self.world.templates[template].zone else { return };
        for id in &self.world.kins[kin].neighbours.counted_by {
            if self.is_domain(id.owner, &self.world.kins[id.owner].neighbours.spreads[id.place], template) {
                add(self.by_skew.entry((*id, zone)).or_default(), change);
            }
        }
    }

    /// A pod that is being deleted keeps its room and repels its rivals, but no spread counts it.
    pub(super) fn begin_terminating(&mut self, node: NodeId, kin: KinId) {
        self.nodes[node].terminating.push((kin, 1));
        self.count_for_skews(node, kin, -1);
    }

    /// For those of a kin that are about to be unbound.
    pub(super) fn end_terminating(&mut self, node: NodeId, kin: KinId) {
        let ended = count(&[kin], &self.nodes[node].terminating);
        self.nodes[node].terminating.retain(|(own, _)| *own != kin);
        self.count_for_skews(node, kin, ended.into());
    }

    pub(super) fn members_on(&self, node: NodeId, skew: &Skew) -> u32 {
        count(&skew.members, &self.nodes[node].pods) - count(&skew.members, &self.nodes[node].terminating)
    }

    fn members_in(&self, zone: ZoneId, skew: &Skew) -> u32 {
        self.by_skew.get(&(skew.id, zone)).copied().unwrap_or(0)
    }

    pub(super) fn view(&self, kin: KinId) -> View {
        let own = &self.world.kins[kin];
        let counts = |skew: &Skew, id: TemplateId| self.is_domain(kin, skew, id);
        let emptiest = |skew: &Skew| {
            let rest = (self.indexed_nodes(kin)..self.nodes.len())
                .filter(|node| !self.nodes[*node].is_closed && counts(skew, self.nodes[*node].template));
            let indexed = self.host_index(kin).map_or((0, None), HostIndex::hosts_and_least);
            let (hosts, least) = rest
                .map(|node| self.members_on(node, skew))
                .fold(indexed, |(hosts, least), members| (hosts + 1, Some(members.min(least.unwrap_or(u32::MAX)))));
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
            let bound: u32 = zones.iter().map(|zone| self.members_in(*zone, skew)).sum();
            let has_too_few = zones.len() < skew.rule.min_domains as usize;
            if has_too_few { 0 } else { (bound + want.count).div_ceil(zones.len() as u32) }
        });
        View { levels: levels.collect(), ..view.clone() }
    }

    /// How many more of the kin a new node with these pods takes.
    pub(super) fn host_allows(&self, kin: KinId, pods: &Census, emptiest: &[Option<u32>]) -> u32 {
        self.allows_beside(kin, pods, emptiest, |skew| count(&skew.members, pods))
    }

    /// The same for a node that exists.
    pub(super) fn node_allows(&self, kin: KinId, node: NodeId, emptiest: &[Option<u32>]) -> u32 {
        self.allows_beside(kin, &self.nodes[node].pods, emptiest, |skew| self.members_on(node, skew))
    }

    fn allows_beside(
        &self,
        kin: KinId,
        pods: &Census,
        emptiest: &[Option<u32>],
        members: impl Fn(&Skew) -> u32,
    ) -> u32 {
        let own = &self.world.kins[kin].neighbours;
        let by_skew =
            own.skews(Domain::Host).zip(emptiest).map(|(skew, least)| skew.allows(kin, members(skew), *least));
        by_skew.fold(beside_rivals(kin, &own.host_rivals, count(&own.host_rivals, pods)), u32::min)
    }

    /// The same for a zone, with `planned` pods there that are not yet bound.
    pub(super) fn zone_allows(&self, kin: KinId, zone: Option<ZoneId>, planned: &Census, view: &View) -> u32 {
        let own = &self.world.kins[kin].neighbours;
        // A node without the label fails a spread constraint, and escapes anti-affinity.
        let Some(zone) = zone else { return if view.zones.is_empty() { u32::MAX } else { 0 } };
        let by_skew = own.skews(Domain::Zone).zip(&view.zones).enumerate().map(|(place, (skew, zones))| {
            let present = self.members_in(zone, skew) + count(&skew.members, planned);
            let others = zones.iter().filter(|other| **other != zone);
            let has_too_few = others.clone().count() + 1 < skew.rule.min_domains as usize;
            let least = if has_too_few { Some(0) } else { others.map(|other| self.members_in(*other, skew)).min() };
            let share = view.levels.get(place).map_or(0, |level| level.saturating_sub(present));
            skew.allows(kin, present, least).max(share)
        });
        let rivals: u32 = own.zone_rivals.iter().filter_map(|rival| self.by_zone.get(&(*rival, zone))).sum();
        by_skew.fold(beside_rivals(kin, &own.zone_rivals, rivals + count(&own.zone_rivals, planned)), u32::min)
    }
}
