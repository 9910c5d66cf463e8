//! The choice among node groups that could all take pending pods.

use super::Template;
use super::estimate::Estimate;
use super::gke::price::{self, Context};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Expander {
    LeastWaste,
    MostPods,
    LeastNodes,
    /// Upstream's `price` is an older form of GKE's, which stands in for it.
    GkePrice,
    /// It finds all options equal: the priorities are the ladder's tiers.
    Priority,
    /// The same, so that the first stands for a random one.
    Random,
}

impl Expander {
    pub(super) const CHOICES: &str = "least-waste, most-pods, least-nodes, price, priority or random";

    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "least-waste" => Self::LeastWaste,
            "most-pods" => Self::MostPods,
            "least-nodes" => Self::LeastNodes,
            "price" => Self::GkePrice,
            "priority" => Self::Priority,
            "random" => Self::Random,
            _ => return None,
        })
    }

    /// The lowest wins.
    pub(super) fn score(self, node: &Template, option: &Estimate, exists: bool, context: &Context) -> f64 {
        let idle = |capacity: i64, requested: i64| 1.0 - requested as f64 / (capacity as f64 * f64::from(option.nodes));
        match self {
            Self::LeastWaste => {
                idle(node.capacity.cpu, option.requested.cpu) + idle(node.capacity.memory, option.requested.memory)
            }
            Self::MostPods => -(option.requested.pods as f64),
            Self::LeastNodes => option.nodes.into(),
            Self::GkePrice => price::score(node, option, exists, context),
            Self::Priority | Self::Random => 0.0,
        }
    }
}
