//! A finding as a rule writes it, before its line is known.

use std::borrow::Cow;
use std::ops::Range;

use policy_api::Severity;

use crate::manifest::{Fix, Place};

pub(super) struct Draft {
    pub(super) rule: Cow<'static, str>,
    pub(super) severity: Severity,
    pub(super) place: Place,
    pub(super) message: String,
    pub(super) why: String,
    pub(super) fix: String,
    pub(super) edits: Vec<Fix>,
}

impl Draft {
    /// For a plugin's rule.
    pub(super) fn rule(&mut self, name: &str) -> &mut Self {
        self.rule = name.to_owned().into();
        self
    }

    pub(super) fn why(&mut self, why: impl Into<String>) -> &mut Self {
        self.why = why.into();
        self
    }

    pub(super) fn fix(&mut self, fix: impl Into<String>) -> &mut Self {
        self.fix = fix.into();
        self
    }

    /// For a case that is graver, or lighter, than the rule's usual one.
    pub(super) fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    pub(super) fn set(&mut self, path: impl Into<String>, value: impl Into<serde_json::Value>) -> &mut Self {
        self.edits.push(Fix::Set(path.into(), value.into()));
        self
    }

    /// Gives the field at `path` another key.
    pub(super) fn rename(&mut self, path: impl Into<String>, key: &'static str) -> &mut Self {
        self.edits.push(Fix::Rename(path.into(), key));
        self
    }

    /// Moves all that the map at `path` holds under a new key of that map.
    pub(super) fn nest(&mut self, path: impl Into<String>, key: &'static str) -> &mut Self {
        self.edits.push(Fix::Nest(path.into(), key));
        self
    }

    /// Replaces the scalar at `span`, which reads as `typed`, keeping its quotes.
    pub(super) fn retype(&mut self, span: &Range<usize>, typed: &str, text: &str) -> &mut Self {
        let text = if span.len() > typed.len() { format!("\"{text}\"") } else { text.to_owned() };
        self.edits.push(Fix::Replace(span.clone(), text));
        self
    }
}
