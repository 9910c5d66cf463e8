//! A pod's way through the Topology Manager's admit handler (`scope_pod.go`, `scope_container.go`).

use super::cpu::CpuManager;
use super::memory::{MemoryManager, Reusable};
use super::{Block, Claims, CpuSet, Hint, Policies, Rejection, Settings, Topology, TopologyPolicy, hints};
use crate::model::{CPU, ContainerRef, MEMORY, PodSpec};

/// The managers of one node, with what they have given out.
#[derive(Clone)]
pub(crate) struct Managers<'n> {
    pub(crate) topology: &'n Topology,
    pub(crate) settings: &'n Settings,
    pub(crate) cpu: CpuManager<'n>,
    pub(crate) memory: MemoryManager,
}

/// What is set aside for a container or a pool. A container without it uses the node's at large.
#[derive(Clone, Default)]
pub(crate) struct Share {
    pub(crate) cpus: Option<CpuSet>,
    pub(crate) memory: Option<Block>,
}

#[derive(Default)]
pub(crate) struct Placement {
    /// Init containers first.
    pub(crate) containers: Vec<Share>,
    pub(crate) pool: Share,
    pub(crate) shared_pool: Share,
}

/// One merging of hints.
pub(crate) struct Alignment<'a> {
    /// `None` for the whole pod.
    pub(crate) container: Option<ContainerRef<'a>>,
    pub(crate) cpu: Demand,
    pub(crate) memory: Demand,
    pub(crate) merged: Hint,
}

pub(crate) struct Demand {
    /// Zero if nothing exclusive is asked for.
    pub(crate) amount: u64,
    pub(crate) hints: Vec<Hint>,
}

pub(crate) struct Admission<'a> {
    pub(crate) claims: Claims<'a>,
    /// If the policy refuses one, it is the last.
    pub(crate) alignments: Vec<Alignment<'a>>,
    pub(crate) outcome: Result<Placement, Rejection<'a>>,
}

/// One pod's turn.
struct Attempt<'n, 'a> {
    node: Managers<'n>,
    claims: Claims<'a>,
    alignments: Vec<Alignment<'a>>,
    reusable_cpus: CpuSet,
    reusable_memory: Reusable,
}

impl<'n> Managers<'n> {
    pub(crate) fn new(topology: &'n Topology, settings: &'n Settings, taken: &CpuSet) -> Self {
        let (cpu, memory) = (CpuManager::new(topology, settings, taken), MemoryManager::new(topology, settings));
        Self { topology, settings, cpu, memory }
    }

    /// A pod that is rejected leaves the node as it was.
    pub(crate) fn admit<'a>(&mut self, spec: &'a PodSpec) -> Admission<'a> {
        self.admit_claims(Claims::new(spec, self.settings.policies))
    }

    /// Whether the pod would get in under another topology policy or scope, with the others where they are.
    pub(crate) fn would_admit(&self, spec: &PodSpec, policies: Policies) -> bool {
        self.clone().admit_claims(Claims::new(spec, policies)).outcome.is_ok()
    }

    fn admit_claims<'a>(&mut self, claims: Claims<'a>) -> Admission<'a> {
        let (alignments, reusable_cpus, reusable_memory) = Default::default();
        let mut attempt = Attempt { node: self.clone(), claims, alignments, reusable_cpus, reusable_memory };
        let outcome = match Rejection::unsupported(claims) {
            Some(rejection) => Err(rejection),
            None if claims.is_pooled() => attempt.place_pool(),
            None => attempt.place_containers(),
        };
        if outcome.is_ok() {
            *self = attempt.node;
        }
        Admission { claims, alignments: attempt.alignments, outcome }
    }
}

impl<'a> Attempt<'_, 'a> {
    fn align(&mut self, container: Option<ContainerRef<'a>>) -> Result<Hint, Rejection<'a>> {
        let (claims, policy) = (self.claims, self.claims.policies.topology);
        let [cpus, bytes] = [CPU, MEMORY].map(|resource| match container {
            Some(container) => claims.exclusive(&container, resource).unwrap_or(0),
            None => claims.total(resource),
        });
        if policy == TopologyPolicy::None || (cpus, bytes) == (0, 0) {
            return Ok(Hint::NONE);
        }
        let cpu = Demand { amount: cpus, hints: self.node.cpu.hints(cpus, &self.reusable_cpus) };
        let memory = Demand { amount: bytes, hints: self.node.memory.hints(bytes, &self.reusable_memory) };
        // Memory that fits nowhere gives no list at all, which reads as no preference. Its allocation fails instead.
        let lists = [(&cpu, cpus > 0), (&memory, bytes > 0 && !memory.hints.is_empty())];
        let lists: Vec<_> = lists.iter().filter(|(_, counts)| *counts).map(|(demand, _)| &*demand.hints).collect();
        let merged = hints::merge(policy, self.node.topology.all_cells(), &lists);
        self.alignments.push(Alignment { container, cpu, memory, merged });
        if policy.is_strict() && !merged.is_preferred { Err(Rejection::Affinity) } else { Ok(merged) }
    }

    /// Each container's slices come straight from the node.
    fn place_containers(&mut self) -> Result<Placement, Rejection<'a>> {
        let pod_hint = self.claims.policies.aligns_whole_pods().then(|| self.align(None)).transpose()?;
        let mut placement = Placement::default();
        for container in self.claims.spec.all_containers() {
            let hint = pod_hint.map_or_else(|| self.align(Some(container)), Ok)?;
            let [cpus, bytes] = [CPU, MEMORY].map(|resource| self.claims.exclusive(&container, resource).ok());
            let share = self.allocate(cpus, bytes, hint)?;
            self.note_reuse(&share, container.is_plain_init());
            placement.containers.push(share);
        }
        Ok(placement)
    }

    fn allocate(&mut self, cpus: Option<u64>, bytes: Option<u64>, hint: Hint) -> Result<Share, Rejection<'a>> {
        Ok(Share {
            cpus: cpus.map(|count| self.node.cpu.allocate(count, hint, &self.reusable_cpus)).transpose()?,
            memory: bytes.map(|bytes| self.node.memory.allocate(bytes, hint, &self.reusable_memory)).transpose()?,
        })
    }

    /// `updateCPUsToReuse` and `updatePodReusableMemory`.
    fn note_reuse(&mut self, share: &Share, is_plain_init: bool) {
        if let Some(cpus) = &share.cpus {
            self.reusable_cpus = if is_plain_init { &self.reusable_cpus | cpus } else { &self.reusable_cpus - cpus };
        }
        if let Some(Block { mask, bytes }) = share.memory {
            let reusable = self.reusable_memory.entry(mask).or_default();
            *reusable = if is_plain_init { bytes.max(*reusable) } else { reusable.saturating_sub(bytes) };
        }
    }

    /// `AllocatePod`: the whole budget comes from the node, and is then split.
    fn place_pool(&mut self) -> Result<Placement, Rejection<'a>> {
        let claims = self.claims;
        if let Some(empty) = claims.empty_pool(CPU).or_else(|| claims.empty_pool(MEMORY)) {
            return Err(Rejection::EmptyPool(empty));
        }
        let hint = self.align(None)?;
        let pool = self.allocate(claims.pool(CPU), claims.pool(MEMORY), hint)?;

        let mut rest = pool.clone();
        let mut containers = Vec::new();
        for container in claims.spec.all_containers() {
            let [count, bytes] = [CPU, MEMORY].map(|resource| claims.exclusive(&container, resource).ok());
            let cpus =
                rest.cpus.as_ref().zip(count).map(|(rest, count)| self.node.cpu.take(rest, count)).transpose()?;
            let slice = Share { cpus, memory: rest.memory.zip(bytes).map(|(rest, bytes)| Block { bytes, ..rest }) };
            if container.is_plain_init() {
                containers.push(slice.or(&rest));
            } else {
                rest.remove(&slice);
                containers.push(slice);
            }
        }
        let containers = containers.into_iter().map(|slice| slice.or(&rest)).collect();
        Ok(Placement { containers, pool, shared_pool: rest })
    }
}

impl Share {
    fn or(self, other: &Self) -> Self {
        Self { cpus: self.cpus.or_else(|| other.cpus.clone()), memory: self.memory.or(other.memory) }
    }

    fn remove(&mut self, slice: &Self) {
        if let (Some(own), Some(sliced)) = (&mut self.cpus, &slice.cpus) {
            *own = &*own - sliced;
        }
        if let (Some(own), Some(sliced)) = (&mut self.memory, slice.memory) {
            own.bytes = own.bytes.saturating_sub(sliced.bytes);
        }
    }
}
