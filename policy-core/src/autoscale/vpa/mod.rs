//! The Vertical Pod Autoscaler: its recommender, its admission patch and its updater.
//!
//! A [`Config`] is one VPA resolved against one pod template. The [`Recommender`] and the [`Updater`] are step functions
//! over their own state, and [`Config::admit`] has none. Time is in seconds, CPU in millicores and memory in bytes. A
//! container is its index in the template's `containers`.

mod admission;
mod amounts;
mod capping;
mod config;
mod flags;
mod recommender;
#[cfg(test)]
mod tests;
mod updater;
mod validation;

pub(crate) use admission::Boost;
pub(crate) use amounts::{Amounts, Resource, Size};
pub(crate) use config::{Config, ContainerConfig};
pub(crate) use flags::Flags;
pub(crate) use recommender::{Estimate, Instance, Recommended, Recommender};
pub(crate) use updater::{Patched, PodView, Pods, Reason, ResizeState, Updater};
pub(crate) use validation::faults;
