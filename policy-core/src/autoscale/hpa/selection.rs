//! `validateAndParseSelector`: an HPA's selector must select something, and no pod that another's selects too.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::ScalingActive;
use crate::admission::{Fate, Step};
use crate::model::{Head, Labels, Object, Row, Selector, Workload};

/// The selector of a target's scale, if it can match what is not the target's own. A blue-green Rollout gives that of
/// its active ReplicaSet, which also asks for the hash of its template.
pub(crate) fn open_selector(target: &Row) -> Option<&Selector> {
    target.selector().filter(|_| !target.workload.is_blue_green())
}

/// The same, once the controller comes to read it: the target exists, and wants pods, whether or not it gets them.
pub(crate) fn selector_in_use<'a>(row: &'a Row, fate: &Fate) -> Option<&'a Selector> {
    let exists = fate.refusal.as_ref().is_none_or(|refusal| refusal.step > Step::Template);
    open_selector(row).filter(|selector| exists && fate.replicas > 0 && !selector.is_empty())
}

/// Those of a row's pods, if it has any.
pub(crate) fn pod_labels<'a>(row: &'a Row, fate: &Fate) -> Option<&'a Labels> {
    row.template.as_ref().map(|template| &template.pod.labels).filter(|_| fate.admitted > 0 && !row.is_overridden)
}

/// Whether the HPAs of two targets would stop each other once the first has pods, going by the targets' templates.
pub(crate) fn share_pods(own: &Row, other: &Row, fate: &Fate) -> bool {
    let own_selector = open_selector(own).filter(|selector| !selector.is_empty());
    let own_labels = own.template.as_ref().map(|template| &template.pod.labels);
    let pairs = [own_selector.zip(pod_labels(other, fate)), selector_in_use(other, fate).zip(own_labels)];
    pairs.into_iter().flatten().any(|(selector, labels)| selector.matches(labels))
}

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
