use serde::{Deserialize, Serialize};

use crate::ObjectName;

/// A subject that may patch `pods/resize`, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResizeAccess {
    /// A User, Group or ServiceAccount. Only the last has a namespace.
    pub subject: ObjectName,
    /// Whose pods it may resize. Absent for those of the whole cluster.
    pub namespace: Option<String>,
    pub binding: ObjectName,
    pub role: ObjectName,
    pub rule: GrantingRule,
}

/// A rule of a role.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GrantingRule {
    /// The role that it stands in: the one that is bound, or a part that this aggregates.
    pub role: String,
    /// Absent for a default role that is not in the input.
    pub file: Option<String>,
    /// Its place in the role's `rules`, from 0.
    pub index: u32,
    pub api_groups: Vec<String>,
    pub resources: Vec<String>,
    pub verbs: Vec<String>,
    /// The only pods that it covers, unless this is empty.
    pub resource_names: Vec<String>,
}
