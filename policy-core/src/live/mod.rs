//! What to read from a cluster, and what to keep of it.

mod lists;
mod scenario;
mod trim;

pub(crate) use lists::{lists, plural};
pub(crate) use scenario::scenario;
pub(crate) use trim::trim;
