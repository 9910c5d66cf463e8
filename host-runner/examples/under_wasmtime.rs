//! Prints the module's reply to `check` on one file. `bench/run` times it beside policy-core's `natively`.

use std::error::Error;
use std::io::{self, Write};

use podfit::{Engine, Limits, Source};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: under_wasmtime FILE")?;
    let mut session = Engine::new()?.session(Limits::default());
    session.load(Source::path("fleet", path))?;
    Ok(io::stdout().write_all(&session.request_bytes(br#"{"check": {}}"#)?)?)
}
