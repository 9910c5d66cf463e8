use serde::{Deserialize, Serialize};

use crate::Severity;

/// Asks for the documentation of every rule, or of one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct RulesRequest {
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RulesReport {
    #[serde(flatten)]
    pub header: crate::Header,
    pub rules: Vec<RuleDoc>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RuleDoc {
    pub name: String,
    pub severity: Severity,
    pub summary: String,
    /// Markdown: why it matters, an example, and the fix.
    pub text: String,
}
