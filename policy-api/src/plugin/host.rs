//! What every host of a plugin does alike: the limits, the calls, and reading replies that cannot be trusted.

use std::borrow::Cow;
use std::fmt::Display;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::{Call, Configured, PluginRun, Remark, Review, Reviewed, Workload};
use crate::{Reply, abi};

/// The largest plugin file, in bytes.
pub const LARGEST_FILE: usize = 16 << 20;
/// The most that a plugin's memory may grow to, in bytes.
pub const MEMORY: usize = 128 << 20;
/// The longest that a plugin may take over one call.
pub const DEADLINE: Duration = Duration::from_secs(5);

/// Keeps a plugin's memory and time a call level, however large the cluster.
const WORKLOADS_A_CALL: usize = 128;

/// What a plugin did wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    #[error("it cannot be read: {0}")]
    Unreadable(String),
    #[error("it is larger than {} MiB", LARGEST_FILE >> 20)]
    TooLarge,
    #[error("its SHA-256 is {actual}, and it is pinned to {pinned}")]
    Unpinned { actual: String, pinned: String },
    #[error("it is not a WebAssembly module; a plugin is a .wasm file built for wasm32-unknown-unknown")]
    NotWasm,
    #[error("it is not valid: {0}")]
    Invalid(String),
    #[error(
        "it imports {0}, and a plugin may import nothing; build it for wasm32-unknown-unknown, without wasm-bindgen"
    )]
    Imports(String),
    #[error("it lacks the export {0}, which policy_api::export_plugin! gives a plugin")]
    Lacks(String),
    #[error("it speaks ABI {0}, and this podfit speaks ABI {ours}", ours = abi::VERSION)]
    Abi(u32),
    #[error("it refuses its settings: {0}")]
    Settings(String),
    #[error("it refuses the workloads: {0}")]
    Refusal(String),
    #[error("it crashed: {0}")]
    Crash(String),
    #[error("it did not finish within {0:?}")]
    Deadline(Duration),
    #[error("it needs more than its {} MiB of memory", *.0 as f64 / f64::from(1 << 20))]
    MemoryCap(usize),
    #[error("its reply cannot be understood: {0}")]
    Rubbish(String),
    #[error("its findings take more than {} MiB", .0 >> 20)]
    Verbose(usize),
    /// The host could not run it, through no fault of the plugin's.
    #[error("it cannot be started: {0}")]
    Start(String),
}

/// A plugin's own words, on one line and no longer than a message should be.
pub fn quoted(text: impl Display) -> String {
    const LONGEST: usize = 400;
    let text = format!("{text:#}");
    let kept = &text[..text.floor_char_boundary(LONGEST)];
    kept.split_whitespace().collect::<Vec<_>>().join(" ") + if kept.len() < text.len() { "…" } else { "" }
}

/// Refuses a file that is not worth compiling.
pub fn screen(file: &[u8]) -> Result<(), Fault> {
    match file {
        _ if file.len() > LARGEST_FILE => Err(Fault::TooLarge),
        [0, b'a', b's', b'm', ..] => Ok(()),
        _ => Err(Fault::NotWasm),
    }
}

pub fn configure_call(settings: &serde_json::Value) -> Vec<u8> {
    encoded(&Call::Configure { settings: Cow::Borrowed(settings) })
}

/// The plugin's name, from its reply to [`configure_call`].
pub fn configured(reply: &[u8]) -> Result<String, Fault> {
    decoded(reply, Fault::Settings).map(|Configured { name }| name)
}

pub fn review_calls(workloads: &[Workload]) -> impl Iterator<Item = Vec<u8>> {
    workloads.chunks(WORKLOADS_A_CALL).map(|batch| encoded(&Call::Review { workloads: Cow::Borrowed(batch) }))
}

/// Gathers the replies to [`review_calls`], up to a size that the policy module can take on.
pub struct Replies {
    allowed: usize,
    taken: usize,
    remarks: Vec<Remark>,
}

impl Replies {
    pub fn about(workloads: &[Workload]) -> Self {
        let allowed = workloads.len().saturating_mul(4 << 10).clamp(4 << 20, 128 << 20);
        Self { allowed, taken: 0, remarks: Vec::new() }
    }

    pub fn take(&mut self, reply: &[u8]) -> Result<(), Fault> {
        self.taken = self.taken.saturating_add(reply.len());
        if self.taken > self.allowed {
            return Err(Fault::Verbose(self.allowed));
        }
        decoded(reply, Fault::Refusal).map(|Reviewed { remarks }| self.remarks.extend(remarks))
    }

    pub fn into_remarks(self) -> Vec<Remark> {
        self.remarks
    }
}

impl Review {
    pub fn new(plugin: PluginRun, outcome: Result<Vec<Remark>, Fault>) -> Self {
        let error = outcome.as_ref().err().map(Fault::to_string);
        Self { plugin: PluginRun { error, ..plugin }, remarks: outcome.unwrap_or_default() }
    }
}

fn encoded(call: &Call<'_>) -> Vec<u8> {
    serde_json::to_vec(call).expect("calls have only string keys")
}

fn decoded<T: DeserializeOwned>(reply: &[u8], refusal: fn(String) -> Fault) -> Result<T, Fault> {
    let reply: Reply<T> = serde_json::from_slice(reply).map_err(|error| Fault::Rubbish(quoted(error)))?;
    reply.into_result().map_err(|error| refusal(quoted(error)))
}
