//! Reading a cluster. A host asks which [lists](ListsRequest) to fetch, has each page [trimmed](TrimRequest), and
//! [ends](EndSnapshot) the text. That text is a snapshot: a source like any other.

use serde::{Deserialize, Serialize};

/// What the objects are wanted for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    /// `check` and `diff`.
    #[default]
    Check,
    /// `resize` and `numa`.
    Resize,
    /// `hpa`, `vpa` and `simulate`.
    Autoscale,
    Spillover,
    /// Any question, later.
    Snapshot,
    /// The webhook's cache.
    Webhook,
}

/// Asks what to read from a cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct ListsRequest {
    pub purpose: Purpose,
    /// The namespace to read, and that of manifests that name none.
    pub namespace: String,
    pub all_namespaces: bool,
}

/// A collection of the API server, or one object in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ClusterList {
    /// What to call it in a message.
    pub title: String,
    pub kind: String,
    /// The plural that stands in its path.
    pub resource: String,
    /// The first that the server has is the one to read.
    pub api_versions: Vec<String>,
    pub namespace: Option<String>,
    pub name: Option<String>,
    pub field_selector: Option<String>,
    /// Another server answers for it, and the cluster works while that is down.
    pub is_aggregated: bool,
}

/// Asks for what a snapshot keeps of one reply of the API server.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TrimRequest {
    pub page: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TrimmedPage {
    /// A document an object.
    pub yaml: String,
    pub objects: u32,
    /// The `continue` of the next page.
    pub next: Option<String>,
}

/// Asks for a snapshot's last document: a Scenario that says where it is from and what it lacks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct EndSnapshot {
    pub lists: ListsRequest,
    /// The server's `gitVersion`.
    pub server_version: String,
    /// In RFC 3339.
    pub now: String,
    /// By [`ClusterList::title`].
    pub unread: Vec<(String, Unread)>,
}

/// Why a list could not be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Unread {
    NotFound,
    Forbidden,
    Unavailable,
}

impl Unread {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NotFound => "not-found",
            Self::Forbidden => "forbidden",
            Self::Unavailable => "unavailable",
        }
    }
}
