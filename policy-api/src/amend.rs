//! Changes to the text of the input. The module only says what to replace; the host holds the text.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Edit, ObjectName, Options};

/// Asks for the edits that make a merge patch, such as a remedy's, to an object of the input.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct AmendRequest {
    pub options: Options,
    pub object: ObjectName,
    /// In JSON or YAML. Only its `spec` is taken.
    pub patch: String,
}

/// Asks for the input's last Scenario, as it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReadScenario {}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct WrittenScenario {
    /// Null if the input has none.
    pub spec: Value,
}

/// Asks for the edits that give the input's last Scenario this `spec`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct WriteScenario {
    pub spec: Value,
}

/// Edits that keep the comments and layout of all that they do not change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Amendment {
    /// Absent where the input has no Scenario. The one edit then writes a new document.
    pub file: Option<String>,
    pub edits: Vec<Edit>,
}
