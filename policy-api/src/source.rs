use serde::{Deserialize, Serialize};

/// Starts a source, whose bytes follow as chunks. It replaces, in place, an earlier one of the same name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct OpenSource {
    /// Its id, and the `file` of its findings.
    pub name: String,
    /// It was found by walking a folder, where a document without `kind` is more likely Helm values than a
    /// fragment, and is passed over.
    pub discovered: bool,
}

/// Ends the open source. Only now do its objects count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CloseSource {}

/// Forgets a source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RemoveSource {
    pub name: String,
}
