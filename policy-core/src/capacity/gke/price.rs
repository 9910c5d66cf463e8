//! How GKE picks among the options of one tier (`expander/gkeprice`): the lowest score wins.

use crate::capacity::estimate::Estimate;
use crate::capacity::{Room, Template};

const GIB: f64 = (1_u64 << 30) as f64;
const USD_PER_CORE: f64 = 0.033_174;
const USD_PER_GIB: f64 = 0.004_446;
/// A 100 GB balanced boot disk, an hour.
const BOOT_DISK: f64 = 0.0137;
/// Up to each total of cores, the size of node that the cluster would like.
const PREFERRED: [(f64, f64); 7] =
    [(3.0, 1.0), (12.0, 2.0), (60.0, 4.0), (380.0, 8.0), (2300.0, 16.0), (18_300.0, 32.0), (107_900.0, 64.0)];

/// What the score takes from the cluster.
#[derive(Clone, Copy, Default)]
pub(in crate::capacity) struct Context {
    /// Of the ladder's nodes.
    pub(in crate::capacity) capacity: Room,
    pub(in crate::capacity) requested: Room,
    /// Node groups in the cluster, or 1.75 for each pool if that is more.
    pub(in crate::capacity) groups: f64,
}

/// Cores and GiB.
#[derive(Clone, Copy)]
struct Size(f64, f64);

impl Size {
    fn of(room: Room) -> Self {
        Self(room.cpu as f64 / 1000.0, room.memory as f64 / GIB)
    }

    fn price(self) -> f64 {
        self.0 * USD_PER_CORE + self.1 * USD_PER_GIB
    }
}

/// Without its disk. A type that the catalogue does not price costs what pods of its size would.
pub(in crate::capacity) fn of_node(node: &Template) -> f64 {
    node.price.unwrap_or_else(|| Size::of(node.capacity).price())
}

pub(in crate::capacity) fn score(node: &Template, option: &Estimate, exists: bool, context: &Context) -> f64 {
    let (count, floored) = (f64::from(option.nodes), Size::of(option.floored));
    let steadier = Size(0.5, 500.0 / 1024.0).price();
    let reclaimed = if node.capacity.gpus > 0 { 0.0 } else { reclaimable(node, count, floored, context).price() };
    let spent =
        (count * (of_node(node) + BOOT_DISK) + steadier) / (Size::of(option.requested).price() + reclaimed + steadier);

    let total = (floored.0.max(floored.1 / 6.5) + Size::of(context.capacity).0).ceil();
    let preferred = PREFERRED.into_iter().find(|(most, _)| total <= *most).map_or(96.0, |(_, cores)| cores);
    let unfitness = libm::pow(1.65, libm::log2(Size::of(node.capacity).0 / preferred).abs());
    let unfitness = match node.capacity.gpus.max(node.capacity.tpus) {
        0 => (unfitness - 1.0) * (1.0 - libm::tanh((count - 1.0) / 15.0)) + 1.0,
        accelerators => 1000.0 * accelerators as f64,
    };
    let new_pool =
        if node.capacity.gpus > 0 { 1.1 } else { 1.5 } * (1.0 + 0.0004 * (1.0 + context.groups * context.groups));
    unfitness * spent * if exists { 1.0 } else { new_pool }
}

/// Half of what stays idle, as far as pods of the usual proportions could use it.
fn reclaimable(node: &Template, count: f64, pods: Size, context: &Context) -> Size {
    let (free, running) = (Size::of(node.free), Size::of(context.requested));
    let ratio = (running.1 + 2.0 * pods.1) / (running.0 + 2.0 * pods.0);
    let idle = Size((count * free.0 - pods.0).max(0.0), (count * free.1 - pods.1).max(0.0));
    let cap = if count > 1.0 { pods.0.max(pods.1 / ratio) * count / (count - 1.0) } else { f64::MAX };
    let cores = 0.5 * idle.0.min(idle.1 / ratio).min(cap);
    Size(cores, cores * ratio)
}
