//! The first half of the parity test: records the replies under wasmtime.
#![cfg(not(target_arch = "wasm32"))]

use std::fs;
use std::path::Path;

use podfit::{Engine, Limits, MODULE_SHA256, Source};
use tests::{RECORDING, Recording, SOURCE_NAME, cases};

#[test]
fn wasmtime_answers_every_request() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut examples: Vec<_> = fs::read_dir(root.join("examples"))
        .unwrap()
        .map(|entry| format!("examples/{}", entry.unwrap().file_name().display()))
        .filter(|path| path.ends_with(".yaml"))
        .collect();
    examples.sort();
    assert!(!examples.is_empty());

    let mut session = Engine::new().unwrap().session(Limits::default());
    let mut replies = Vec::new();
    for case in cases(&examples) {
        let file = case.file.as_ref().map(|file| fs::read_to_string(root.join(file)).expect(file));
        session.load(Source::bytes(SOURCE_NAME, case.source(&file.unwrap_or_default()))).unwrap();
        for exchange in &case.requests {
            let reply = session.request_bytes(exchange.send.to_string().as_bytes()).unwrap();
            exchange.assert_answered(&case, &reply);
            replies.push(String::from_utf8(reply).unwrap());
        }
    }

    let recording = Recording { module: MODULE_SHA256.to_owned(), examples, replies };
    let path = root.join(RECORDING);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, serde_json::to_vec_pretty(&recording).unwrap()).unwrap();
}
