//! What is GKE's own: ComputeClasses, a new node's labels and allocatable, and the choice of a size by price.

mod allocatable;
mod class;
mod cluster;
pub(crate) mod labels;
mod machines;
pub(super) mod price;
mod shadow;
mod shape;

pub(crate) use allocatable::capacity_of;
pub(crate) use class::NO_POOL;
pub(super) use class::add_ladder;
pub(crate) use cluster::{BUILT_IN_CLASSES, is_in_use, namespace_class};
pub(super) use cluster::{absent_class, choose_class, system_pods, zones};
pub(crate) use machines::{NO_MACHINE, Unlisted, unlisted};
pub(crate) use shadow::shadows;
pub(super) use shape::Shape;
