//! What a plugin says.

use serde::{Deserialize, Serialize};

use super::Workload;
use crate::Severity;

/// A [`Finding`](crate::Finding) that has no line yet.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Remark {
    /// A [`Workload::id`].
    pub workload: u32,
    /// Lower-case letters, digits and hyphens. It is reported as `PLUGIN/RULE`.
    pub rule: String,
    pub severity: Severity,
    pub field: Field,
    pub message: String,
    #[serde(default)]
    pub why: String,
    #[serde(default)]
    pub fix: String,
    /// The value for `field` that mends it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set: Option<Scalar>,
}

impl Remark {
    pub fn why(&mut self, why: impl Into<String>) -> &mut Self {
        self.why = why.into();
        self
    }

    pub fn fix(&mut self, fix: impl Into<String>) -> &mut Self {
        self.fix = fix.into();
        self
    }

    /// Makes the fix mechanical: the field gets this value, and is added if need be.
    pub fn set(&mut self, value: impl Into<Scalar>) -> &mut Self {
        self.set = Some(value.into());
        self
    }
}

/// A path as the API server writes it, such as `metadata.labels[example.com/team]`. A field that the manifest lacks
/// is shown at its nearest ancestor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Field {
    Workload(String),
    /// From the pod or its template, wherever the kind keeps that.
    Pod(String),
    Container {
        name: String,
        path: String,
    },
}

impl Field {
    pub fn workload(path: impl Into<String>) -> Self {
        Self::Workload(path.into())
    }

    pub fn pod(path: impl Into<String>) -> Self {
        Self::Pod(path.into())
    }

    pub fn path(&self) -> &str {
        let (Self::Workload(path) | Self::Pod(path) | Self::Container { path, .. }) = self;
        path
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Scalar {
    Flag(bool),
    Integer(i64),
    Text(String),
}

impl From<bool> for Scalar {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<i64> for Scalar {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<&str> for Scalar {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Scalar {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

/// Collects what a plugin says about one workload.
#[derive(Debug)]
pub struct Remarks {
    workload: u32,
    all: Vec<Remark>,
}

impl Remarks {
    /// Runs a plugin's function, as its host would. For its tests.
    pub fn of<S>(review: impl Fn(&Workload, &S, &mut Self), workload: &Workload, settings: &S) -> Vec<Remark> {
        let mut remarks = Self { workload: workload.id, all: Vec::new() };
        review(workload, settings, &mut remarks);
        remarks.all
    }

    pub fn error(&mut self, rule: &str, field: Field, message: impl Into<String>) -> &mut Remark {
        self.add(Severity::Error, rule, field, message)
    }

    pub fn warning(&mut self, rule: &str, field: Field, message: impl Into<String>) -> &mut Remark {
        self.add(Severity::Warning, rule, field, message)
    }

    pub fn info(&mut self, rule: &str, field: Field, message: impl Into<String>) -> &mut Remark {
        self.add(Severity::Info, rule, field, message)
    }

    fn add(&mut self, severity: Severity, rule: &str, field: Field, message: impl Into<String>) -> &mut Remark {
        let (workload, rule, message) = (self.workload, rule.to_owned(), message.into());
        let (why, fix, set) = Default::default();
        self.all.push_mut(Remark { workload, rule, severity, field, message, why, fix, set })
    }
}
