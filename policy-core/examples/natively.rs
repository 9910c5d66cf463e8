//! Prints the reply to `check` on one file, from the rules built natively. `bench/run` times it beside host-runner's
//! `under_wasmtime`, which does the same through the module.

use std::fs::File;
use std::io::{self, Read, Write};

use policy_api::abi::Guest;
use policy_core::Session;

fn main() -> io::Result<()> {
    let path = std::env::args_os().nth(1).ok_or_else(|| io::Error::other("usage: natively FILE"))?;
    let (mut file, mut chunk) = (File::open(path)?, vec![0; 256 << 10]);
    let (mut session, mut reply) = (Session::default(), Vec::new());
    session.request(br#"{"open": {"name": "fleet"}}"#, &mut Vec::new());
    while let length @ 1.. = file.read(&mut chunk)? {
        session.chunk(&chunk[..length]);
    }
    session.request(br#"{"close": {}}"#, &mut Vec::new());
    session.request(br#"{"check": {}}"#, &mut reply);
    // A host drops the module's memory whole.
    std::mem::forget(session);
    io::stdout().write_all(&reply)
}
