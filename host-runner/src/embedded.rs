//! The module as Wasm, which the build script made.

/// The policy module. The page loads these same bytes.
pub static MODULE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/module.wasm"));

/// The SHA-256 of [`MODULE`], in hexadecimal.
pub const MODULE_SHA256: &str = env!("PODFIT_MODULE_SHA256");
