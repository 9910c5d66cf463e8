//! From a plugin's Wasm to machine code.

use policy_api::plugin::host::{Fault, quoted};
use wasmtime::{Engine, Module};

use super::Cache;
use crate::{clock, settings};

/// `from_binary` validates the file as WebAssembly, so machine code in a user's file is never run.
pub(super) fn module(wasm: &[u8], sha256: &str, cache: Option<&Cache>) -> Result<Module, Fault> {
    let engine = sandbox()?;
    let cached = cache.and_then(|cache| cache.load(&engine, sha256));
    let is_new = cached.is_none();
    let module = match cached {
        Some(module) => module,
        None => Module::from_binary(&engine, wasm).map_err(|error| Fault::Invalid(quoted(error)))?,
    };
    if let Some(import) = module.imports().next() {
        return Err(Fault::Imports(quoted(format_args!("{}::{}", import.module(), import.name()))));
    }
    if module.get_export("podfit_abi").is_none() {
        return Err(Fault::Lacks("podfit_abi".to_owned()));
    }
    if let Some(cache) = cache.filter(|_| is_new) {
        cache.store(&module, sha256);
    }
    Ok(module)
}

fn sandbox() -> Result<Engine, Fault> {
    let mut config = settings::config(cfg!(windows));
    // The cap is on one 32-bit memory, and relaxed SIMD may give other results in a browser.
    config.wasm_multi_memory(false).wasm_memory64(false).wasm_relaxed_simd(false);
    let engine = Engine::new(&config).map_err(|error| Fault::Start(quoted(error)))?;
    clock::start(engine.weak()).map_err(super::fault)?;
    Ok(engine)
}
