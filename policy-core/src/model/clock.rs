//! Times and durations as manifests and flags write them. policy-core never reads a clock.

use std::time::Duration;

use policy_api::Unanswerable;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::manifest::Node;

/// Seconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Timestamp(i64);

impl Timestamp {
    pub(crate) fn parse(text: &str) -> Result<Self, Unanswerable> {
        let time = OffsetDateTime::parse(text.trim(), &Rfc3339);
        let time =
            time.map_err(|_| Unanswerable::new(format!("{text:?} is not a time such as 2026-01-05T09:00:00Z")))?;
        Ok(Self(time.unix_timestamp()))
    }

    pub(super) fn at(node: Node<'_>, key: &str) -> Option<Self> {
        Self::parse(node.text(key)?).ok()
    }

    pub(crate) fn seconds(self) -> i64 {
        self.0
    }

    /// Zero if `earlier` is later.
    pub(crate) fn since(self, earlier: Self) -> Duration {
        Duration::from_secs((self.0 - earlier.0).try_into().unwrap_or(0))
    }
}

pub(crate) fn parse_duration(text: &str) -> Result<Duration, Unanswerable> {
    humantime::parse_duration(text)
        .map_err(|_| Unanswerable::new(format!("{text:?} is not a duration such as 30s, 5m or 7d")))
}
