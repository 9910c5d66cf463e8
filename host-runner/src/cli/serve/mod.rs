//! `podfit serve`. It moves bytes between the API server and the module, which keeps the cache and does the judging.

mod certificate;
mod judges;
mod listener;
mod metrics;
pub(crate) mod routes;
pub(crate) mod watch;

use tokio::sync::Semaphore;

pub(crate) use certificate::Certificate;
pub(crate) use judges::Judges;
pub(crate) use listener::Listener;
pub(crate) use metrics::Metrics;

/// What the routes and the watches share.
pub(crate) struct Server {
    judges: Judges,
    pub(crate) metrics: Metrics,
    in_flight: Semaphore,
    max_body: usize,
}

impl Server {
    pub(crate) fn new(judges: Judges, metrics: Metrics, max_in_flight: u16, max_body: u32) -> Self {
        Self { judges, metrics, in_flight: Semaphore::new(max_in_flight.into()), max_body: max_body as usize }
    }
}
