//! How a command ends.

use std::io;

/// The exit code.
#[derive(Clone, Copy)]
pub(crate) enum Status {
    Fine = 0,
    /// Findings at or above `--fail-on`, a resize that will not land, or a pod that is not admitted or stays Pending.
    Trouble = 1,
    /// Unusable input or arguments. clap exits with the same code.
    Unusable = 2,
}

/// Why a command has no answer; always [`Status::Unusable`].
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Host(#[from] podfit::Error),
    #[error("{0}")]
    Usage(&'static str),
    #[error("{0}")]
    NoObjects(&'static str),
    /// A file other than a manifest is at fault, such as the config.
    #[error("{0}")]
    Invalid(String),
    /// helm or kustomize is missing or has failed. `said` is shown below the message.
    #[error("{message}")]
    Tool { message: String, said: String },
    /// One sentence for each plugin that failed.
    #[error("{}", .0.join("; "))]
    Plugins(Vec<String>),
    #[error("cannot write {name}: {cause}")]
    Write { name: String, cause: io::Error },
}
