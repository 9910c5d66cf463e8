//! The nodes and node groups that exist: the input's Nodes, and the Scenario's `nodeGroups`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use policy_api::{Provisioner, Unanswerable};

use super::expander::Expander;
use super::gke::{self, labels};
use super::ladder::{Ladder, Pool, Rung};
use super::priorities::Priorities;
use super::template::TemplateId;
use super::{Template, World};
use crate::limits;
use crate::model::capacity::StatedGroup;
use crate::model::{Cluster, Labels, Name};
use crate::prose::{clipped, did_you_mean, listed};

pub(super) fn add_existing(world: &mut World, cluster: &Cluster, zones: &[Name]) -> Result<(), Unanswerable> {
    let mut nodes: Vec<_> = cluster.nodes.values().collect();
    nodes.sort_by_key(|node| node.name());
    // By pool and zone, the places in `world.nodes`.
    let mut pools = BTreeMap::<Name, BTreeMap<_, Vec<usize>>>::new();
    for node in nodes.into_iter().filter(|node| node.head.meta.labels.get("type") != Some("virtual-kubelet")) {
        let mut template = Template::of_node(node, cluster);
        let machine = world.catalogue.get(template.machine_type());
        template.price = machine.and_then(|it| if template.is_spot() { it.spot_price } else { it.price });
        let id = world.add_template(template, None);
        let template = &world.templates[id];
        if let Some(pool) = template.pool() {
            pools.entry(pool.into()).or_default().entry(template.zone).or_default().push(world.nodes.len());
        }
        world.nodes.push((id, None));
    }

    let stated: BTreeMap<_, _> = cluster.scenario.capacity.node_groups.iter().map(|it| (&it.name, it)).collect();
    for (name, by_zone) in &pools {
        // The first node of a group stands for all of it.
        let mut groups = by_zone.values().map(|members| world.templates[world.nodes[members[0]].0].sibling()).collect();
        stated.get(name).into_iter().for_each(|stated| amend(&mut groups, stated));
        let id = world.add_pool(pool(name, stated.get(name).copied()), groups)?;
        for (group, members) in world.pools[id].groups.clone().zip(by_zone.values()) {
            members.iter().for_each(|node| world.nodes[*node].1 = Some(group));
        }
        stated.get(name).map_or(Ok(()), |stated| add_nodes(world, id, stated))?;
    }
    for (name, stated) in stated.into_iter().filter(|(name, _)| !pools.contains_key(*name)) {
        let groups = groups_of(stated, world, cluster, zones).map_err(|why| refusal(stated, &why))?;
        let id = world.add_pool(pool(name, Some(stated)), groups)?;
        add_nodes(world, id, stated)?;
    }
    Ok(())
}

/// Adds what the Scenario says of a group to what its Nodes show.
fn amend(groups: &mut Vec<Template>, stated: &StatedGroup) {
    for zone in &stated.zones {
        if let Some(like) =
            groups.first().filter(|_| groups.iter().all(|it| it.labels.get(labels::ZONES[0]) != Some(zone)))
        {
            let labels = like.labels.with(labels::ZONES.map(|key| (key, zone.as_str())));
            groups.push(Template { labels, ..like.clone() });
        }
    }
    for group in groups {
        let class = stated.compute_class.as_deref().map(|class| (labels::CLASS, class));
        group.labels = group.labels.with(stated.labels.iter().chain(class));
        group.taints.extend(stated.taints.iter().cloned());
    }
}

fn pool(name: &Name, stated: Option<&StatedGroup>) -> Pool {
    let max_nodes = stated.and_then(|it| it.max_nodes).map(|most| most.clamp(0, u32::MAX.into()) as u32);
    Pool { name: name.clone(), max_nodes, ..Pool::default() }
}

fn refusal(stated: &StatedGroup, why: &str) -> Unanswerable {
    Unanswerable::new(format!("the Scenario's node group {:?} {why}", clipped(&stated.name)))
}

fn groups_of(
    stated: &StatedGroup,
    world: &mut World,
    cluster: &Cluster,
    zones: &[Name],
) -> Result<Vec<Template>, String> {
    if stated.name.is_empty() {
        return Err("needs a name".to_owned());
    }
    let name = stated.machine_type.as_ref().ok_or("needs a machineType, or one of its Nodes in the input")?;
    let machine = world.catalogue.get(name).ok_or_else(|| {
        let hint = did_you_mean(name, world.catalogue.all().map(|it| it.name.as_str()));
        format!("has the machine type {}, which is neither in the catalogue nor in machineTypes{hint}", clipped(name))
    })?;
    let class = stated.compute_class.as_deref().or(stated.labels.get(labels::CLASS));
    // Which cloud it is on is known only for Compute Engine's types.
    let keys = Template::POOL_LABELS.into_iter().filter(|key| !machine.is_built_in || *key == labels::POOL);
    let pool_labels = Labels::default().with(keys.map(|key| (key, stated.name.as_str())).chain(stated.labels.iter()));
    let shape = gke::Shape {
        is_spot: stated.spot,
        class,
        labels: pool_labels,
        taints: stated.taints.clone(),
        ..gke::Shape::of(&machine)
    };
    let zones = if stated.zones.is_empty() { zones } else { &stated.zones };
    Ok(shape.groups(zones, cluster, &mut world.assumptions))
}

/// Those that the Scenario counts, spread over the pool's zones.
fn add_nodes(world: &mut World, pool: usize, stated: &StatedGroup) -> Result<(), Unanswerable> {
    let room = limits::PLACED_PODS as usize - world.nodes.len().min(limits::PLACED_PODS as usize);
    let count = usize::try_from(stated.nodes).ok().filter(|count| *count <= room);
    let count = count.ok_or_else(|| refusal(stated, &format!("needs from 0 to {room} nodes")))?;
    let groups = world.pools[pool].groups.clone().cycle().take(count);
    world.nodes.extend(groups.map(|group: TemplateId| (group, Some(group))));
    Ok(())
}

/// The groups that belong to no class, and that the Scenario or the priority expander's map says are autoscaled.
pub(super) fn add_ladder(world: &mut World, cluster: &Cluster) {
    let stated: rustc_hash::FxHashSet<_> = cluster.scenario.capacity.node_groups.iter().map(|it| &it.name).collect();
    let priorities = priorities(world, cluster);
    let level = |pool: &Pool| priorities.as_ref().and_then(|priorities| priorities.of(&pool.name));
    let is_free = |pool: &Pool| {
        let is_classless = world.templates[pool.groups.start].labels.get(labels::CLASS).is_none();
        pool.rung.is_none() && is_classless && (stated.contains(&pool.name) || level(pool).is_some())
    };
    let mut pools: Vec<_> = world.pools.iter().enumerate().filter(|(_, pool)| is_free(pool)).collect();
    // A group that no pattern lists comes last.
    pools.sort_by_cached_key(|(_, pool)| Reverse(level(pool)));
    let tiers = pools.chunk_by(|(_, a), (_, b)| level(a) == level(b)).enumerate();
    let rungs: Vec<_> = (tiers.flat_map(|(tier, pools)| pools.iter().map(move |pool| (tier, pool))))
        .map(|(tier, (id, pool))| Rung { name: pool.name.to_string(), tier, pools: vec![*id], ..Rung::default() })
        .collect();
    let unbounded = listed(pools.iter().filter(|(_, pool)| pool.max_nodes.is_none()).map(|(_, pool)| &pool.name));
    let names: Vec<_> = pools.iter().map(|(_, pool)| pool.name.as_str()).collect();
    let unmatched = listed(priorities.iter().flat_map(|it| it.unmatched(&names)).map(clipped));
    if !unbounded.is_empty() {
        world.assumptions.add(format!("These node groups are autoscaled, with no maximum size: {unbounded}."));
    }
    if !unmatched.is_empty() {
        world.assumptions.add(format!("No node group matches these patterns of the priority expander: {unmatched}."));
    }
    if rungs.is_empty() {
        return;
    }
    let default = if gke::is_in_use(cluster) { Expander::GkePrice } else { Expander::LeastWaste };
    let expanders = if world.flags.expanders.is_empty() { vec![default] } else { world.flags.expanders.clone() };
    let name = "node-groups".into();
    world.add_ladder(Ladder { name, provisioner: Provisioner::NodeGroups, rungs, has_fallback: false, expanders });
}

/// A map that is broken, or that the autoscaler does not use, filters nothing.
fn priorities(world: &mut World, cluster: &Cluster) -> Option<Priorities> {
    const MAP: &str = "ConfigMap cluster-autoscaler-priority-expander";
    let turn = world.flags.expanders.iter().position(|expander| *expander == Expander::Priority);
    let Some(text) = &cluster.provisioning.expander_priorities else {
        turn.inspect(|_| world.assumptions.add(format!("There is no {MAP}, so all node groups rank alike.")));
        return None;
    };
    match turn {
        Some(0) => {}
        Some(_) => world.unmodelled.add("The priority expander is taken to come first in --expander."),
        None if cluster.scenario.capacity.autoscaler_flags.is_none() => {
            world.assumptions.add("The autoscaler runs with --expander=priority, and a node group's id is its name.");
        }
        None => {
            world.unmodelled.add(format!("{MAP} has no effect, because --expander does not name priority."));
            return None;
        }
    }
    let ignored = |why: &String| world.unmodelled.add(format!("The autoscaler ignores {MAP}: {why}."));
    Priorities::read(text).inspect_err(ignored).ok()
}
