use serde::{Deserialize, Serialize};

/// Something that will happen, why, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// A stable name; `podfit rules NAME` explains it.
    pub rule: String,
    pub severity: Severity,
    pub message: String,
    pub why: String,
    pub fix: String,
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    pub span: Span,
    /// The object that it stands in; absent for a fault of the text itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<crate::ObjectName>,
    /// The path in `object`, such as `spec.containers[0].resources`; empty for the whole of it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub field: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Excerpt>,
    /// The fix as replacements in `file`, where it is mechanical.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
}

impl Finding {
    /// The line that it starts on, without indentation. Empty without an excerpt.
    pub fn marked_line(&self) -> &str {
        let excerpt = self.excerpt.as_ref();
        let line =
            excerpt.and_then(|excerpt| excerpt.text.lines().nth(self.line.checked_sub(excerpt.first_line)? as usize));
        line.unwrap_or_default().trim()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Info,
    Warning,
    /// Kubernetes will refuse it, or it cannot work.
    Error,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// Byte offsets into a source as decoded to UTF-8, without its byte order mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Span {
    pub start: u64,
    pub end: u64,
}

/// The lines around a finding, so that a host can show them without keeping the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Excerpt {
    pub first_line: u32,
    pub text: String,
    /// The part of `text` at fault.
    pub marked: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Edit {
    pub span: Span,
    pub replacement: String,
}
