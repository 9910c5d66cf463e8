//! The clock that deadlines are kept by: wasmtime's epoch.

use std::thread;
use std::time::Duration;

use crate::Error;

/// How often the epoch advances, and so how late a deadline may be noticed.
pub(crate) const TICK: Duration = Duration::from_millis(50);

/// Nothing waits for this thread. It ends by itself once the engine and its sessions are gone.
pub(crate) fn start(engine: wasmtime::EngineWeak) -> Result<(), Error> {
    let tick = move || {
        loop {
            thread::sleep(TICK);
            let Some(engine) = engine.upgrade() else { return };
            engine.increment_epoch();
        }
    };
    thread::Builder::new().name("podfit-epoch".into()).spawn(tick).map(drop).map_err(Error::start)
}
