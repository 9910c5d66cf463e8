//! Any text as a patch of each type, as a pasted kubectl line, and as an edit to a manifest.

#![no_main]

use podfit_fuzz::{Podfit, questions};
use policy_api::{AmendRequest, ReadResize, ResizeRequest};
use serde_json::json;

const MANIFESTS: &str = include_str!("patches.yaml");

podfit_fuzz::text_target!(test);

fn test(input: &[u8]) {
    let (text, mut podfit) = (String::from_utf8_lossy(input), Podfit::with(MANIFESTS));
    for patch_type in ["strategic", "merge", "json"] {
        podfit.ask_json::<ResizeRequest>(json!({"change": {"patch": {"type": patch_type, "text": text}}}));
    }
    podfit.ask_json::<ReadResize>(json!({"text": text}));
    let object = json!({"kind": "Pod", "namespace": "default", "name": "web"});
    if let Some(amendment) = podfit.ask_json::<AmendRequest>(json!({"object": object, "patch": text})) {
        questions::assert_applicable(&amendment.edits, MANIFESTS);
    }
}
