//! How far a resize gets, in the three sizes that Kubernetes keeps of a pod.

use std::borrow::Cow;

use policy_api::Outcome;

use super::Verdict;
use crate::kubelet::sizes;
use crate::model::PodSpec;

/// The pod's sizes once things have settled.
pub(crate) struct Settled<'a> {
    pub(crate) desired: &'a PodSpec,
    pub(crate) allocated: Cow<'a, PodSpec>,
    pub(crate) actual: Cow<'a, PodSpec>,
}

impl<'a> Settled<'a> {
    pub(crate) fn of(verdict: &'a Verdict<'_>) -> Self {
        let (before, asked) = (&verdict.subject.pod, &*verdict.asked.spec);
        let (desired, is_allocated, is_applied) = match verdict.outcome {
            Outcome::Rejected | Outcome::NoChange => (&*before.spec, false, false),
            Outcome::Infeasible | Outcome::Deferred => (asked, false, false),
            Outcome::Blocked => (asked, true, false),
            Outcome::InPlace | Outcome::Restart => (asked, true, true),
        };
        Self {
            desired,
            allocated: if is_allocated { Cow::Borrowed(asked) } else { sizes::allocated(before) },
            actual: if is_applied { Cow::Borrowed(asked) } else { sizes::actual(before) },
        }
    }
}
