//! The kubelet's no, with its own reasons and messages (`cm/admission/errors.go`).

use super::{Claims, EmptyPool};
use crate::model::{CPU, Gate, MEMORY};
use crate::prose::listed;

#[derive(Clone, Copy)]
pub(crate) enum Rejection<'a> {
    Windows,
    PodLevelResourcesOff,
    /// The topology policy refuses the merged hint.
    Affinity,
    /// An empty pool has no hints, so a strict topology policy refuses it before a manager can say why.
    EmptyPool(EmptyPool<'a>),
    PartCore {
        requested: u64,
        threads: u64,
    },
    TooFewCores {
        requested: u64,
        threads: u64,
        available: u64,
    },
    TooFewCpus {
        requested: u64,
        available: u64,
    },
    /// With the Memory Manager's words.
    Memory(&'static str),
}

impl<'a> Rejection<'a> {
    /// What does not depend on the managers (`lifecycle/features_*.go`).
    pub(crate) fn unsupported(claims: Claims<'a>) -> Option<Self> {
        let release = claims.policies.release;
        claims.spec.pod_level().filter(|_| release.is_at_least(34))?;
        let is_off = !release.has(Gate::PodLevelResources);
        claims.policies.is_windows.then_some(Self::Windows).or(is_off.then_some(Self::PodLevelResourcesOff))
    }

    /// The pod's `status.reason`, and the message that follows `Pod was rejected: `.
    pub(crate) fn status(self, claims: Claims<'_>) -> (&'static str, String) {
        const UNSUPPORTED: &str = "PodLevelResourcesNotSupported";
        const AFFINITY: &str = "TopologyAffinityError";
        const EMPTY_POOL: &str = "EmptyPodSharedPoolError";
        let smt = |detail| ("SMTAlignmentError", format!("SMT Alignment Error: {detail}"));
        let unexpected =
            |cause| ("UnexpectedAdmissionError", format!("Allocate failed due to {cause}, which is unexpected"));
        match self {
            Self::Windows => (UNSUPPORTED, "pod-level resources are not supported on Windows".to_owned()),
            Self::PodLevelResourcesOff => (UNSUPPORTED, "PodLevelResources feature gate is disabled".to_owned()),
            Self::EmptyPool(EmptyPool { resource, starved }) if !claims.policies.topology.is_strict() => {
                let unit = if resource == CPU { "cpus" } else { resource };
                let detail = if starved.is_plain_init() {
                    format!("pod has shared init containers but no {unit} available for them")
                } else {
                    format!(
                        "sum of exclusive container {resource} requests equals pod budget, leaving no {unit} for \
                         shared containers"
                    )
                };
                (EMPTY_POOL, format!("pod rejected, {detail}"))
            }
            Self::Affinity if !claims.is_pooled() => {
                (AFFINITY, "Resources cannot be allocated with Topology locality".to_owned())
            }
            Self::Affinity | Self::EmptyPool(_) => (
                AFFINITY,
                "Pod Scope pod with pod-level resources failed admission under pod-scope topology manager".to_owned(),
            ),
            Self::PartCore { requested, threads } => {
                smt(format!("requested {requested} cpus not multiple cpus per core = {threads}"))
            }
            Self::TooFewCores { requested, threads, available } => smt(format!(
                "not enough free physical CPUs: available physical CPUs = {available}, requested CPUs = {requested}, \
                 CPUs per core = {threads}"
            )),
            Self::TooFewCpus { requested, available } => unexpected(format!(
                "not enough cpus available to satisfy request: requested={requested}, available={available}"
            )),
            Self::Memory(cause) => unexpected(format!("[memorymanager] {cause}")),
        }
    }
}

impl EmptyPool<'_> {
    pub(crate) fn why(self, claims: Claims<'_>) -> String {
        let budget = |resource| claims.spec.pod_level().and_then(|pod| pod.requests.get(resource)).unwrap_or_default();
        let budgets = listed(exhausted(claims).map(|resource| format!("{} of {resource}", budget(resource))));
        let holders = if self.starved.is_plain_init() { "The slices of earlier sidecars" } else { "Exclusive slices" };
        format!("{holders} use up the pod's {budgets}, so the shared pool has nothing for {}.", self.starved)
    }

    pub(crate) fn fix(self, claims: Claims<'_>) -> String {
        let room =
            listed(exhausted(claims).map(|resource| if resource == CPU { "a whole CPU" } else { "some memory" }));
        format!(
            "Leave {room} for {}: raise the requests and limits of spec.resources, or shrink a slice.",
            self.starved
        )
    }
}

/// The kubelet names only the first, and mending that alone would meet the second.
fn exhausted(claims: Claims<'_>) -> impl Iterator<Item = &'static str> {
    [CPU, MEMORY].into_iter().filter(move |resource| claims.empty_pool(resource).is_some())
}
