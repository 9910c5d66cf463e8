//! What the kubelet does with a resize that the API server has accepted. All of it is read from source.

pub(crate) mod allocation;
pub(crate) mod cgroups;
pub(crate) mod evidence;
pub(crate) mod managers;
pub(crate) mod memory;
pub(crate) mod oom;
pub(crate) mod queue;
pub(crate) mod restarts;
pub(crate) mod room;
pub(crate) mod sizes;
