//! What a form needs to offer a resize: the outcome along each slider, and the sizes in a pasted patch.

use serde::{Deserialize, Serialize};

use crate::{Change, ObjectName, Options, Outcome, SizeChange, Target};

/// Asks what a resize would do at each stop of each slider, while the other values stay as in `changes`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ResizeRangesRequest {
    pub options: Options,
    pub target: Target,
    /// A value that is no quantity, as one half typed, is passed over.
    pub changes: Vec<SizeChange>,
    pub sliders: Vec<Slider>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Slider {
    /// Absent for the pod level.
    pub container: Option<String>,
    /// `cpu` or `memory`.
    pub resource: String,
    pub moves: Moves,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Moves {
    Request,
    Limit,
    /// Both, to one value.
    Both,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResizeRanges {
    /// One for each slider, in order.
    pub tracks: Vec<Track>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Track {
    pub slider: Slider,
    /// Rising. They depend on the pod's present sizes alone, so they stay put while a slider moves.
    pub stops: Vec<Stop>,
    /// The stop of the pod's present value, if it has one.
    pub present: Option<usize>,
    /// The stop nearest to the value in `changes`, if there is one.
    pub asked: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stop {
    pub value: String,
    /// Of the pod that fares worst.
    pub outcome: Outcome,
}

/// Asks which resize some pasted text stands for: a patch in JSON or YAML, or a shell line with `kubectl patch`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ReadResize {
    pub options: Options,
    /// Unless the line names a pod of the input.
    pub target: Target,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PastedResize {
    /// A row of the check's `workloads`.
    pub workload: ObjectName,
    /// Sizes where they say all that the patch does, and otherwise the patch.
    pub change: Change,
    /// Where the line, as it was pasted, would not make this resize.
    pub warnings: Vec<String>,
}
