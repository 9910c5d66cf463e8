//! The requests by which a host stands between the policy module and a plugin.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Remark, Workload};
use crate::{CheckRequest, DiffRequest, Question};

/// Asks the policy module for the workloads that a request is about; for a diff, those of both sides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Resolve {
    Check(CheckRequest),
    Diff(DiffRequest),
    Review(crate::ReviewRequest),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Resolved {
    /// Without those whose pods' size cannot be known, or that a later object replaces.
    pub workloads: Vec<Workload>,
}

/// What a host asks of a plugin, through `podfit_request`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Call<'a> {
    /// Comes first, and is answered by [`Configured`].
    Configure { settings: Cow<'a, serde_json::Value> },
    /// Answered by [`Reviewed`].
    Review { workloads: Cow<'a, [Workload]> },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Configured {
    /// Lower-case letters, digits and hyphens.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Reviewed {
    pub remarks: Vec<Remark>,
}

/// Asks the policy module for a report that holds plugins' findings too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct WithPlugins<Q> {
    pub request: Q,
    pub reviews: Vec<Review>,
}

/// All that one plugin said about the workloads that were resolved for the same request and sources.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Review {
    pub plugin: PluginRun,
    pub remarks: Vec<Remark>,
}

/// A plugin that a report was to include.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct PluginRun {
    pub file: String,
    /// What its rules' names begin with. Empty if it could not be loaded.
    pub name: String,
    /// Empty if it could not be loaded.
    pub sha256: String,
    /// Why none of its findings is in the report; a clause, such as `it did not finish within 5s`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl PluginRun {
    /// The error as a sentence that names the plugin.
    pub fn failure(&self) -> Option<String> {
        self.error.as_ref().map(|error| format!("plugin {} failed: {error}", self.file))
    }
}

/// A request whose report can hold plugins' findings.
pub trait Pluggable: Question + Sized {
    type With: Question<Answer = Self::Answer> + Clone;

    fn resolve(&self) -> Resolve;
    fn with(self, reviews: Vec<Review>) -> Self::With;
}

impl Pluggable for CheckRequest {
    type With = WithPlugins<Self>;

    fn resolve(&self) -> Resolve {
        Resolve::Check(self.clone())
    }

    fn with(self, reviews: Vec<Review>) -> Self::With {
        WithPlugins { request: self, reviews }
    }
}

impl Pluggable for DiffRequest {
    type With = WithPlugins<Self>;

    fn resolve(&self) -> Resolve {
        Resolve::Diff(self.clone())
    }

    fn with(self, reviews: Vec<Review>) -> Self::With {
        WithPlugins { request: self, reviews }
    }
}
