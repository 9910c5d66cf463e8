//! policy-core as a Wasm module with no imports.

#[cfg(target_arch = "wasm32")]
mod heap;

policy_api::export!(policy_core::Session);
