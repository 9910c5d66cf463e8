//! Files and the clipboard.

use wasm_bindgen::prelude::*;
use web_sys::FileList;

use crate::source::Source;

#[wasm_bindgen(module = "/js/clipboard.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    async fn copy(text: &str) -> Result<(), JsValue>;
}

#[wasm_bindgen(raw_module = "podfit/files")]
extern "C" {
    pub(crate) fn download(name: &str, mime: &str, bytes: &[u8]);

    #[wasm_bindgen(js_name = readFiles)]
    async fn read_all(files: FileList) -> JsValue;

    /// Reports files that are dropped anywhere on the page, unless a part of it has taken them.
    #[wasm_bindgen(js_name = watchDrops)]
    pub(crate) fn watch_drops(on_drop: &Closure<dyn Fn(FileList)>);
}

pub(crate) fn download_source(file: &Source) {
    download(&file.name_on_disk(), "application/octet-stream", file.text.as_bytes());
}

/// Whether the text is now on the clipboard.
pub(crate) async fn copy_text(text: &str) -> bool {
    copy(text).await.is_ok()
}

/// Each file's name, and its text or the reason that it has none.
pub(crate) async fn read_files(files: FileList) -> Vec<(String, Result<String, String>)> {
    serde_wasm_bindgen::from_value(read_all(files).await).unwrap_or_default()
}

/// What a script threw, as a sentence.
pub(crate) fn message(thrown: &JsValue) -> String {
    thrown.dyn_ref::<web_sys::js_sys::Error>().map(|error| error.message().into()).unwrap_or_default()
}
