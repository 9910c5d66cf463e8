//! What a finding is known by from one run to the next, in a baseline and in a SARIF fingerprint.

use podfit::api::{Finding, ObjectName};
use serde::{Deserialize, Serialize};

/// It holds no line, which moves, and no message, which a later podfit may reword.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Identity {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    object: Option<ObjectName>,
    rule: String,
    /// The field, without its places in lists. Outside any object, the text of the line.
    at: String,
}

impl Identity {
    pub(crate) fn of(finding: &Finding) -> Self {
        let parts = finding.field.split_inclusive('[').map(|part| {
            Some(part.trim_start_matches(|c: char| c.is_ascii_digit()))
                .filter(|rest| rest.starts_with(']'))
                .unwrap_or(part)
        });
        let at = if finding.object.is_some() { parts.collect() } else { finding.marked_line().to_owned() };
        Self { object: finding.object.clone(), rule: finding.rule.clone(), at }
    }
}
