//! What the cache holds, for metrics.

use std::collections::BTreeMap;

use policy_api::{Census, StuckResizes, Unanswerable};

use super::Webhook;
use crate::admission::Applied;
use crate::model::Timestamp;
use crate::rules::review;

pub(super) fn take(webhook: &Webhook, now: &str) -> Result<Census, Unanswerable> {
    let mut cluster = webhook.cluster(webhook.cache.pods.resizing().cloned())?;
    cluster.now = Some(Timestamp::parse(now)?);
    let mut stuck = BTreeMap::<_, u32>::new();
    for finding in review::stuck_resizes(&Applied::before_quota(cluster)) {
        let reason = finding.rule.trim_start_matches("resize-").to_owned();
        *stuck.entry((finding.object.unwrap_or_default().namespace, reason)).or_default() += 1;
    }
    let stuck = stuck.into_iter().map(|((namespace, reason), pods)| StuckResizes { namespace, reason, pods });
    Ok(Census {
        objects: webhook.cache.counts().into_iter().map(|(kind, count)| (kind.to_string(), count)).collect(),
        stuck_resizes: stuck.collect(),
    })
}
