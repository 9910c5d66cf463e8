//! The hints in plain words, and why a pod is rejected.

use crate::kubelet::managers::{
    Admission, Alignment, Claims, Demand, Managers, Mask, Policies, Rejection, Scope, TopologyPolicy, bytes,
};
use crate::model::Gate;
use crate::prose::{counted, listed};

fn subject(alignment: &Alignment<'_>) -> String {
    alignment.container.map_or("the pod".to_owned(), |container| container.to_string())
}

/// Each resource that is asked for, with its amount in words.
fn demands<'a>(alignment: &'a Alignment<'_>) -> impl Iterator<Item = (String, &'a Demand)> {
    let (cpu, memory) = (&alignment.cpu, &alignment.memory);
    let demands = [(counted(cpu.amount, "CPU"), cpu), (format!("{} of memory", bytes(memory.amount)), memory)];
    demands.into_iter().filter(|(_, demand)| demand.amount > 0)
}

/// `4 CPUs can come from NUMA node 0 or NUMA node 1`.
fn sources((amount, demand): (String, &Demand)) -> String {
    const SHOWN: usize = 3;
    let is_preferred = demand.hints.iter().any(|hint| hint.is_preferred);
    let mut masks: Vec<_> =
        demand.hints.iter().filter(|hint| hint.is_preferred == is_preferred).filter_map(|hint| hint.mask).collect();
    masks.sort_by_key(|mask| mask.ids().count());
    let mut shown: Vec<_> = masks.iter().take(SHOWN).map(Mask::to_string).collect();
    shown.extend((masks.len() > SHOWN).then(|| counted(masks.len() - SHOWN, "other set")));
    match shown.join(" or ") {
        none if none.is_empty() => format!("no set of NUMA nodes can give {amount}"),
        sets if is_preferred => format!("{amount} can come from {sets}"),
        sets => {
            format!("{amount} can come only from {sets}, which is more NUMA nodes than an empty machine would need")
        }
    }
}

fn all_sources(alignment: &Alignment<'_>) -> String {
    demands(alignment).map(sources).collect::<Vec<_>>().join("; ")
}

pub(super) fn describe(alignment: &Alignment<'_>) -> String {
    let merged = alignment.merged.mask.map_or("any NUMA node".to_owned(), |mask| mask.to_string());
    let preferred = if alignment.merged.is_preferred { "preferred" } else { "not preferred" };
    format!("For {}, {}. The merged hint is {merged}, {preferred}.", subject(alignment), all_sources(alignment))
}

/// Why, and the fix. `node` is as the pod found it.
pub(super) fn explain(rejection: Rejection<'_>, admission: &Admission<'_>, node: &Managers<'_>) -> (String, String) {
    let claims = admission.claims;
    let each_cell = |describe: &dyn Fn(usize) -> String| {
        let cells = (0..node.topology.cells.len()).map(|id| format!("{} on NUMA node {id}", describe(id)));
        cells.collect::<Vec<_>>().join(", ")
    };
    let free_cpus = |id: usize| counted((&node.topology.cells[id].cpus & &node.cpu.free).count(), "CPU");
    let free_memory = |id: usize| bytes(node.memory.free(Mask::from_iter([id])));
    match rejection {
        Rejection::Windows => (
            "A Windows kubelet takes no pod with spec.resources.".to_owned(),
            "Move the requests and limits to the containers.".to_owned(),
        ),
        Rejection::PodLevelResourcesOff => (
            "The API server keeps spec.resources, but this kubelet does not take it.".to_owned(),
            format!(
                "Turn on feature gate {} in the kubelet, or remove spec.resources.",
                Gate::PodLevelResources.name()
            ),
        ),
        Rejection::EmptyPool(empty) => (empty.why(claims), empty.fix(claims)),
        Rejection::Affinity => {
            let refused = admission.alignments.last().expect("the policy refuses a hint that was merged");
            let (policy, subject) = (claims.policies.topology, subject(refused));
            let needs = listed(demands(refused).map(|(amount, _)| amount));
            let rule = match policy {
                TopologyPolicy::SingleNumaNode => "from one NUMA node",
                _ => "from one set of NUMA nodes that is the narrowest possible for each resource",
            };
            let free = each_cell(&|id| match (refused.cpu.amount, refused.memory.amount) {
                (0, _) => free_memory(id),
                (_, 0) => free_cpus(id),
                _ => format!("{} and {}", free_cpus(id), free_memory(id)),
            });
            (
                format!("Under {}, {subject} must get {needs} {rule}. Free before the pod: {free}.", policy.name()),
                format!("Make {subject} smaller, or use a node with more room.{}", looser_settings(claims, node)),
            )
        }
        Rejection::PartCore { requested, threads } => (
            format!(
                "full-pcpus-only gives out whole cores of {threads} threads, and {requested} is not a multiple of that."
            ),
            format!("Ask for {} CPUs.", requested.next_multiple_of(threads)),
        ),
        Rejection::TooFewCores { requested, available, .. } => (
            format!(
                "full-pcpus-only leaves out the cores of reserved CPUs, so {available} are free where {requested} are asked for."
            ),
            "Ask for fewer CPUs, or use a node with more free cores.".to_owned(),
        ),
        Rejection::TooFewCpus { .. } => (
            format!(
                "The node has too few CPUs that are neither reserved nor exclusive. Free before the pod: {}.",
                each_cell(&free_cpus)
            ),
            "Ask for fewer CPUs, or use a node with more free.".to_owned(),
        ),
        Rejection::Memory(_) => (
            format!(
                "The memory does not fit the NUMA nodes that it may use. One that serves a single-node block cannot join a group, nor the \
                 reverse. Free before the pod: {}.",
                each_cell(&free_memory)
            ),
            "Ask for less memory, or use a node with more free on one NUMA node.".to_owned(),
        ),
    }
}

/// Those under which the pod has been tried and gets in, as a sentence.
fn looser_settings(claims: Claims<'_>, node: &Managers<'_>) -> String {
    let policies = claims.policies;
    let others = [
        ("the container scope", Policies { scope: Scope::Container, ..policies }),
        ("the topology policy restricted", Policies { topology: TopologyPolicy::Restricted, ..policies }),
        ("the topology policy best-effort", Policies { topology: TopologyPolicy::BestEffort, ..policies }),
    ];
    let admitting = others.into_iter().filter(|(_, policies)| node.would_admit(claims.spec, *policies));
    match admitting.map(|(name, _)| name).collect::<Vec<_>>().join(", or with ") {
        none if none.is_empty() => none,
        names => format!(" It is admitted as it is with {names}."),
    }
}
