//! podfit's policy module, embedded and run by wasmtime under a memory cap and a deadline.
//!
//! Make one [`Engine`] and share it. [`Engine::check`] and [`Engine::resize`] answer one question from any thread:
//!
//! ```
//! use podfit::api::{CheckRequest, QosClass};
//! use podfit::{Engine, Source};
//!
//! let pod = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: web}]}}";
//!
//! let engine = Engine::new()?;
//! let report = engine.check([Source::bytes("pod.yaml", pod)], CheckRequest::default())?;
//! assert_eq!(report.workloads[0].qos_class, Some(QosClass::BestEffort));
//! # Ok::<(), podfit::Error>(())
//! ```
//!
//! A [`Session`] keeps its manifests parsed between questions, and takes every request in [`api`]. There is no
//! Kubernetes rule in this crate: it hands bytes to the module and brings back its answers.
//!
//! | Feature | Adds |
//! |---|---|
//! | none | This library, on wasmtime's runtime alone |
//! | `plugins` | `Plugin` and `Session::ask_with`, and the compiler that they need |
//! | `cli`, `cluster` | The `podfit` command, and its cluster client and webhook. Both are on by default |

mod clock;
mod embedded;
mod engine;
mod error;
mod huge_pages;
mod instance;
mod limits;
#[cfg(feature = "plugins")]
mod plugin;
mod precompiled;
mod report;
mod session;
mod settings;
mod source;

pub use embedded::{MODULE, MODULE_SHA256};
pub use engine::Engine;
pub use error::Error;
pub use limits::Limits;
#[cfg(feature = "plugins")]
pub use plugin::{Cache, Plugin, PluginError, PluginSpec};
pub use policy_api as api;
pub use report::Report;
pub use session::Session;
pub use source::Source;
