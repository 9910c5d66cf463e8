//! What users' plugins are shown, and which of their remarks are fit to report. A host runs the plugins themselves.
//!
//! A workload's id is its row, counted on through the sides of a diff.

mod resolve;
mod vet;

pub(crate) use resolve::resolve;
pub(crate) use vet::{Vetted, vet};
