//! The second half of the parity test: sends the same requests through the built site's worker.
#![cfg(target_arch = "wasm32")]

use gloo_net::http::Request;
use tests::{RECORDING, Recording, SOURCE_NAME, cases};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use web_ui::PolicyWorker;

wasm_bindgen_test_configure!(run_in_browser);

async fn fetch(path: &str) -> String {
    let response = Request::get(&format!("/{path}")).send().await.unwrap();
    assert!(response.ok(), "{path} is missing; run this test with `make test-parity`");
    String::from_utf8(response.binary().await.unwrap()).unwrap()
}

#[wasm_bindgen_test]
async fn chromium_replies_with_the_same_bytes_as_wasmtime() {
    let recording: Recording = serde_json::from_str(&fetch(RECORDING).await).unwrap();
    let mut worker = PolicyWorker::start("/dist").await.unwrap();
    assert_eq!(worker.module(), recording.module, "the hosts run different modules");

    let mut recorded = recording.replies.iter();
    for case in cases(&recording.examples) {
        let file = match &case.file {
            Some(file) => fetch(file).await,
            None => String::new(),
        };
        worker.load(SOURCE_NAME, &case.source(&file)).await.unwrap().unwrap();
        for exchange in &case.requests {
            let reply = worker.request(exchange.send.to_string().as_bytes()).await.unwrap();
            exchange.assert_answered(&case, &reply);
            let reply = String::from_utf8(reply).unwrap();
            assert_eq!(Some(&reply), recorded.next(), "the hosts differ on {}: {}", case.name, exchange.send);
        }
    }
    assert_eq!(recorded.len(), 0, "wasmtime was sent more requests");
}
