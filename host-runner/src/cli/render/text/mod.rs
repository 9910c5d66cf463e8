//! Reports for people: one file a report, and one for each part that reports share.

mod access;
pub(crate) mod aside;
mod ceilings;
pub(crate) mod check;
pub(crate) mod diff;
mod finding;
pub(crate) mod hpa;
mod node;
pub(crate) mod numa;
mod plot;
mod quotas;
pub(crate) mod resize;
pub(crate) mod rules;
pub(crate) mod simulate;
pub(crate) mod spillover;
mod sweep;
pub(crate) mod vpa;

use anstyle::Style;
use podfit::api::{Header, Severity};

use super::page::{BAD, BOLD, CAUTION, PLAIN};
use super::table::Cell;

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn before_and_after(before: &str, after: &str) -> Cell {
    if before == after { Cell::plain(before) } else { Cell::styled(BOLD, format!("{before} → {after}")) }
}

/// As kubectl names an object.
pub(super) fn kind_and_name(kind: &str, name: &str) -> String {
    format!("{}/{name}", kind.to_lowercase())
}

pub(super) fn release(header: &Header) -> String {
    format!("Kubernetes {}, {}.", header.kube_version, header.basis.describe())
}

fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Error => BAD,
        Severity::Warning => CAUTION,
        Severity::Info => PLAIN,
    }
}
