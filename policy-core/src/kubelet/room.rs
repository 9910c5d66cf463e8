//! Who is on a node, and what each of them holds.

use super::sizes;
use crate::admission::{Placed, totals};
use crate::model::{Machine, Object, Pod, Quantity, ResourceList, Workload};

pub(crate) struct Tenant<'a> {
    pub(crate) placed: &'a Placed,
    /// Its allocated requests, with overhead.
    pub(crate) requests: ResourceList,
}

pub(crate) struct Room<'a> {
    pub(crate) machine: Machine<'a>,
    pub(crate) tenants: Vec<Tenant<'a>>,
    /// Held by the pods that the Scenario only sums up.
    pub(crate) unlisted: ResourceList,
    /// By those and the tenants together.
    held: ResourceList,
}

pub(crate) fn allocated_requests(pod: &Pod) -> ResourceList {
    totals::effective(&sizes::allocated(pod)).requests
}

impl<'a> Room<'a> {
    pub(crate) fn new(machine: Machine<'a>, on_node: &'a [Placed]) -> Self {
        let tenants: Vec<_> =
            on_node.iter().map(|placed| Tenant { placed, requests: allocated_requests(&placed.pod) }).collect();
        let unlisted = machine
            .stated(|stated| Some(&stated.other_requests).filter(|list| !list.is_empty()))
            .cloned()
            .unwrap_or_default();
        let mut held = unlisted.clone();
        tenants.iter().for_each(|tenant| held.add(&tenant.requests));
        Self { machine, tenants, unlisted, held }
    }

    /// With pods that are known only by their sum, and that never give way.
    pub(crate) fn holding(machine: Machine<'a>, held: ResourceList) -> Self {
        Self { machine, tenants: Vec::new(), unlisted: ResourceList::default(), held }
    }

    pub(crate) fn tenant(&self, object: &Object<Workload>) -> Option<&Tenant<'a>> {
        self.tenants.iter().find(|tenant| tenant.placed.object.is(object))
    }

    /// Whether a critical pod has any neighbour to evict (`Preemptable`).
    pub(crate) fn can_evict_for(&self, pod: &Pod, object: &Object<Workload>) -> bool {
        let gives_way = |other: &Pod| !other.is_critical() || other.spec.priority < pod.spec.priority;
        pod.is_critical()
            && (!self.unlisted.is_empty()
                || self.tenants.iter().any(|it| !it.placed.object.is(object) && gives_way(&it.placed.pod)))
    }

    pub(crate) fn held(&self, resource: &str) -> Quantity {
        self.held.get(resource).unwrap_or_default()
    }
}
