//! Strict decoding, which kubectl asks for: every field must exist and have the right type.

mod advice;
pub(super) mod crd;
mod walk;

use std::ops::{Range, RangeInclusive};

use super::{Kind, QuantityError, Release, as_typed};
use crate::manifest::{Node, Templating};
pub(crate) use advice::Advice;
pub(super) use advice::advise;
pub(crate) use walk::check;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fault {
    /// As the server writes it.
    pub(crate) path: String,
    /// In the object's piece.
    pub(crate) span: Range<usize>,
    pub(crate) kind: FaultKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FaultKind {
    /// `releases` are those that do have the field. It is `tolerated` where nothing is sure to refuse it.
    Unknown {
        key: String,
        advice: Option<Advice>,
        releases: Option<RangeInclusive<u8>>,
        tolerated: bool,
    },
    WrongType {
        found: &'static str,
        wanted: &'static str,
        go_message: String,
        typed: String,
    },
    BadQuantity {
        error: QuantityError,
        typed: String,
    },
    /// The document's own `kind` and `apiVersion`, which name nothing.
    NoSuchKind {
        kind: String,
        api_version: Option<String>,
    },
    /// kubectl fails before it gets to the object.
    Unreached(&'static str),
    /// Says which limit was passed.
    TooMany(String),
    /// By a CRD's schema, or one of its CEL rules.
    Invalid(Box<crd::Violation>),
    /// Accepted, with a warning about this `apiVersion`.
    Deprecated(String),
    /// Accepted, and not read as it looks.
    Reread {
        typed: String,
        read: String,
    },
    /// Accepted, as zero.
    BlankQuantity,
    /// Accepted, in a unit that cannot have been meant.
    OddUnit {
        typed: String,
        resource: String,
        quantity: super::Quantity,
    },
}

impl Fault {
    pub(crate) fn applies_in(&self, release: Release) -> bool {
        !matches!(&self.kind, FaultKind::Unknown { releases: Some(releases), .. } if releases.contains(&release.minor()))
    }

    pub(crate) fn refuses(&self) -> bool {
        match self.kind {
            FaultKind::Unknown { tolerated, .. } => !tolerated,
            FaultKind::Reread { .. }
            | FaultKind::BlankQuantity
            | FaultKind::OddUnit { .. }
            | FaultKind::Deprecated(_) => false,
            _ => true,
        }
    }

    /// Whether the pod's size cannot be known for it.
    pub(crate) fn hides_size(&self) -> bool {
        let field = self.path.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '[' | ']'));
        let holds_sizes = ["spec", "emplate", "ontainers"].iter().any(|end| field.ends_with(end));
        match self.kind {
            FaultKind::WrongType { .. } | FaultKind::BadQuantity { .. } => holds_sizes || field.contains(".resources"),
            FaultKind::TooMany(_) => true,
            _ => false,
        }
    }

    /// The error that stops decoding, without the server's preamble.
    pub(crate) fn decoding_error(&self) -> Option<String> {
        match &self.kind {
            FaultKind::WrongType { go_message, .. } => Some(go_message.clone()),
            FaultKind::BadQuantity { error, .. } => Some(error.to_string()),
            FaultKind::TooMany(limit) => Some(limit.clone()),
            _ => None,
        }
    }

    /// What an unknown field was probably meant to be.
    pub(crate) fn suggestion(&self) -> Option<String> {
        let FaultKind::Unknown { advice: Some(advice), .. } = &self.kind else { return None };
        Some(match advice {
            Advice::Rename(name) => format!("Did you mean `{name}`?"),
            Advice::Merge(name) => format!("Did you mean `{name}`? There is one already, so join the two."),
            Advice::MoveDown(path) => format!("Did you mean to indent it under `{path}`?"),
            Advice::MoveUp(sibling) => format!("Did you mean to indent it less, level with `{sibling}`?"),
        })
    }

    /// The hole of a template that stands where a value should.
    pub(crate) fn templating(&self) -> Option<Templating> {
        match &self.kind {
            FaultKind::WrongType { typed, .. } | FaultKind::BadQuantity { typed, .. } => Templating::of(typed),
            FaultKind::Invalid(violation) => Templating::of(&violation.typed),
            _ => None,
        }
    }
}

/// What kubectl or the server says of an object with these faults, if it refuses it.
pub(crate) fn refusal<'f>(kind: Kind, faults: impl Iterator<Item = &'f Fault>) -> Option<String> {
    let faults: Vec<_> = faults.filter(|fault| fault.refuses()).collect();
    let early = faults.iter().find_map(|fault| match &fault.kind {
        FaultKind::Unreached(message) => Some((*message).to_owned()),
        FaultKind::TooMany(limit) => Some(format!("not judged: {limit}")),
        FaultKind::NoSuchKind { api_version: None, .. } => Some("error validating data: apiVersion not set".to_owned()),
        FaultKind::NoSuchKind { kind, api_version: Some(version) } => {
            Some(format!("no matches for kind {kind:?} in version {version:?}"))
        }
        _ => None,
    });
    if early.is_some() || faults.is_empty() {
        return early;
    }
    let error = faults.iter().find_map(|fault| fault.decoding_error()).unwrap_or_else(|| {
        let mut fields: Vec<_> = faults.iter().map(|fault| format!("unknown field {:?}", fault.path)).collect();
        fields.sort();
        format!("strict decoding error: {}", fields.join(", "))
    });
    Some(undecodable(kind, kind.api_version(), &error))
}

pub(crate) fn undecodable(kind: Kind, api_version: &str, error: &str) -> String {
    let version = api_version.rsplit('/').next().unwrap_or_default();
    format!("{kind} in version {version:?} cannot be handled as a {kind}: {error}")
}

/// Empty unless it is a scalar.
fn typed(node: Node<'_>) -> &str {
    if node.is_map() || node.is_list() { "" } else { as_typed(node) }
}
