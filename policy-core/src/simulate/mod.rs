//! The clock, the load and the pods of one workload. It drives the autoscalers, admission, the resize engine and
//! the nodes, and holds no rule of theirs.
//!
//! Time advances one HPA sync at a time. CPU is in millicores, memory in bytes, and a metric in thousandths.

mod account;
mod clock;
mod curve;
mod diagnosis;
mod events;
mod horizontal;
mod load;
mod meter;
mod plan;
mod pods;
mod remedies;
mod reported;
mod run;
mod series;
mod setting;
mod signal;
mod sizes;
mod subject;
mod vertical;
mod watch;
mod words;

pub(crate) use plan::{Autoscalers, Plan};
pub(crate) use remedies::{Proposal, propose};
pub(crate) use run::Run;
pub(crate) use subject::autoscaled;
