//! The NUMA view: what the kubelet's resource managers do with the picked workload.

mod cpu_grid;
mod placed_containers;
mod settings;
mod view;

pub(super) use view::Numa;
