use serde::{Deserialize, Serialize};

/// The `schemaVersion` of every report. Within a version, fields are only added.
pub const SCHEMA_VERSION: u32 = 1;

/// What every report opens with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub schema_version: u32,
    /// The SHA-256 of the module that answered. The host fills it in: a module cannot know its own.
    pub module: String,
    pub kube_version: String,
    pub basis: Basis,
    /// What the input does not say, and what was taken in its place.
    pub assumptions: Vec<String>,
}

/// What an answer rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// Checked against answers recorded from that release.
    Recorded,
    /// Read from Kubernetes' source.
    #[default]
    Source,
    Estimate,
}

impl Basis {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Recorded => "recorded from that release",
            Self::Source => "read from source",
            Self::Estimate => "an estimate",
        }
    }
}

/// Names an object.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ObjectName {
    pub kind: String,
    pub namespace: String,
    pub name: String,
}
