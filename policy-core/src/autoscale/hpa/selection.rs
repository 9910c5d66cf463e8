//! `validateAndParseSelector`: an HPA's selector must select something, and no pod that another's selects too.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::ScalingActive;
use crate::model::{Head, Object, Selector, Workload};

/// An autoscaler's target, and what its selector matches.
pub(crate) struct Selection<'a> {
    pub(crate) target: &'a Object<Workload>,
    /// Stored pods, and other workloads in place of their pods that are not in the input.
    pub(crate) matched: Vec<&'a Object<Workload>>,
    /// One that the server refuses, or that KEDA has paused, leaves no HPA in the cluster.
    pub(crate) has_hpa: bool,
}

impl Selection<'_> {
    /// The target itself stands for the pods that are not in the input.
    fn claims(&self) -> impl Iterator<Item = *const Head> {
        let objects = self.matched.iter().copied().chain([self.target]);
        objects.filter(|_| self.has_hpa && !self.is_invalid()).map(|object| Rc::as_ptr(&object.head))
    }

    fn is_invalid(&self) -> bool {
        self.target.selector.as_ref().is_some_and(Selector::is_empty)
    }
}

/// One entry for each autoscaler. Those whose target is not found have no selection.
pub(crate) fn selector_faults(selections: &[Option<Selection<'_>>]) -> Vec<Option<ScalingActive>> {
    let mut claims = FxHashMap::<_, u32>::default();
    selections.iter().flatten().flat_map(Selection::claims).for_each(|pod| *claims.entry(pod).or_default() += 1);
    let fault = |selection: &Selection<'_>| {
        if selection.is_invalid() {
            return Some(ScalingActive::InvalidSelector);
        }
        selection.claims().any(|pod| claims[&pod] > 1).then_some(ScalingActive::AmbiguousSelector)
    };
    selections.iter().map(|selection| selection.as_ref().and_then(fault)).collect()
}

/// Whether the HPAs of two targets would stop each other, going by the targets' templates.
pub(crate) fn share_pods(one: &Workload, other: &Workload) -> bool {
    let selectors = one.selector.as_ref().zip(other.selector.as_ref());
    selectors.is_some_and(|(own, others)| {
        !own.is_empty() && !others.is_empty() && (own.matches(&other.pod.labels) || others.matches(&one.pod.labels))
    })
}
