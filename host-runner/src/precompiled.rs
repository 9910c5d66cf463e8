//! The module as machine code, which the build script made and this binary holds.

#![allow(unsafe_code, reason = "wasmtime cannot validate machine code")]

use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wasmtime::{CustomCodeMemory, Engine, Module};

use crate::settings;

/// Whether the code lies among the binary's own and is run there, so that only the pages in use are ever loaded.
/// Copying it would be most of the time that a small input takes.
const RUNS_IN_PLACE: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));

#[repr(C, align(4096))]
struct PageAligned<T>(T);

#[cfg_attr(all(target_os = "linux", target_arch = "x86_64"), unsafe(link_section = ".text.podfit_module"))]
static CODE: PageAligned<[u8; include_bytes!(concat!(env!("OUT_DIR"), "/module.cwasm")).len()]> =
    PageAligned(*include_bytes!(concat!(env!("OUT_DIR"), "/module.cwasm")));

pub(crate) fn load() -> wasmtime::Result<Module> {
    // wasmtime knows a module by its address, so a second engine gets a copy.
    static IS_TAKEN: AtomicBool = AtomicBool::new(false);
    let mut config = settings::config(cfg!(windows));
    if RUNS_IN_PLACE && !IS_TAKEN.swap(true, Ordering::Relaxed) {
        let engine = Engine::new(config.with_custom_code_memory(Some(Arc::new(AlreadyExecutable))))?;
        // SAFETY: `precompile_module` made these bytes. They are static, and mapped executable and not writable.
        unsafe { Module::deserialize_raw(&engine, NonNull::from(CODE.0.as_slice())) }
    } else {
        // SAFETY: `precompile_module` made these bytes.
        unsafe { Module::deserialize(&Engine::new(&config)?, CODE.0.as_slice()) }
    }
}

struct AlreadyExecutable;

impl CustomCodeMemory for AlreadyExecutable {
    fn required_alignment(&self) -> usize {
        1
    }

    fn publish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
        Ok(())
    }

    fn unpublish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
        Ok(())
    }
}
