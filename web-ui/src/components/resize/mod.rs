//! The Resize view: the sizes to ask for, and the parts of the verdict.

mod ceilings;
mod effects;
mod node_room;
mod patch_box;
mod pipeline;
mod size_form;
mod size_slider;
mod stated;
mod verdict;
mod view;
mod working;

pub(super) use view::Resize;
