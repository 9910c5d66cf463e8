//! Where pods go when no node has room: the scheduler's filters, the node autoscaler's loop, and the caps on it.
//!
//! A [`World`] is what the input fixes: the nodes that could be added, ladder by ladder, the caps, and what each
//! workload asks of a node. A [`Fleet`] is the nodes that exist at one moment. [`spill`] runs the loop to its end.

mod caps;
mod catalogue;
pub(crate) mod catalogue_file;
mod demand;
mod estimate;
mod expander;
mod fill;
mod flags;
mod fleet;
pub(crate) mod gke;
mod host_index;
mod inert;
mod karpenter;
mod kin;
mod ladder;
pub(crate) mod live;
mod neighbours;
mod node_groups;
mod obstacle;
mod priorities;
mod refusal;
mod room;
mod scale_up;
mod spill;
mod survey;
mod sweep;
mod template;
#[cfg(test)]
mod tests;
mod topology;
mod unmodelled;
mod words;
mod world;

pub(crate) use caps::{Cap, CapSource};
pub(crate) use demand::{Ask, Demand, scaled_replicas};
pub(crate) use fleet::{Fleet, Want};
pub(crate) use kin::{Kin, Misfit, Needs, Route};
pub(crate) use ladder::{Defect, Ladder, Rung, RungId};
pub(crate) use obstacle::{Obstacle, Stop};
pub(crate) use refusal::refusal;
pub(crate) use room::Room;
pub(crate) use scale_up::ScaleUp;
pub(crate) use spill::{Spill, Tally, spill};
pub(crate) use survey::Survey;
pub(crate) use sweep::sweep;
pub(crate) use template::Template;
pub(crate) use world::World;
