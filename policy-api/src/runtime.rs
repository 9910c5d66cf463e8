use std::fmt;

use serde::{Deserialize, Serialize};

/// Whether a container's process can use a resize, as far as its manifest shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct RuntimeReport {
    pub container: String,
    pub runtime: Runtime,
    /// What the answer rests on, such as `-Xmx512m in JAVA_TOOL_OPTIONS`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    pub before: Ceilings,
    pub after: Ceilings,
    /// Absent if the resize itself restarts the container.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after_restart: Option<Ceilings>,
    /// What the process makes of the change in memory, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu: Option<String>,
    /// The `resourceFieldRef` variables that keep their old value until the container restarts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stale_variables: Vec<String>,
    /// Why an OOM kill is to be feared. Its absence is no promise where the heap is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub risk: Option<String>,
}

impl RuntimeReport {
    /// The name of each ceiling with its values before, after and after a restart. None where they would add nothing:
    /// when the heap is not known, or nothing moves and nothing is at risk.
    pub fn ceilings(&self) -> Vec<(&'static str, &Ceiling, &Ceiling, Option<&Ceiling>)> {
        let later = self.after_restart.as_ref();
        let moves = self.before != self.after || later.is_some_and(|later| *later != self.after);
        let has_heap = [&self.before, &self.after].into_iter().chain(later).any(|it| it.heap != Ceiling::Unknown);
        if !has_heap || !(moves || self.risk.is_some()) {
            return Vec::new();
        }
        vec![
            ("cgroup limit", &self.before.limit, &self.after.limit, later.map(|later| &later.limit)),
            ("heap", &self.before.heap, &self.after.heap, later.map(|later| &later.heap)),
            ("off-heap", &self.before.off_heap, &self.after.off_heap, later.map(|later| &later.off_heap)),
        ]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Runtime {
    Jvm,
    NodeJs,
    Go,
    DotNet,
    Python,
    #[default]
    Unknown,
}

impl Runtime {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Jvm => "JVM",
            Self::NodeJs => "Node.js",
            Self::Go => "Go",
            Self::DotNet => ".NET",
            Self::Python => "Python",
            Self::Unknown => "unknown runtime",
        }
    }
}

/// What bounds a process's memory at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Ceilings {
    /// The cgroup's: the container's limit, or else the pod's.
    pub limit: Ceiling,
    pub heap: Ceiling,
    /// What the limit leaves beside a full heap.
    pub off_heap: Ceiling,
    /// `limit` and `heap` as numbers, where they are sizes.
    pub limit_bytes: Option<i64>,
    pub heap_bytes: Option<i64>,
}

/// In JSON, `"none"`, `"unknown"` or a quantity.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Ceiling {
    None,
    #[default]
    Unknown,
    #[serde(untagged)]
    Size(String),
}

impl fmt::Display for Ceiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "none",
            Self::Unknown => "unknown",
            Self::Size(size) => size,
        })
    }
}
