//! What podfit's hosts and its policy module say to each other: requests, reports and the Wasm ABI.
//!
//! There is no Kubernetes rule here. Those live in `policy-core`, which hosts reach only through the module.

pub mod abi;
mod access;
mod amend;
pub mod change;
mod check;
mod config;
mod diff;
mod finding;
mod hpa;
mod live;
mod node;
mod numa;
pub mod plugin;
mod releases;
mod report;
mod request;
mod resize;
mod rules;
mod runtime;
mod silence;
mod simulate;
mod sizes;
mod sliders;
mod source;
mod spillover;
mod vpa;
mod webhook;

pub use access::*;
pub use amend::*;
pub use check::*;
pub use config::*;
pub use diff::*;
pub use finding::*;
pub use hpa::*;
pub use live::*;
pub use node::*;
pub use numa::*;
pub use releases::*;
pub use report::*;
pub use request::*;
pub use resize::*;
pub use rules::*;
pub use runtime::*;
pub use silence::*;
pub use simulate::*;
pub use sizes::*;
pub use sliders::*;
pub use source::*;
pub use spillover::*;
pub use vpa::*;
pub use webhook::*;
