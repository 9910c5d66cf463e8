//! One file a command: builds its question, picks a renderer and gives the exit code.

pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod diff;
mod findings;
pub(crate) mod hpa;
pub(crate) mod module;
pub(crate) mod numa;
pub(crate) mod resize;
pub(crate) mod rules;
#[cfg(feature = "cluster")]
pub(crate) mod serve;
pub(crate) mod simulate;
#[cfg(feature = "cluster")]
pub(crate) mod snapshot;
pub(crate) mod spillover;
pub(crate) mod vpa;
