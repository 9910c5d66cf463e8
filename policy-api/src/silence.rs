//! Changing and silencing findings.

use serde::{Deserialize, Serialize};

use crate::{Finding, ObjectName, Severity};

/// On an object or its pod template, this lists the rules whose findings on it are silenced.
pub const IGNORE_ANNOTATION: &str = "podfit/ignore";

/// The rule of the findings on suppressions that silence nothing.
pub const UNUSED_SUPPRESSION: &str = "unused-suppression";

/// What becomes of all of a rule's findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum RuleLevel {
    Off,
    Info,
    Warning,
    Error,
}

impl RuleLevel {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Info => Some(Severity::Info),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}

/// Silences the findings that match every field that is given. In all but `files`, `*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Suppression {
    pub rules: Vec<String>,
    /// Names of sources.
    pub files: Option<Vec<String>>,
    pub kind: Option<String>,
    pub namespace: Option<String>,
    pub name: Option<String>,
}

/// A finding that is left out of `findings`, and counts for nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Silenced {
    pub rule: String,
    pub severity: Severity,
    pub message: String,
    pub file: String,
    pub line: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<ObjectName>,
    pub by: SilencedBy,
    /// The places, from 0, of all the [`Suppression`]s that match it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suppressions: Vec<u32>,
}

impl Silenced {
    pub fn new(finding: Finding, by: SilencedBy) -> Self {
        let Finding { rule, severity, message, file, line, object, .. } = finding;
        Self { rule, severity, message, file, line, object, by, suppressions: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum SilencedBy {
    Annotation,
    Config,
    /// Set by a host: the module knows no baseline.
    Baseline,
}

/// Whether `name` is `pattern`, in which `*` stands for any text.
pub fn name_fits(pattern: &str, name: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::name_fits;

    #[test]
    fn a_star_stands_for_any_text() {
        for pattern in ["vpa-floor", "*", "vpa-*", "*-floor", "v*-*r", "vpa-**floor"] {
            assert!(name_fits(pattern, "vpa-floor"), "{pattern}");
        }
        for pattern in ["", "vpa", "hpa-*", "vpa-f*-floor", "*floor*vpa*"] {
            assert!(!name_fits(pattern, "vpa-floor"), "{pattern}");
        }
    }
}
