//! Which node the question is about, and what already runs on it.

use policy_api::Unanswerable;

use crate::admission::Applied;
use crate::kubelet::managers::{Claims, CpuSet, Managers};
use crate::kubelet::sizes;
use crate::model::{Assumptions, CPU, Cluster, Gate, MEMORY, Machine, Name, Object, PodSpec, StatedNuma, Workload};
use crate::prose::{clipped, counted, listed};

/// The node, whose kubelet has the gate as the question sets it even where its own file says otherwise.
pub(super) fn of<'a>(
    cluster: &'a Cluster,
    spec: &PodSpec,
    asked: &StatedNuma,
    assumptions: &mut Assumptions,
) -> Result<Machine<'a>, Unanswerable> {
    let mut machine = pick(cluster, spec, asked.node.as_deref(), assumptions)?;
    let gates = asked.pod_level.iter().map(|on| (Gate::PodLevelResourceManagers.name().to_owned(), *on)).collect();
    // A kubelet that cannot have the gate stays without it.
    machine.release = machine.release.with_gates(&gates).unwrap_or(machine.release);
    if machine.release.minor() != cluster.release.minor() {
        assumptions.add(format!("The kubelet of {} is judged as release {}.", machine.describe(), machine.release));
    }
    Ok(machine)
}

fn pick<'a>(
    cluster: &'a Cluster,
    spec: &PodSpec,
    asked: Option<&str>,
    assumptions: &mut Assumptions,
) -> Result<Machine<'a>, Unanswerable> {
    if let Some(name) = asked.map(Name::new) {
        let mut names = cluster.node_names();
        names.extend(&spec.node_name);
        if !names.contains(&name) {
            return Err(Unanswerable::new(format!("there is no node {:?} in the input", clipped(&name)))
                .with_choices(names.into_iter().map(Name::as_str)));
        }
        return Ok(cluster.machine_labelled(Some(&name), &spec.node_selector));
    }
    let candidates = cluster.candidates(spec);
    let count = candidates.len();
    let best = candidates.into_iter().min_by_key(|machine| {
        (machine.is_windows() != spec.is_windows(), machine.stated(|stated| stated.topology.as_ref()).is_none())
    });
    let machine = best.expect("a pod has at least one candidate");
    if spec.node_name.is_none() && machine.name.is_some() {
        let others = if count > 1 { format!(", one of {count} that its nodeSelector allows") } else { String::new() };
        assumptions.add(format!("The pod is not bound. It is taken to go to {}{others}.", machine.describe()));
    }
    Ok(machine)
}

/// Admits the node's other stored pods in input order, and gives the CPUs that each then holds.
pub(super) fn admit_neighbours(
    applied: &Applied,
    machine: &Machine<'_>,
    own: &Object<Workload>,
    node: &mut Managers<'_>,
    assumptions: &mut Assumptions,
) -> Vec<(String, CpuSet)> {
    let on_node = machine.name.iter().flat_map(|name| applied.pods_on(Some(name)));
    let (mut holders, mut misfits) = (Vec::new(), Vec::new());
    for other in on_node.filter(|other| !other.object.is(own) && other.pod.status.is_some()) {
        let spec = sizes::allocated(&other.pod);
        let claims = Claims::new(&spec, node.settings.policies);
        if claims.total(CPU) == 0 && claims.total(MEMORY) == 0 {
            continue;
        }
        let name = format!("{}/{}", applied.cluster.namespace_of(&other.object.head), other.object.name());
        let free = node.cpu.free.clone();
        match node.admit(&spec).outcome {
            Ok(_) => holders.push((name, &free - &node.cpu.free)),
            Err(_) => misfits.push(name),
        }
    }
    assumptions.add(match holders.len() {
        0 => "The scheduler finds room on the node, where no other pod of the input has exclusive CPUs or memory."
            .to_owned(),
        count => format!(
            "The scheduler finds room on the node, where {} of the input took exclusive CPUs or memory first, in input \
             order: {}.",
            counted(count, "other pod"),
            listed(holders.iter().map(|(name, _)| name))
        ),
    });
    if !misfits.is_empty() {
        assumptions
            .add(format!("The node as described would not have admitted {}, taken to hold nothing.", listed(misfits)));
    }
    holders
}
