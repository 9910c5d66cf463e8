use serde::{Deserialize, Serialize};

use crate::Basis;

/// Asks which releases, and which of their feature gates, [`Options`](crate::Options) may name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReleasesRequest {}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReleasesReport {
    /// The newest, which is the default, first.
    pub releases: Vec<ReleaseReport>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReleaseReport {
    pub version: String,
    pub basis: Basis,
    pub gates: Vec<GateReport>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GateReport {
    pub name: String,
    /// By default.
    pub on: bool,
    /// It can no longer be turned off.
    pub locked: bool,
}
