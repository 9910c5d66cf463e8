//! The autoscalers, each a step function over its own state.

pub(crate) mod hpa;
pub(crate) mod keda;
pub(crate) mod replica_set;
pub(crate) mod vpa;
