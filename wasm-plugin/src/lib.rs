//! policy-core as a Wasm module with no imports.

policy_api::export!(policy_core::Session);
