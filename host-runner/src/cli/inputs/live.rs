//! The cluster as the first source, so that files overlay it.

use clap::ValueEnum;
use podfit::Source;
use podfit::api::Purpose;

use crate::args::Common;
use crate::status::Failure;

/// The name of the source, and so the `file` of its findings.
pub(crate) const CLUSTER: &str = "<cluster>";

#[cfg(feature = "cluster")]
impl<F: ValueEnum + Send + Sync> Common<F> {
    pub(crate) fn is_live(&self) -> bool {
        self.live.live
    }

    pub(super) fn live_source(&self, purpose: Purpose) -> Result<Option<Source<'static>>, Failure> {
        let open = || crate::cluster::Snapshot::open(&self.live.reading, self.options().namespace.as_deref(), purpose);
        Ok(self.is_live().then(open).transpose()?.map(|snapshot| Source::reader(CLUSTER, snapshot)))
    }
}

#[cfg(not(feature = "cluster"))]
impl<F: ValueEnum + Send + Sync> Common<F> {
    pub(crate) fn is_live(&self) -> bool {
        false
    }

    pub(super) fn live_source(&self, _: Purpose) -> Result<Option<Source<'static>>, Failure> {
        Ok(None)
    }
}
