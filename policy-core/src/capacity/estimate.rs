//! How many nodes of one group the pending pods need (`BinpackingNodeEstimator`).
//!
//! Like nodes are kept as one run, so the work depends on the number of shapes and not of pods.

use super::catalogue::MIB;
use super::fleet::{Fleet, Want};
use super::kin::KinId;
use super::neighbours::Domain;
use super::template::TemplateId;
use super::topology::{View, count};
use super::{Room, Template};

/// Pending pods that are alike to the scheduler, of one workload or several.
pub(super) struct Shape {
    pub(super) want: Want,
    pub(super) view: View,
}

#[derive(Clone, Default)]
pub(super) struct Estimate {
    pub(super) nodes: u32,
    /// By the pods that they hold.
    pub(super) requested: Room,
    /// The same, with each pod at no less than 5m and 5Mi.
    pub(super) floored: Room,
    /// The shapes of those pods, by place.
    pub(super) shapes: Vec<usize>,
}

#[derive(Clone)]
struct Run {
    nodes: u32,
    free: Room,
    /// On each node, those of the kin that are watched.
    pods: Vec<(KinId, u32)>,
}

/// The estimator takes the largest first.
pub(super) fn bulk(requests: &Room, node: &Template) -> f64 {
    let share = |requested: i64, all: i64| if all > 0 { requested as f64 / all as f64 } else { 0.0 };
    share(requests.cpu, node.allocatable.cpu) + share(requests.memory, node.allocatable.memory)
}

impl Fleet {
    /// Whether a new node of the group takes a pod of the shape.
    pub(super) fn empty_node_takes(&self, group: TemplateId, Shape { want, view }: &Shape) -> bool {
        let node = &self.world.templates[group];
        let is_welcome = || {
            self.host_allows(want.kin, &node.daemons, &view.emptiest_hosts) > 0
                && self.zone_allows(want.kin, node.zone, &[], view) > 0
        };
        node.free.fits(&want.requests)
            && self.world.allows(want.kin, group)
            && (!self.world.kins[want.kin].neighbours.is_watched || is_welcome())
    }

    /// `suited` are the places of the shapes that an empty node takes.
    pub(super) fn estimate(&self, group: TemplateId, shapes: &[Shape], suited: &[usize], most_nodes: u32) -> Estimate {
        let node = &self.world.templates[group];
        let mut order: Vec<_> =
            suited.iter().map(|index| (bulk(&shapes[*index].want.requests, node), *index)).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let least = suited.iter().map(|index| shapes[*index].want.requests).reduce(|a, b| a.combined(b, i64::min));
        let (mut estimate, mut runs, mut planned) = (Estimate::default(), Vec::<Run>::new(), Vec::new());
        for (_, index) in order {
            let Shape { want, view } = &shapes[index];
            let is_watched = self.world.kins[want.kin].neighbours.is_watched;
            let (asked, emptiest) = if is_watched {
                let in_zone = self.zone_allows(want.kin, node.zone, &planned, view);
                (want.count.min(in_zone), self.emptiest_with(want, view, &runs))
            } else {
                (want.count, Vec::new())
            };
            let takes = |run: &Run| match run.free.holds(&want.requests) {
                count if count > 0 && is_watched => count.min(self.host_allows(want.kin, &run.pods, &emptiest)),
                count => count,
            };
            let (mut left, mut place) = (asked, 0);
            while left > 0 && place < runs.len() {
                let each = takes(&runs[place]);
                place += if each > 0 { fill(&mut runs, place, want, each, is_watched, &mut left) } else { 1 };
            }
            let mut fresh = Run { nodes: 0, free: node.free, pods: node.daemons.clone() };
            if let each @ 1.. = takes(&fresh)
                && let nodes @ 1.. = left.div_ceil(each).min(most_nodes - estimate.nodes)
            {
                (fresh.nodes, estimate.nodes) = (nodes, estimate.nodes + nodes);
                runs.push(fresh);
                let last = runs.len() - 1;
                fill(&mut runs, last, want, each, is_watched, &mut left);
            }
            if let packed @ 1.. = asked - left {
                let floor = Room { cpu: 5, memory: 5 * MIB, ..Room::default() };
                estimate.requested = estimate.requested.plus(want.requests, packed);
                estimate.floored = estimate.floored.plus(want.requests.combined(floor, i64::max), packed);
                estimate.shapes.push(index);
                planned.extend(is_watched.then_some((want.kin, packed)));
                // A full node still counts towards a spread over hosts.
                let is_open =
                    |run: &Run| least.is_some_and(|least| run.free.cpu >= least.cpu && run.free.memory >= least.memory);
                runs.retain(|run| is_open(run) || !planned.is_empty());
            }
        }
        estimate
    }

    /// For each spread over hosts, the fewest members that any node can come to hold, planned ones included.
    fn emptiest_with(&self, want: &Want, view: &View, runs: &[Run]) -> Vec<Option<u32>> {
        let skews = self.world.kins[want.kin].neighbours.skews(Domain::Host).zip(&view.emptiest_hosts);
        let least = skews.map(|(skew, existing)| {
            let planned =
                runs.iter().map(|run| count(&skew.members, &run.pods).saturating_add(run.free.holds(&want.requests)));
            planned.chain(*existing).min()
        });
        least.collect()
    }
}

/// Puts `each` on every node of a run until none is `left`, which may split it in three. Gives the number of parts.
fn fill(runs: &mut Vec<Run>, place: usize, want: &Want, each: u32, is_watched: bool, left: &mut u32) -> usize {
    let add = |run: &mut Run, count| {
        run.free = run.free.minus(want.requests, count);
        run.pods.extend(is_watched.then_some((want.kin, count)));
    };
    let (nodes, full) = (runs[place].nodes, runs[place].nodes.min(*left / each));
    *left -= full * each;
    if full == nodes {
        add(&mut runs[place], each);
        return 1;
    }
    let (rest, before) = (std::mem::take(left), runs[place].clone());
    let counts = [(full, each), (rest.min(1), rest), (nodes - full - rest.min(1), 0)];
    let parts = counts.into_iter().filter(|(nodes, _)| *nodes > 0).map(|(nodes, count)| {
        let mut part = Run { nodes, ..before.clone() };
        add(&mut part, count);
        part
    });
    let length = runs.len();
    runs.splice(place..=place, parts);
    runs.len() + 1 - length
}
