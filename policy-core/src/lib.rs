//! Kubernetes' sizing rules as pure functions: no I/O, clock or randomness.
//!
//! Hosts do not link this crate. `wasm-plugin` exports its [`Session`], and they run that module.
//!
//! The folders are named after the part of Kubernetes that they model. Each imports only those before it: `manifest`,
//! `model`, `trace`, `admission`, `kubelet`, `runtime`, `resize`, `diff`, `rbac`, `autoscale`, `capacity`,
//! `simulate`, `plugins`, `rules`, `live`, `webhook`, `answer`. Any may import `limits` and `prose`.

mod admission;
mod answer;
mod autoscale;
mod capacity;
mod diff;
mod kubelet;
mod limits;
mod live;
mod manifest;
mod model;
mod plugins;
mod prose;
mod rbac;
mod resize;
mod rules;
mod runtime;
mod simulate;
mod trace;
mod webhook;

pub use answer::Session;
