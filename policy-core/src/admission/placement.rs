//! The pods of each node.

use rustc_hash::FxHashMap;

use super::Applied;
use crate::model::{Kind, Name, Object, Pod, Workload};

/// A pod that holds room on a node, or waits for one.
pub(crate) struct Placed {
    pub(crate) object: Object<Workload>,
    /// With its defaults, if it is not yet stored.
    pub(crate) pod: Pod,
}

pub(super) type Placement = FxHashMap<Option<Name>, Vec<Placed>>;

impl Applied {
    /// In every namespace. With no node, the stored pods that wait for one.
    pub(crate) fn pods_on(&self, node: Option<&Name>) -> &[Placed] {
        self.placement.get_or_init(|| self.place()).get(&node.cloned()).map_or(&[], Vec::as_slice)
    }

    fn place(&self) -> Placement {
        let mut placement = Placement::default();
        for (row, fate) in self.cluster.rows.iter().zip(&self.fates).filter(|(row, _)| !row.is_overridden) {
            let stored =
                row.stored_pods().iter().map(|object| (object, &object.pod)).filter(|(_, pod)| !pod.is_finished());
            let is_bound =
                |pod: &&Pod| row.head().kind == Kind::Pod && pod.status.is_none() && pod.spec.node_name.is_some();
            let new =
                fate.pod.as_ref().filter(is_bound).filter(|_| fate.refusal.is_none()).map(|pod| (&row.workload, pod));
            for (object, pod) in stored.chain(new) {
                placement
                    .entry(pod.spec.node_name.clone())
                    .or_default()
                    .push(Placed { object: object.clone(), pod: pod.clone() });
            }
        }
        placement
    }
}
