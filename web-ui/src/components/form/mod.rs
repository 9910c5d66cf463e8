//! Controls that write the Scenario, and the plots, for the views that ask a what-if.

mod answer_slot;
mod chart;
mod file_button;
mod named;
mod scenario;
mod slider;
mod summary;
mod text_field;

pub(super) use answer_slot::AnswerSlot;
pub(super) use chart::{Chart, Marker, Plots};
pub(super) use file_button::FileButton;
pub(super) use named::Named;
pub(super) use scenario::{Scenario, WhatIfProps, edit_list, items, quantity, set, text, use_scenario};
pub(super) use slider::{Slider, Stretch};
pub(super) use summary::Summary;
pub(super) use text_field::TextField;
