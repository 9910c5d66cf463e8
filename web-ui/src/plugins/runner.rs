//! One plugin in a worker of its own, through `js/plugins.ts`.

use std::time::Duration;

use policy_api::plugin::host::{self, Fault, Replies};
use policy_api::plugin::{PluginRun, Remark, Review, Workload};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use web_sys::js_sys::Uint8Array;

use super::Plugin;

#[wasm_bindgen(raw_module = "podfit/plugins")]
extern "C" {
    type PluginWorker;

    #[wasm_bindgen(constructor)]
    fn new(deadline_ms: f64) -> PluginWorker;

    #[wasm_bindgen(method, catch)]
    async fn compile(this: &PluginWorker, wasm: &[u8], memory_bytes: usize) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch)]
    async fn start(this: &PluginWorker) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch)]
    async fn request(this: &PluginWorker, json: &[u8]) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method)]
    fn end(this: &PluginWorker);
}

/// Ends when it is dropped.
struct Worker(PluginWorker);

impl Drop for Worker {
    fn drop(&mut self) {
        self.0.end();
    }
}

impl Worker {
    async fn call(&self, request: &[u8]) -> Result<Vec<u8>, Fault> {
        self.0.request(request).await.map(|reply| Uint8Array::new(&reply).to_vec()).map_err(fault)
    }
}

#[derive(Default)]
pub(super) struct Runner {
    worker: Option<Worker>,
    run: PluginRun,
    /// A plugin that overran is not run again, or every edit would wait for it.
    overran: Option<Fault>,
}

impl Runner {
    pub(super) async fn review(&mut self, plugin: &Plugin, workloads: &[Workload]) -> Review {
        let outcome = match self.overran.clone() {
            Some(fault) => Err(fault),
            None => self.attempt(plugin, workloads).await,
        };
        self.overran = outcome.as_ref().err().filter(|fault| matches!(fault, Fault::Deadline(_))).cloned();
        Review::new(PluginRun { file: plugin.file.clone(), ..self.run.clone() }, outcome)
    }

    /// A fault ends the worker.
    async fn attempt(&mut self, plugin: &Plugin, workloads: &[Workload]) -> Result<Vec<Remark>, Fault> {
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => self.compile(&plugin.wasm).await?,
        };
        worker.0.start().await.map_err(fault)?;
        self.run.name = host::configured(&worker.call(&host::configure_call(&plugin.settings)).await?)?;
        let mut replies = Replies::about(workloads);
        for request in host::review_calls(workloads) {
            replies.take(&worker.call(&request).await?)?;
        }
        self.worker = Some(worker);
        Ok(replies.into_remarks())
    }

    async fn compile(&mut self, wasm: &[u8]) -> Result<Worker, Fault> {
        host::screen(wasm)?;
        let worker = Worker(PluginWorker::new(host::DEADLINE.as_secs_f64() * 1000.0));
        self.run.sha256 = worker.0.compile(wasm, host::MEMORY).await.map_err(fault)?.as_string().unwrap_or_default();
        Ok(worker)
    }
}

/// From a `Fault` of `js/worker/fault.ts`.
fn fault(thrown: JsValue) -> Fault {
    #[derive(Default, Deserialize)]
    struct Thrown {
        kind: String,
        text: String,
    }

    let Thrown { kind, text } = serde_wasm_bindgen::from_value(thrown).unwrap_or_default();
    let text = host::quoted(text);
    match kind.as_str() {
        "invalid" => Fault::Invalid(text),
        "imports" => Fault::Imports(text),
        "lacks" => Fault::Lacks(text),
        "abi" => Fault::Abi(text.parse().unwrap_or_default()),
        "memory" => Fault::MemoryCap(host::MEMORY),
        "crash" => Fault::Crash(text),
        "rubbish" => Fault::Rubbish(text),
        "deadline" => Fault::Deadline(Duration::from_millis(text.parse().unwrap_or_default())),
        _ => Fault::Start(text),
    }
}
