//! The admission webhook. A host [starts](StartWebhook) it in an instance, keeps its cache [up to date](CacheUpdate),
//! and passes on each [review](ReviewRequest).

use serde::{Deserialize, Serialize};

use crate::{Deny, Options};

/// Starts with an empty cache. The sources that are loaded, such as a Scenario, count in every review.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct StartWebhook {
    pub options: Options,
    pub deny: Deny,
    /// The server's `gitVersion`, for want of a release in the options or a Scenario.
    pub server_version: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct WebhookStarted {
    pub kube_version: String,
    pub assumptions: Vec<String>,
}

/// One event of the watch on a kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CacheUpdate {
    pub kind: String,
    pub event: CacheEvent,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum CacheEvent {
    /// Every object is about to be sent again. Until then the cache answers with what it has.
    Listing,
    /// Those that were not sent are gone.
    Listed,
    /// An object, as JSON.
    Put(String),
    /// The namespace is empty for a kind that has none.
    Delete { namespace: String, name: String },
}

/// Asks for the reply to an AdmissionReview. Its object is not kept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReviewRequest {
    /// The body, as the API server sent it.
    pub review: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Reviewed {
    /// The body to send back.
    pub response: String,
    /// Such as `deployments` or `pods/resize`; `other` for what podfit does not judge.
    pub resource: String,
    pub decision: Decision,
    /// The rule of each warning, and of each reason to deny.
    pub rules: Vec<String>,
    /// Each plugin that failed, in a sentence. The response warns of them too.
    pub failures: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    /// Let in unjudged.
    Skipped,
    Allowed,
    Warned,
    Denied,
}

impl Decision {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Skipped => "skipped",
            Self::Allowed => "allowed",
            Self::Warned => "warned",
            Self::Denied => "denied",
        }
    }
}

/// Asks what the cache holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CensusRequest {
    /// In RFC 3339.
    pub now: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Census {
    /// Counts by kind.
    pub objects: Vec<(String, u32)>,
    pub stuck_resizes: Vec<StuckResizes>,
}

/// The pods of a namespace whose resize is stuck for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct StuckResizes {
    pub namespace: String,
    /// `deferred`, `infeasible` or `failing`.
    pub reason: String,
    pub pods: u32,
}
