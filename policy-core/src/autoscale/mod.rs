//! The autoscalers, each a step function over its own state.

pub(crate) mod hpa;
pub(crate) mod keda;
pub(crate) mod vpa;
