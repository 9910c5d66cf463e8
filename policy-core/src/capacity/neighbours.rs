//! Which workloads count each other's pods, for anti-affinity, host ports and topology spread.

use policy_api::Unanswerable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gke::labels::{HOSTNAME, ZONES};
use super::kin::{Kin, KinId};
use crate::admission::Applied;
use crate::limits;
use crate::model::capacity::{HostPort, PodTerm, Spread, Steering};
use crate::model::{Labels, Name};

const REVISION_LABELS: [&str; 3] = ["pod-template-hash", "controller-revision-hash", "rollouts-pod-template-hash"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Host,
    Zone,
}

#[derive(Default)]
pub(crate) struct Neighbours {
    /// Those, itself perhaps among them, with which it may not share a node. Sorted.
    pub(super) host_rivals: Vec<KinId>,
    pub(super) zone_rivals: Vec<KinId>,
    /// The DaemonSets among its `host_rivals` that hold one of its ports.
    pub(super) daemons_on_ports: Vec<KinId>,
    pub(super) spreads: Vec<Skew>,
    /// The spreads over zones that count its pods.
    pub(super) counted_by: Vec<SkewId>,
    /// It has such a constraint, or another's counts its pods.
    pub(super) is_watched: bool,
}

/// A place in a kin's `spreads`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SkewId {
    pub(super) owner: KinId,
    pub(super) place: usize,
}

/// A spread constraint, with the kin that it counts.
pub(super) struct Skew {
    pub(super) id: SkewId,
    pub(super) domain: Domain,
    /// Sorted.
    pub(super) members: Vec<KinId>,
    pub(super) rule: Spread,
}

impl Domain {
    pub(crate) fn of(term: &PodTerm) -> Option<Self> {
        match term.topology_key.as_str() {
            HOSTNAME => Some(Self::Host),
            key => ZONES.contains(&key).then_some(Self::Zone),
        }
    }
}

impl Neighbours {
    pub(super) fn skews(&self, domain: Domain) -> impl Iterator<Item = &Skew> {
        self.spreads.iter().filter(move |skew| skew.domain == domain)
    }

    pub(super) fn spreads_over_hosts(&self) -> bool {
        self.skews(Domain::Host).next().is_some()
    }

    pub(super) fn minds_zones(&self) -> bool {
        !self.zone_rivals.is_empty() || self.skews(Domain::Zone).next().is_some()
    }
}

/// The kin that have each namespace, label and port, so that a term is not tried on all.
#[derive(Default)]
struct Index<'a> {
    all: Vec<KinId>,
    by_label: FxHashMap<(&'a str, &'a str), Vec<KinId>>,
    by_namespace: FxHashMap<&'a str, Vec<KinId>>,
    /// By number, protocol and address. No holder is in a list twice.
    by_port: FxHashMap<(i64, &'a str, Address<'a>), Vec<KinId>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Address<'a> {
    Whichever,
    /// Absent for all of the node's.
    Bound(Option<&'a str>),
}

pub(super) fn link(kins: &mut [Kin], applied: &Applied) -> Result<(), Unanswerable> {
    let steering = |id: KinId| -> Option<&Steering> {
        applied.fates[id].pod.as_ref().filter(|_| !applied.cluster.rows[id].is_overridden)?.spec.steering.as_deref()
    };
    let is_constrained =
        |it: &&Steering| !(it.anti_affinity.is_empty() && it.spreads.is_empty() && it.host_ports.is_empty());
    let constrained: Vec<_> =
        (0..kins.len()).filter_map(|id| Some((id, steering(id).filter(is_constrained)?))).collect();
    if constrained.is_empty() {
        return Ok(());
    }
    let labels: Vec<Labels> = kins.iter().map(|kin| kin.labels.clone()).collect();
    // Two kin that cannot move have nothing to say to each other.
    let [everyone, movable] = [false, true].map(|only_movable| {
        let mut index = Index::default();
        for id in (0..kins.len()).filter(|id| kins[*id].is_movable || !only_movable) {
            index.all.push(id);
            labels[id].iter().for_each(|label| index.by_label.entry(label).or_default().push(id));
            index.by_namespace.entry(applied.cluster.rows[id].namespace.as_str()).or_default().push(id);
            for port in steering(id).into_iter().flat_map(|it| &it.host_ports) {
                for address in [Address::Whichever, Address::Bound(port.ip.as_deref())] {
                    let holders = index.by_port.entry((port.number, port.protocol.as_str(), address)).or_default();
                    holders.extend((holders.last() != Some(&id)).then_some(id));
                }
            }
        }
        index
    });
    let mut pairs = 0;
    let mut counted = |others: Vec<KinId>| {
        pairs += others.len();
        (pairs <= limits::NEIGHBOUR_PAIRS).then_some(others).ok_or_else(too_many_pairs)
    };
    for (id, steering) in constrained {
        let index = if kins[id].is_movable { &everyone } else { &movable };
        let matching = |term| index.matching(term, id, &labels, applied);
        let by_term = steering.anti_affinity.iter().filter_map(|term| Some((Domain::of(term)?, matching(term))));
        for (domain, rivals) in by_term {
            for (one, other) in counted(rivals)?.into_iter().flat_map(|rival| [(id, rival), (rival, id)]) {
                let own = &mut kins[one].neighbours;
                own.is_watched = true;
                if domain == Domain::Host { &mut own.host_rivals } else { &mut own.zone_rivals }.push(other);
            }
        }
        // A conflict is mutual, so each holder finds this kin in its own turn.
        let holders = counted(index.holding(&steering.host_ports))?;
        let daemons = holders.iter().copied().filter(|holder| kins[*holder].is_daemon).collect();
        let own = &mut kins[id].neighbours;
        own.is_watched |= !holders.is_empty();
        own.host_rivals.extend(holders);
        own.daemons_on_ports = daemons;

        let is_movable = kins[id].is_movable;
        for rule in steering.spreads.iter().filter(|_| is_movable) {
            let Some(domain) = Domain::of(&rule.term) else { continue };
            let members = if counts_pods(&rule.term, &labels[id]) { matching(&rule.term) } else { Vec::new() };
            let members = counted(members)?;
            let skew = SkewId { owner: id, place: kins[id].neighbours.spreads.len() };
            if domain == Domain::Zone {
                members.iter().for_each(|member| kins[*member].neighbours.counted_by.push(skew));
            }
            members.iter().chain([&id]).for_each(|member| kins[*member].neighbours.is_watched = true);
            kins[id].neighbours.spreads.push(Skew { id: skew, domain, members, rule: rule.clone() });
        }
    }
    for rivals in kins.iter_mut().flat_map(|kin| [&mut kin.neighbours.host_rivals, &mut kin.neighbours.zone_rivals]) {
        rivals.sort_unstable();
        rivals.dedup();
    }
    Ok(())
}

fn too_many_pairs() -> Unanswerable {
    Unanswerable::new(format!(
        "anti-affinity, spreads and host ports tie more than {} pairs of workloads, which is the limit",
        limits::NEIGHBOUR_PAIRS
    ))
}

/// A spread's selector that tests no label counts no pod, though it matches all (`countPodsMatchSelector`).
fn counts_pods(term: &PodTerm, own: &Labels) -> bool {
    let is_added = |key: &Name| own.get(key).is_some() || REVISION_LABELS.contains(&key.as_str());
    term.selector.as_ref().is_some_and(|it| it.keys().next().is_some()) || term.match_label_keys.iter().any(is_added)
}

impl<'a> Index<'a> {
    /// `HostPortInfo.CheckConflict`. Addresses are compared as text, and only `0.0.0.0` stands for all: `::` does not.
    fn holding(&self, ports: &'a [HostPort]) -> Vec<KinId> {
        let mut keys = FxHashSet::default();
        for HostPort { number, protocol, ip } in ports {
            let addresses = match ip {
                None => [Address::Whichever; 2],
                Some(ip) => [Address::Bound(None), Address::Bound(Some(ip.as_str()))],
            };
            keys.extend(addresses.map(|address| (*number, protocol.as_str(), address)));
        }
        let mut holders: Vec<_> = keys.iter().filter_map(|key| self.by_port.get(key)).flatten().copied().collect();
        holders.sort_unstable();
        holders.dedup();
        holders
    }

    fn matching(&self, term: &PodTerm, owner: KinId, labels: &[Labels], applied: &Applied) -> Vec<KinId> {
        let Some(selector) = &term.selector else { return Vec::new() };
        let (rows, no_labels) = (&applied.cluster.rows, Labels::default());
        let keyed = term.match_label_keys.iter().filter_map(|key| Some((key.as_str(), labels[owner].get(key)?)));
        let is_local = term.namespaces.is_empty() && term.namespace_selector.is_none();
        let local = is_local.then(|| self.by_namespace.get(rows[owner].namespace.as_str()));
        let with = |key, value| self.by_label.get(&(key, value)).map_or(&[][..], Vec::as_slice);
        let others =
            keyed.map(|(key, value)| with(key, value)).chain(local.map(|it| it.map_or(&[][..], Vec::as_slice)));
        let choices = selector.candidates(with).into_iter().chain(others.map(|list| vec![list]));
        let size = |lists: &Vec<&[KinId]>| lists.iter().map(|list| list.len()).sum::<usize>();
        let candidates = choices.min_by_key(size).unwrap_or_else(|| vec![&self.all]);
        let covers = |namespace: &Name| match &term.namespace_selector {
            _ if term.namespaces.contains(namespace) => true,
            Some(selector) => {
                let own = applied.cluster.namespaces.get(namespace).map_or(&no_labels, |it| &it.labels);
                selector.matches(&own.with([("kubernetes.io/metadata.name", namespace.as_str())]))
            }
            None => term.namespaces.is_empty() && *namespace == rows[owner].namespace,
        };
        // Nothing where the owner lacks the label. A controller adds its revision's hash, which no template shows.
        let shares = |id: KinId, key: &Name| match labels[owner].get(key) {
            None => REVISION_LABELS.contains(&key.as_str()).then_some(id == owner),
            own => Some(labels[id].get(key) == own),
        };
        let is_keyed = |id: KinId| {
            term.match_label_keys.iter().all(|key| shares(id, key) != Some(false))
                && term.mismatch_label_keys.iter().all(|key| shares(id, key) != Some(true))
        };
        let matches = |id: &KinId| covers(&rows[*id].namespace) && selector.matches(&labels[*id]) && is_keyed(*id);
        let mut matched: Vec<_> = candidates.into_iter().flatten().copied().filter(matches).collect();
        matched.sort_unstable();
        matched
    }
}
