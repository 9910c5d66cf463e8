//! The user's work as a link and as a file, without its Secrets.

use std::rc::Rc;

use wasm_bindgen::prelude::*;

use crate::source::Source;
use crate::work::Work;

#[wasm_bindgen(raw_module = "podfit/link")]
extern "C" {
    #[wasm_bindgen(js_name = linkTo)]
    async fn link_to(json: &str) -> JsValue;
}

#[wasm_bindgen(raw_module = "podfit/secrets")]
extern "C" {
    #[wasm_bindgen(js_name = withoutSecrets)]
    fn without_secrets(text: &str) -> JsValue;
}

/// A work as it may be handed to someone else.
#[derive(PartialEq)]
pub(crate) struct Shared {
    pub(crate) json: String,
    /// Absent if it would be too long.
    pub(crate) link: Option<String>,
    /// How many were left out.
    pub(crate) secrets: usize,
}

pub(crate) async fn share(work: &Work) -> Shared {
    let mut secrets = 0;
    let files = work.files.iter().map(|file| {
        let (text, count): (String, usize) =
            serde_wasm_bindgen::from_value(without_secrets(&file.text)).unwrap_or_default();
        secrets += count;
        Source::new(&file.name, text)
    });
    let json = Work { files: Rc::new(files.collect()), ..work.clone() }.to_json();
    Shared { link: link_to(&json).await.as_string(), json, secrets }
}
