//! The Workloads view: what `podfit check` says.

mod listing;
mod overview;
mod plugin_card;
mod view;
mod workload_detail;
mod workload_row;
mod workload_table;

pub(super) use view::Workloads;
#[cfg(all(test, target_arch = "wasm32"))]
pub(super) use workload_table::WorkloadTable;
