//! What the views share.

mod assumptions;
mod badge;
mod busy;
mod command;
mod edit_preview;
mod empty;
mod explanation;
mod finding_card;
mod findings;
mod hand_over;
mod headline;
mod icon;
mod lines;
mod no_answer;
mod place_link;
mod quotas;
mod select;
mod source_excerpt;
mod tone;
mod workload_picker;

pub(super) use assumptions::Assumptions;
pub(super) use badge::Badge;
pub(super) use busy::Busy;
pub(super) use command::{Command, CopyButton};
pub(super) use empty::Empty;
pub(super) use explanation::Explanation;
pub(super) use findings::{Findings, tally};
pub(super) use hand_over::HandOver;
pub(super) use headline::Headline;
pub(super) use icon::Icon;
pub(super) use lines::Lines;
pub(super) use no_answer::NoAnswer;
pub(super) use place_link::PlaceLink;
pub(super) use quotas::Quotas;
pub(super) use select::Select;
pub(super) use tone::Tone;
pub(super) use workload_picker::WorkloadPicker;

/// Such as `1 error` or `12,000 pods`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub(super) fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}
