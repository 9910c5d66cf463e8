//! Users' own policies: modules that are not trusted, each run apart from the policy module and from the others.

mod cache;
mod compile;
mod spec;

use std::sync::Arc;

use policy_api::plugin::host::{self, Fault, Replies};
use policy_api::plugin::{Pluggable, PluginRun, Remark, Review, Workload};
use sha2::{Digest, Sha256};

pub use cache::Cache;
pub use spec::PluginSpec;

use crate::instance::Instance;
use crate::{Error, Limits, Report, Session};

/// A plugin, compiled and with its settings. Load it once and share it between threads; a clone is cheap.
///
/// Each report takes a fresh instance of it, so nothing is carried from one to the next.
#[derive(Clone)]
pub struct Plugin(Arc<Loaded>);

struct Loaded {
    run: PluginRun,
    module: wasmtime::Module,
    configure: Vec<u8>,
    limits: Limits,
}

/// Why a plugin could not be loaded.
#[derive(Debug, thiserror::Error)]
#[error("plugin {file} failed: {fault}")]
pub struct PluginError {
    pub file: String,
    pub fault: Fault,
}

impl From<PluginError> for PluginRun {
    fn from(PluginError { file, fault }: PluginError) -> Self {
        Self { file, error: Some(fault.to_string()), ..Self::default() }
    }
}

impl Plugin {
    /// Checks the pin, compiles the plugin, and tries its settings on it.
    pub fn load(spec: PluginSpec) -> Result<Self, PluginError> {
        Loaded::new(&spec).map(|loaded| Self(Arc::new(loaded))).map_err(|fault| PluginError { file: spec.file, fault })
    }

    /// What its rules' names begin with.
    pub fn name(&self) -> &str {
        &self.0.run.name
    }

    /// In hexadecimal.
    pub fn sha256(&self) -> &str {
        &self.0.run.sha256
    }

    /// Runs it on workloads that the policy module has resolved. [`Session::ask_with`] does that for a report.
    pub fn review(&self, workloads: &[policy_api::plugin::Workload]) -> Review {
        Review::new(self.0.run.clone(), self.0.review(workloads))
    }
}

impl Loaded {
    fn new(spec: &PluginSpec) -> Result<Self, Fault> {
        let wasm = spec.read()?;
        host::screen(&wasm)?;
        let sha256 = format!("{:x}", Sha256::digest(&wasm));
        if let Some(pinned) = spec.sha256.as_ref().filter(|pinned| !pinned.eq_ignore_ascii_case(&sha256)) {
            return Err(Fault::Unpinned { actual: sha256, pinned: host::quoted(pinned) });
        }
        let mut loaded = Self {
            module: compile::module(&wasm, &sha256, spec.cache.as_ref())?,
            run: PluginRun { file: spec.file.clone(), sha256, ..PluginRun::default() },
            configure: host::configure_call(&spec.settings),
            limits: spec.limits,
        };
        loaded.run.name = loaded.start()?.1;
        Ok(loaded)
    }

    /// A configured instance, and the name that it gives.
    fn start(&self) -> Result<(Instance, String), Fault> {
        let mut instance = Instance::new(&self.module, self.limits).map_err(|error| match error {
            Error::Protocol(flaw) => Fault::Invalid(host::quoted(flaw)),
            error => fault(error),
        })?;
        let name = call(&mut instance, &self.configure, host::configured)?;
        Ok((instance, name))
    }

    fn review(&self, workloads: &[Workload]) -> Result<Vec<Remark>, Fault> {
        let (mut instance, _) = self.start()?;
        let mut replies = Replies::about(workloads);
        for request in host::review_calls(workloads) {
            call(&mut instance, &request, |reply| replies.take(reply))?;
        }
        Ok(replies.into_remarks())
    }
}

fn call<T>(instance: &mut Instance, request: &[u8], read: impl FnOnce(&[u8]) -> Result<T, Fault>) -> Result<T, Fault> {
    match instance.request(request).map(read) {
        Ok(outcome) => outcome,
        Err(Error::Trap(trap)) => Err(Fault::Crash(host::quoted(instance.last_panic().unwrap_or(trap)))),
        Err(error) => Err(fault(error)),
    }
}

fn fault(error: Error) -> Fault {
    match error {
        Error::MemoryCap { limit } => Fault::MemoryCap(limit),
        Error::Deadline { limit } => Fault::Deadline(limit),
        Error::Abi(version) => Fault::Abi(version),
        Error::Trap(trap) => Fault::Crash(trap),
        Error::Protocol(flaw) => Fault::Rubbish(flaw),
        Error::Start(cause) => Fault::Start(cause),
        other => Fault::Start(other.to_string()),
    }
}

impl Session {
    /// Gives what [`ask`](Self::ask) would, with the plugins' findings among the built-in ones.
    ///
    /// A plugin that fails does not fail this call. Its findings are left out, and its entry in the report's
    /// `plugins` has an `error`; look there before you take the report as clean.
    pub fn ask_with<Q: Pluggable<Answer: Report>>(
        &mut self,
        question: Q,
        plugins: &[Plugin],
    ) -> Result<Q::Answer, Error> {
        if plugins.is_empty() {
            return self.ask(question);
        }
        let workloads = self.with_every_source()?.ask(question.resolve())?.workloads;
        let reviews = plugins.iter().map(|plugin| plugin.review(&workloads)).collect();
        drop(workloads);
        self.ask(question.with(reviews))
    }
}
