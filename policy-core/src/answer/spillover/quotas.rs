//! Each cap's use, and what it means.

use policy_api::{CapacityUse, CappedResource};

use super::rungs::Stops;
use crate::capacity::gke::{self, labels};
use crate::capacity::{Cap, CapSource, Fleet, Obstacle, Room, Stop, Template};
use crate::prose::{counted, listed};

pub(super) fn report(before: &Fleet, after: &Fleet, stops: &Stops) -> Vec<CapacityUse> {
    let caps = &after.world.caps;
    let mut binds = vec![false; caps.limits.len()];
    for (stop, _) in stops.values() {
        if let Stop::Obstacle(Obstacle::Limits(limits)) = stop {
            limits.iter().for_each(|limit| binds[*limit] = true);
        }
    }
    let resource = |id: usize| {
        let (name, most, used) = (&caps.limits[id].resource, caps.limits[id].most, after.used[id]);
        let spelt = |amount| Room::quantity(name, amount).readable(name).to_string();
        CappedResource {
            name: name.to_string(),
            limit: Room::quantity(name, most).to_string(),
            used_before: spelt(before.used[id]),
            used: spelt(used),
            fraction: if most > 0 { (used as f64 / most as f64 * 1e4).round() / 1e4 } else { 1.0 },
            stranded: (binds[id] && used < most).then(|| spelt(most - used)),
        }
    };
    let uses = caps.all.iter().map(|cap| {
        let id = cap.id();
        let (kind, name) = id.split_once('/').unwrap_or((&id, &id));
        CapacityUse {
            name: name.to_owned(),
            kind: kind.to_owned(),
            selector: cap.selector.to_string(),
            enforced: cap.inert.is_none(),
            explanation: explanation(cap, before),
            resources: cap.limits.clone().map(resource).collect(),
        }
    });
    uses.collect()
}

fn explanation(cap: &Cap, before: &Fleet) -> String {
    let world = &before.world;
    if let Some(inert) = &cap.inert {
        return format!("It stops nothing, because {}. {}", inert.why, inert.fix);
    }
    let limits = || cap.limits.clone().map(|id| &world.caps.limits[id]);
    let (real, idle): (Vec<_>, Vec<_>) = limits().partition(|limit| world.counts(&limit.resource));
    let selector = cap.selector.to_string();
    let covered = if selector.is_empty() {
        "all of the cluster's nodes".to_owned()
    } else {
        format!("the nodes with {selector}")
    };
    let mut sentences = vec![match listed(real.iter().map(|it| amount(&it.resource, it.most))) {
        amounts if amounts.is_empty() => format!("It covers {covered}, and limits nothing."),
        amounts => {
            format!("The autoscaler adds no node that would take {covered} past {amounts}, counted on their capacity.")
        }
    }];
    if !idle.is_empty() {
        sentences.push(format!("No node has a resource named {}.", listed(idle.iter().map(|limit| &limit.resource))));
    }
    let rungs = world.ladders.iter().flat_map(|ladder| {
        let is_covered = |index: &usize| {
            world.groups_of(&ladder.rungs[*index]).any(|it| cap.selector.matches(&world.templates[it].labels))
        };
        (0..ladder.rungs.len())
            .filter(is_covered)
            .map(move |index| format!("{} of {}", ladder.describe(index), ladder.name))
    });
    match listed(rungs) {
        rungs if !rungs.is_empty() => sentences.push(format!("It covers {rungs}.")),
        _ if world.ladders.is_empty() => sentences.extend(examples(cap, before)),
        _ => sentences.push("It covers no rung of the input.".to_owned()),
    }
    let over = cap.limits.clone().filter(|id| before.used[*id] > world.caps.limits[*id].most);
    if let over = listed(over.map(|id| &world.caps.limits[id].resource))
        && !over.is_empty()
    {
        sentences.push(format!("The cluster is already over its limit on {over}; nothing is reclaimed."));
    }
    if let CapSource::Quota(quota) = &cap.source
        && let Some(status) = quota.status.as_ref().filter(|status| !status.used.is_empty())
    {
        let is_counted = cap.limits.clone().all(|id| before.used[id] >= world.caps.reported(id));
        let outcome = if is_counted { "which counts" } else { "perhaps by the pods that are placed afresh here" };
        sentences.push(format!("Its status reports {} in use, {outcome}.", status.used.amounts()));
    }
    sentences.join(" ")
}

fn amount(resource: &str, most: i64) -> String {
    if resource == "nodes" { counted(most, "node") } else { format!("{} {resource}", Room::quantity(resource, most)) }
}

/// For a quota with no ladder beside it, how many nodes of a few ordinary types it allows.
fn examples(cap: &Cap, fleet: &Fleet) -> Option<String> {
    let world = &fleet.world;
    let listed_family =
        cap.selector.expressions.iter().find(|rule| rule.key == labels::FAMILY && rule.operator == "In");
    let family = cap.selector.labels.get(labels::FAMILY).or_else(|| Some(listed_family?.values.first()?.as_str()))?;
    let is_ordinary = |name: &str| [4, 8, 16, 32].iter().any(|cores| name == format!("{family}-standard-{cores}"));
    let counts = world.catalogue.all().filter(|it| is_ordinary(&it.name)).filter_map(|machine| {
        let node = Template { capacity: gke::capacity_of(machine), ..Template::default() };
        let limits = cap.limits.clone().map(|id| &world.caps.limits[id]);
        let nodes = limits.filter_map(|limit| limit.most.checked_div(node.cost(&limit.resource))).min()?;
        Some(format!("{} of {}", counted(nodes, "node"), machine.name))
    });
    let counts: Vec<_> = counts.collect();
    (!counts.is_empty()).then(|| format!("That is {}.", counts.join(", or ")))
}
