//! wasmtime's settings. The build script includes this file, because precompiled code loads only under the settings
//! that it was compiled with.

pub(crate) fn config(windows: bool) -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true);
    // The module has no symbols, so a backtrace would be a list of numbers.
    config.wasm_backtrace_max_frames(None).generate_address_map(false).debug_symbols(false);
    // Only native debuggers use it, and it slows start-up. wasmtime requires it on Windows.
    config.native_unwind_info(windows);
    // Copying the module's little data is quicker than making an image of it to map.
    config.memory_init_cow(false);
    config
}
