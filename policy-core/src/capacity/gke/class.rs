//! A ComputeClass as a ladder (`computeclass/organizer.go`).

use std::cmp::Reverse;

use policy_api::{Provisioner, Unanswerable};

use super::shadow::Owners;
use super::{Shape, labels, machines};
use crate::capacity::expander::Expander;
use crate::capacity::ladder::{Pool, PoolId};
use crate::capacity::{Defect, Kin, Ladder, Rung, World};
use crate::model::capacity::{Accelerator, ComputeClass, Priority};
use crate::model::{Cluster, Name, Object};
use crate::prose::{clipped, listed};

/// The reason in the status of a class whose rung has no pool, and may create none.
pub(crate) const NO_POOL: &str = "NapDisabledAndNoMatchingNodegroups";

pub(in crate::capacity) fn add_ladder(
    world: &mut World,
    class: &Object<ComputeClass>,
    cluster: &Cluster,
    zones: &[Name],
) -> Result<(), Unanswerable> {
    let mut scores: Vec<_> = class.priorities.iter().filter_map(|rung| rung.score.map(Reverse)).collect();
    scores.sort_unstable();
    scores.dedup();
    let tier = |index, rung: &Priority| {
        rung.score.and_then(|score| scores.binary_search(&Reverse(score)).ok()).unwrap_or(index)
    };
    let open = if wants_arm(world, class) { "e2 or c4a" } else { "e2" };
    let mut rungs: Vec<_> = (class.priorities.iter().enumerate())
        .map(|(index, rung)| Rung { name: name(rung, open), tier: tier(index, rung), ..Rung::default() })
        .collect();
    let last_resort = Priority { settings: class.defaults.clone(), ..Priority::default() };
    let has_fallback = class.scales_up_anyway || rungs.is_empty();
    if has_fallback {
        let tier = rungs.iter().map(|rung| rung.tier + 1).max().unwrap_or(0);
        rungs.push(Rung { name: format!("any other pool, or {open}"), tier, ..Rung::default() });
    }
    let priorities: Vec<_> = class.priorities.iter().chain([&last_resort]).take(rungs.len()).collect();

    adopt_existing(world, class, &priorities, &mut rungs);
    let owners = Owners::new(class, &rungs, &world.catalogue);
    for (index, priority) in priorities.into_iter().enumerate() {
        let defect = match would_be_pools(world, class, priority, cluster, zones)? {
            Ok(pools) => owners.share(index, class, pools, &mut rungs),
            Err(defect) => Some(defect),
        };
        rungs[index].defect = defect;
    }
    rungs.iter_mut().filter(|rung| !rung.pools.is_empty()).for_each(|rung| rung.defect = None);
    if !class.unmodelled.is_empty() {
        world.unmodelled.add(format!(
            "Not modelled in {}, whose rungs are taken to have stock: {}.",
            class.head,
            class.unmodelled.join(", ")
        ));
    }
    if class.is_autopilot {
        world.unmodelled.add(format!(
            "{} uses Autopilot, which orders and sizes nodes within a rung in a way that is not known, and may bill by \
             the pod. The sizes and costs here are a Standard cluster's.",
            class.head
        ));
    }
    let (name, expanders) = (class.name().clone(), vec![Expander::GkePrice]);
    world.add_ladder(Ladder { name, provisioner: Provisioner::ComputeClass, rungs, has_fallback, expanders });
    Ok(())
}

/// Each pool of the class joins the first tier that it matches.
fn adopt_existing(world: &mut World, class: &Object<ComputeClass>, priorities: &[&Priority], rungs: &mut [Rung]) {
    let mut unbounded = Vec::new();
    for (id, pool) in world.pools.iter().enumerate().filter(|(_, pool)| !pool.name.is_empty() && pool.rung.is_none()) {
        let node = &world.templates[pool.groups.start];
        let is_named = priorities.iter().any(|rung| rung.node_pools.contains(&pool.name));
        let is_ours = match node.labels.get(labels::CLASS) {
            Some(own) => own == class.name(),
            None => class.name() == super::cluster::DEFAULT_CLASS && is_named,
        };
        let takes = |index: &usize| machines::takes(priorities[*index], &pool.name, node, &world.catalogue);
        if let Some(index) = (0..rungs.len()).filter(|_| is_ours).filter(takes).min_by_key(|index| rungs[*index].tier) {
            rungs[index].pools.push(id);
            unbounded.extend(pool.max_nodes.is_none().then_some(&pool.name));
        }
    }
    if !unbounded.is_empty() {
        world.assumptions.add(format!("These node pools are autoscaled, with no maximum size: {}.", listed(unbounded)));
    }
}

/// Each with its machine type. The outer error is for a limit of podfit's.
fn would_be_pools(
    world: &mut World,
    class: &Object<ComputeClass>,
    rung: &Priority,
    cluster: &Cluster,
    zones: &[Name],
) -> Result<Result<Vec<(PoolId, Name)>, Defect>, Unanswerable> {
    if let Some(family) = &rung.pod_family {
        return Ok(Err(Defect::Unknown(format!(
            "Autopilot picks the nodes for podFamily {family}, in an unknown order"
        ))));
    }
    if !rung.node_pools.is_empty() {
        let (pools, label) = (listed(&rung.node_pools), labels::CLASS);
        return Ok(Err(if world.pools.iter().any(|pool| rung.node_pools.contains(&pool.name)) {
            Defect::Unusable {
                reason: NO_POOL,
                why: format!("{pools} lacks the label {label}={}, or is an earlier rung's", class.name()),
            }
        } else {
            Defect::Unknown(format!(
                "the input does not show the nodes of {pools}; add its Nodes, or the Scenario's nodeGroups"
            ))
        }));
    }
    let mut machines = match machines::candidates(rung, &world.catalogue) {
        Ok(_) if !class.creates_pools => {
            let why = "the class's nodePoolAutoCreation is off, and no pool of the input belongs to it".to_owned();
            return Ok(Err(Defect::Unusable { reason: NO_POOL, why }));
        }
        Ok(machines) => machines,
        Err(defect) => return Ok(Err(defect)),
    };
    if machines::is_open(rung) && wants_arm(world, class) {
        machines.extend(machines::for_arm(rung, &world.catalogue));
    }
    let zones = if rung.settings.zones.is_empty() { zones } else { &rung.settings.zones };
    let pools = machines.iter().map(|machine| {
        let shape = Shape {
            machine,
            class: Some(class.name()),
            is_spot: rung.spot == Some(true),
            is_flex_start: rung.is_flex_start,
            gpu: rung.gpu.clone().unwrap_or_default(),
            tpu: rung.tpu.clone().unwrap_or_default(),
            settings: rung.settings.clone(),
            is_ubuntu: class.is_ubuntu,
            streams_images: class.streams_images,
            taints_arm: class.taints_arm,
            labels: class
                .labels
                .with(rung.labels.iter())
                .with([(labels::POOL, format!("nap-{}", machine.name).as_str())]),
            taints: [&class.taints[..], &rung.taints].concat(),
        };
        let groups = shape.groups(zones, cluster, &mut world.assumptions);
        let pool = Pool { slice: machines::slice(machine, &shape.tpu), ..Pool::default() };
        Ok((world.add_pool(pool, groups)?, machine.name.clone()))
    });
    Ok(Ok(pools.collect::<Result<_, Unanswerable>>()?))
}

fn wants_arm(world: &World, class: &Object<ComputeClass>) -> bool {
    let is_ours = |kin: &&Kin| kin.class.as_ref() == Some(class.name());
    world.kins.iter().filter(is_ours).any(|kin| kin.needs.only_value(labels::ARCH) == Some("arm64"))
}

/// `open` names the families of a rung that leaves them to GKE.
fn name(rung: &Priority, open: &str) -> String {
    let accelerator = |it: &Accelerator| {
        let model = it.model.as_deref().unwrap_or("any accelerator");
        it.count.map_or(model.to_owned(), |count| format!("{count} × {model}"))
    };
    let accelerators = rung.gpu.iter().chain(&rung.tpu).map(accelerator);
    let machine = rung.machine_type.as_ref().or(rung.family.as_ref()).or(rung.pod_family.as_ref());
    let pools = rung.node_pools.iter().take(1).map(|_| listed(&rung.node_pools));
    let mut parts: Vec<_> = machine.map(|name| clipped(name)).into_iter().chain(accelerators).chain(pools).collect();
    parts.extend(parts.is_empty().then(|| open.to_owned()));
    parts.extend((rung.min_cores > 0).then(|| format!("{}+ cores", rung.min_cores)));
    parts.extend((rung.min_memory > 0).then(|| format!("{}+ GiB", rung.min_memory)));
    parts.extend((rung.spot == Some(true)).then(|| "Spot".to_owned()));
    parts.extend(rung.is_flex_start.then(|| "flex-start".to_owned()));
    parts.join(", ")
}
