//! The Autoscalers view: a simulation of one autoscaled workload.

mod load;
mod load_form;
mod remedies;
mod timeline;
mod view;
mod working;

pub(super) use view::Autoscalers;
