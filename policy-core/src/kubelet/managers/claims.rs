//! What a pod and its containers may have to themselves, whatever the node has free.
//!
//! Amounts are whole CPUs, or bytes.

use policy_api::QosClass;

use super::Policies;
use crate::admission::qos;
use crate::model::{CPU, Container, ContainerRef, Gate, MEMORY, PodSpec, Quantity, RESIZABLE};

/// Why something gets no exclusive share of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Denial {
    Windows,
    PolicyNotStatic,
    PodNotGuaranteed,
    /// The pod has `spec.resources`, and `PodLevelResourceManagers` is off.
    GateOff,
    FractionalBudget,
    ContainerNotGuaranteed,
    Fractional,
}

/// Exclusive slices leave nothing of the pod's pool for a container that has none.
#[derive(Clone, Copy)]
pub(crate) struct EmptyPool<'a> {
    pub(crate) resource: &'static str,
    pub(crate) starved: ContainerRef<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct Claims<'a> {
    pub(crate) spec: &'a PodSpec,
    pub(crate) policies: Policies,
    is_guaranteed: bool,
}

/// Capped far above any machine, so that no sum over a pod or a node overflows.
pub(super) fn amount(quantity: Quantity) -> u64 {
    quantity.value().clamp(0, 1 << 50).unsigned_abs()
}

impl<'a> Claims<'a> {
    pub(crate) fn new(spec: &'a PodSpec, policies: Policies) -> Self {
        Self { spec, policies, is_guaranteed: qos::compute(spec, policies.release) == QosClass::Guaranteed }
    }

    /// Whether the kubelet allocates for the pod as a whole (`AllocatePod`).
    pub(crate) fn is_pooled(self) -> bool {
        self.spec.pod_level().is_some() && self.policies.manages_pod_level() && self.policies.aligns_whole_pods()
    }

    fn budget(self, resource: &str) -> Option<Quantity> {
        self.spec.pod_level().filter(|_| self.is_pooled())?.requests.positive(resource)
    }

    fn pod_denial(self, resource: &str) -> Option<Denial> {
        let is_static = if resource == CPU { self.policies.is_cpu_static } else { self.policies.is_memory_static };
        [
            (self.policies.is_windows, Denial::Windows),
            (!is_static, Denial::PolicyNotStatic),
            (!self.is_guaranteed, Denial::PodNotGuaranteed),
            (self.spec.pod_level().is_some() && !self.policies.manages_pod_level(), Denial::GateOff),
            (resource == CPU && self.budget(CPU).is_some_and(|budget| !budget.is_whole()), Denial::FractionalBudget),
        ]
        .into_iter()
        .find_map(|(holds, denial)| holds.then_some(denial))
    }

    /// `guaranteedCPUs`, and the Memory Manager's `getContainerRequestedResources`.
    pub(crate) fn exclusive(self, container: &Container, resource: &str) -> Result<u64, Denial> {
        self.pod_denial(resource).map_or_else(|| own_claim(container, resource), Err)
    }

    /// The size of the pod's pool, if it gets one.
    pub(crate) fn pool(self, resource: &str) -> Option<u64> {
        self.budget(resource).filter(|_| self.pod_denial(resource).is_none()).map(amount)
    }

    /// Whether it has no slice, in a pod that has a pool.
    pub(crate) fn is_pod_shared(self, container: &Container, resource: &str) -> bool {
        self.pool(resource).is_some() && self.exclusive(container, resource).is_err()
    }

    /// What the pod scope aligns: the pool, or else the most that the containers hold at one time.
    pub(crate) fn total(self, resource: &str) -> u64 {
        self.pool(resource).unwrap_or_else(|| {
            let (mut lasting, mut peak) = (0, 0);
            for container in self.spec.all_containers() {
                let own = self.exclusive(&container, resource).unwrap_or(0);
                peak = peak.max(lasting + own);
                lasting += if container.is_plain_init() { 0 } else { own };
            }
            peak
        })
    }

    /// `validatePodScopeResources`.
    pub(crate) fn empty_pool(self, resource: &'static str) -> Option<EmptyPool<'a>> {
        let pool = self.pool(resource)?;
        let (mut sliced, mut sharer) = (0, None);
        for container in self.spec.all_containers() {
            match (self.exclusive(&container, resource), container.is_plain_init()) {
                (Ok(own), false) => sliced += own,
                (Err(_), false) => sharer = sharer.or(Some(container)),
                (Err(_), true) if sliced >= pool => return Some(EmptyPool { resource, starved: container }),
                (_, true) => {}
            }
        }
        sharer.filter(|_| sliced >= pool).map(|starved| EmptyPool { resource, starved })
    }

    /// The resources that a container would have to itself, but for `spec.resources` while the gate is off.
    pub(crate) fn lost_to_gate(self, container: &Container) -> impl Iterator<Item = &'static str> {
        [CPU, MEMORY].into_iter().filter(move |resource| {
            self.pod_denial(resource) == Some(Denial::GateOff) && own_claim(container, resource).is_ok()
        })
    }

    /// `ContainerHasExclusiveCPUs`, or with `None` `PodHasExclusiveCPUs`, where that turns the CFS quota off.
    pub(crate) fn lifts_quota(self, container: Option<&Container>) -> bool {
        let is_exclusive = |container: &Container| self.exclusive(container, CPU).is_ok();
        let mut each = self.spec.all_containers().map(|container| is_exclusive(&container));
        self.policies.release.has(Gate::DisableCPUQuotaWithExclusiveCPUs)
            && match container {
                Some(container) => is_exclusive(container),
                None if self.spec.pod_level().is_some() => each.all(|is_exclusive| is_exclusive),
                None => each.any(|is_exclusive| is_exclusive),
            }
    }
}

/// `IsContainerEquivalentQOSGuaranteed`, and for CPU a whole number.
fn own_claim(container: &Container, resource: &str) -> Result<u64, Denial> {
    let (requests, limits) = (&container.resources.requests, &container.resources.limits);
    let is_guaranteed =
        RESIZABLE.iter().all(|name| requests.positive(name).is_some_and(|it| limits.get(name) == Some(it)));
    match requests.get(resource).filter(|_| is_guaranteed) {
        None => Err(Denial::ContainerNotGuaranteed),
        Some(request) if resource == CPU && !request.is_whole() => Err(Denial::Fractional),
        Some(request) => Ok(amount(request)),
    }
}
