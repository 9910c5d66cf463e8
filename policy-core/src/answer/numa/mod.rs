mod containers;
mod grid;
mod node;
mod warnings;
mod working;

use policy_api::{Basis, Explained, Header, NumaReport, NumaRequest, ObjectName, Pool, Unanswerable};

use crate::admission::{Applied, Cause, qos};
use crate::kubelet::managers::{self, Admission, Claims, Managers, Mask, Placement, Settings, Share, bytes};
use crate::kubelet::sizes;
use crate::model::{Assumptions, CPU, ContainerRef, Gate, Kind, MEMORY, StatedNuma};
use crate::prose::{counted, listed};
use crate::resize::target;

pub(super) fn answer(applied: &Applied, request: &NumaRequest) -> Result<NumaReport, Unanswerable> {
    let cluster = &applied.cluster;
    let found = target::find(applied, &request.target)?;
    let subject = found.one_pod()?;
    let allocated = sizes::allocated(&subject.pod);
    let spec = &*allocated;
    let never_made = found.never_made();

    let mut assumptions = Assumptions::default();
    super::mind_scenario(cluster, "spec.numa")?;
    let asked = cluster.scenario.numa.under(&StatedNuma {
        node: request.node.clone(),
        pod_level: request.options.feature_gates.get(Gate::PodLevelResourceManagers.name()).copied(),
        overrides: request.overrides.clone(),
    });
    let machine = node::of(cluster, spec, &asked, &mut assumptions)?;
    let (topology, taken) = managers::layout(&machine, &asked.overrides, &mut assumptions)?;
    let settings = Settings::new(&machine, &asked.overrides, &topology, &mut assumptions)?;
    let mut node = Managers::new(&topology, &settings, &taken);
    let neighbours = node::admit_neighbours(applied, &machine, subject.source, &mut node, &mut assumptions);
    if found.object.head.kind != Kind::Pod {
        let which = if subject.pod.status.is_some() { format!(", {}", subject.name()) } else { String::new() };
        assumptions.add(format!("The answer is for one pod of {}{which}.", found.object.head));
    }
    if *spec != *subject.pod.spec {
        assumptions.add("The pod has an unfinished resize. The answer is for the size that the kubelet has allocated.");
    }
    for source in cluster.sources.iter().filter(|source| source.unreadable > 0) {
        let name = &source.name;
        assumptions.add(format!("A document of {name} cannot be read, and is left out; `podfit check` says where."));
    }
    super::assume_release(applied, &request.options, &mut assumptions);

    let claims = Claims::new(spec, settings.policies);
    let admission = never_made.is_none().then(|| node.admit(spec));
    let placement = admission.as_ref().and_then(|admission| admission.outcome.as_ref().ok());
    let rejected = admission.as_ref().and_then(|admission| rejected(admission, &node));
    let (reason, causes) = match (never_made, rejected) {
        (Some(refusal), _) => (None, refusal.causes.iter().map(Cause::explained).collect()),
        (None, rejected) => {
            (rejected.as_ref().map(|(reason, _)| *reason), Vec::from_iter(rejected.map(|(_, cause)| cause)))
        }
    };
    let why = causes.first().map_or("", |cause| &cause.why);
    let summary = match (placement, reason) {
        (Some(placement), _) => summary(claims, placement, &node),
        (None, Some(reason)) => format!("The kubelet rejects the pod with {reason}. {why}"),
        (None, None) => format!("The API server refuses the pod, so it reaches no node. {why}"),
    };
    let shares =
        |container: &ContainerRef<'_>| claims.is_pod_shared(container, CPU) || claims.is_pod_shared(container, MEMORY);

    Ok(NumaReport {
        // No kubelet's answers are recorded.
        header: Header { basis: Basis::Source, ..super::header(cluster.release, assumptions) },
        target: ObjectName {
            kind: found.object.head.kind.to_string(),
            namespace: found.row.namespace.to_string(),
            name: found.object.name().to_string(),
        },
        node: machine.name.as_deref().map(str::to_owned),
        admitted: placement.is_some(),
        summary: summary.trim_end().to_owned(),
        reason: reason.map(str::to_owned),
        messages: causes.iter().map(|cause| cause.message.clone()).collect(),
        qos_class: qos::of(&subject.pod, cluster.release),
        managers: in_force(&settings),
        assumed_policies: settings.assumed_policies.clone(),
        containers: containers::of(claims, placement, &node),
        pod_pool: placement.and_then(|placement| pool(&placement.pool, &node, spec.all_containers())),
        shared_pool: placement.and_then(|placement| {
            pool(&placement.shared_pool, &node, spec.all_containers().filter(|it| !it.is_plain_init()).filter(shares))
        }),
        node_shared_cpus: node.cpu.shared().to_string(),
        cfs_quota: containers::pod_quota(claims),
        alignment: admission.iter().flat_map(|admission| &admission.alignments).map(working::describe).collect(),
        numa_nodes: grid::of(&node, &taken, &neighbours, claims, placement),
        warnings: warnings::of(&subject.pod, claims, placement, &node),
        causes,
    })
}

fn rejected(admission: &Admission<'_>, node: &Managers<'_>) -> Option<(&'static str, Explained)> {
    let rejection = *admission.outcome.as_ref().err()?;
    let (reason, message) = rejection.status(admission.claims);
    let (why, fix) = working::explain(rejection, admission, node);
    Some((reason, Explained { message, why, fix }))
}

fn in_force(settings: &Settings) -> policy_api::Managers {
    let policies = settings.policies;
    policy_api::Managers {
        topology_policy: policies.topology.name().to_owned(),
        scope: policies.scope.name().to_owned(),
        cpu_policy: if policies.is_cpu_static { "static" } else { "none" }.to_owned(),
        cpu_policy_options: settings.cpu_options.iter().map(|option| (*option).to_owned()).collect(),
        memory_policy: settings.memory_policy.to_owned(),
        pod_level: policies.manages_pod_level(),
    }
}

fn ids(mask: Mask) -> Vec<u32> {
    mask.ids().map(|id| id as u32).collect()
}

fn cells_of<'a>(shares: impl IntoIterator<Item = &'a Share>, node: &Managers<'_>) -> Mask {
    let of_cpus = |share: &Share| share.cpus.as_ref().map(|cpus| node.topology.cells_of(cpus));
    let masks = shares.into_iter().flat_map(|share| [of_cpus(share), share.memory.map(|block| block.mask)]);
    masks.flatten().flat_map(Mask::ids).collect()
}

fn pool<'a>(share: &Share, node: &Managers<'_>, users: impl Iterator<Item = ContainerRef<'a>>) -> Option<Pool> {
    let cpus = share.cpus.clone().or(share.memory.map(|_| Default::default()))?;
    Some(Pool {
        cpus: cpus.to_string(),
        cpu_count: cpus.count(),
        memory: share.memory.map(|block| bytes(block.bytes)),
        numa_nodes: ids(cells_of([share], node)),
        containers: users.map(|container| container.name.to_string()).collect(),
    })
}

fn summary(claims: Claims<'_>, placement: &Placement, node: &Managers<'_>) -> String {
    let cells = cells_of(placement.containers.iter().chain([&placement.pool]), node);
    let lasting = || claims.spec.all_containers().filter(|container| !container.is_plain_init());
    if cells == Mask::default() {
        let why = lasting().next_back().map(|container| containers::reason(claims, container)).unwrap_or_default();
        return format!("The pod is admitted, and nothing is pinned. {why}");
    }
    let names = |is_wanted: &dyn Fn(&ContainerRef<'_>) -> bool| -> Vec<_> {
        lasting().filter(is_wanted).map(|container| &container.container.name).collect()
    };
    let clause = |names: Vec<_>, verb: &str, rest: &str| {
        (!names.is_empty())
            .then(|| format!("{} {verb}{} {rest}", listed(&names), if names.len() == 1 { "s" } else { "" }))
    };
    let exclusive = names(&|container| claims.exclusive(container, CPU).is_ok());
    let held = lasting().filter_map(|container| claims.exclusive(&container, CPU).ok()).sum::<u64>();
    let held = format!("{}{}", counted(held, "exclusive CPU"), if exclusive.len() > 1 { " in all" } else { "" });
    let sharing = names(&|container| claims.exclusive(container, CPU).is_err());
    let clauses = [
        clause(exclusive, "get", &held),
        match &placement.shared_pool.cpus {
            Some(cpus) => {
                clause(sharing, "run", &format!("in the pod's shared pool of {}", counted(cpus.count(), "CPU")))
            }
            None => clause(sharing, "run", "on the node's shared CPUs"),
        },
    ];
    format!("The pod is admitted on {cells}: {}.", clauses.into_iter().flatten().collect::<Vec<_>>().join("; "))
}
