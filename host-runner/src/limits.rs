use std::time::Duration;

/// What one session may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most that the module's memory may grow to, in bytes.
    pub memory: usize,
    /// The longest that the module may take over one question, or one chunk of a source. Waiting for input does
    /// not count.
    pub deadline: Duration,
}

impl Default for Limits {
    /// Room for the largest cluster that Kubernetes supports. The cap is just short of all that 32 bits can address,
    /// so that running out is reported as such and not as a trap.
    fn default() -> Self {
        Self { memory: 4080 << 20, deadline: Duration::from_secs(120) }
    }
}
