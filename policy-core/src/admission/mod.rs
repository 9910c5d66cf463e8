//! What kube-apiserver does with a new pod and with a patch to `pods/resize`.

mod applied;
mod classes;
mod create;
mod defaults;
pub(crate) mod implied;
pub(crate) mod injection;
pub(crate) mod limit_range;
mod placement;
pub(crate) mod qos;
pub(crate) mod quota;
mod refusal;
pub(crate) mod resize;
pub(crate) mod rollout;
mod standing;
pub(crate) mod totals;
pub(crate) mod update;
mod validation;

pub(crate) use applied::{Applied, Fate, Policies};
pub(crate) use create::create;
pub(crate) use defaults::Defaulted;
pub(crate) use placement::Placed;
pub(crate) use refusal::{Cause, Refusal, Step, quoted};

pub(crate) use validation::{is_label_key, is_label_value};

use crate::model::{Cluster, LimitRange, Object, Pod};

/// Where a request arrives.
#[derive(Clone, Copy)]
pub(crate) struct Server<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) namespace: &'a str,
    pub(crate) limit_ranges: &'a [Object<LimitRange>],
}

/// A new or resized pod, after every step before quota.
pub(crate) struct Judged {
    /// As it is stored, or would have been.
    pub(crate) pod: Pod,
    pub(crate) defaults: Vec<Defaulted>,
    pub(crate) refusal: Option<Refusal>,
}
