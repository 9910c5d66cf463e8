use std::time::Duration;
use std::{fmt, io};

use policy_api::Unanswerable;

/// Why there is no answer. A [`Session`](crate::Session) stays usable after any of these.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The module's own refusal: the question is at fault.
    #[error(transparent)]
    Unanswerable(#[from] Unanswerable),
    #[error("cannot read {name}: {cause}")]
    Read { name: String, cause: io::Error },
    /// Every question gets this until that source is loaded again or removed.
    #[error("{name} was lost when the policy module was restarted, and can be read only once; load it again")]
    Consumed { name: String },
    #[error("the policy module needs more than its {} MiB of memory", *.limit as f64 / f64::from(1 << 20))]
    MemoryCap { limit: usize },
    #[error("the policy module did not finish within {limit:?}")]
    Deadline { limit: Duration },
    #[error("the policy module crashed, which is a bug in podfit: {0}")]
    Trap(String),
    #[error("the policy module speaks ABI {0}, not {ours}", ours = policy_api::abi::VERSION)]
    Abi(u32),
    /// The module does not keep to the ABI, or its reply is not the answer to the question.
    #[error("the policy module cannot be understood: {0}")]
    Protocol(String),
    /// The system refused wasmtime something, such as address space or a thread.
    #[error("cannot start the policy module: {0}")]
    Start(String),
}

impl Error {
    pub(crate) fn start(cause: impl fmt::Display) -> Self {
        Self::Start(format!("{cause:#}"))
    }

    pub(crate) fn protocol(cause: impl fmt::Display) -> Self {
        Self::Protocol(format!("{cause:#}"))
    }
}
