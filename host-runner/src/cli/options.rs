//! What holds for a run: the flags, over the config.

use clap::ValueEnum;
use podfit::api::{self, Options};

use crate::args::{Cluster, Common, FailOn};
use crate::config;
use crate::file::File;

impl<F: ValueEnum + Send + Sync> Common<F> {
    pub(crate) fn options(&self) -> Options {
        self.options_for(&[])
    }

    /// The flags over the config. Its suppressions by path hold for `files`.
    pub(crate) fn options_for(&self, files: &[File]) -> Options {
        Options {
            // As in kubectl, so that `-n "$UNSET"` selects nothing in particular.
            namespace: self.namespace.clone().filter(|namespace| !namespace.is_empty()),
            ..self.cluster.options(files)
        }
    }
}

impl Cluster {
    fn options(&self, files: &[File]) -> Options {
        let configured = config::project().options(files);
        Options {
            kube_version: self.kube_version.clone().or(configured.kube_version),
            feature_gates: configured.feature_gates.into_iter().chain(self.feature_gates.clone()).collect(),
            ..configured
        }
    }
}

#[cfg(feature = "cluster")]
impl crate::args::ServeArgs {
    pub(crate) fn options(&self) -> Options {
        Options { stuck_after: self.stuck_after.clone(), ..self.cluster.options(&[]) }
    }
}

impl FailOn {
    pub(crate) fn or_configured(flag: Option<Self>) -> api::FailOn {
        match flag {
            Some(Self::Error) => api::FailOn::Error,
            Some(Self::Warning) => api::FailOn::Warning,
            Some(Self::Info) => api::FailOn::Info,
            Some(Self::Never) => api::FailOn::Never,
            None => config::project().config.fail_on.unwrap_or_default(),
        }
    }
}
