//! What each rung came to hold, and why it stopped.

use std::collections::BTreeMap;

use policy_api::{NewMachines, Provisioner, RungState, ZoneCount};
use rustc_hash::FxHashMap;

use super::{cores, usd};
use crate::capacity::{Defect, Obstacle, Route, RungId, Spill, Stop, Want};
use crate::prose::capitalised;

/// For each rung that can give no further node, why; and whether pods came to it after that.
pub(super) type Stops = FxHashMap<RungId, (Stop, bool)>;

pub(super) fn stops(run: &Spill) -> Stops {
    let (fleet, mut stops) = (&run.fleet, Stops::default());
    for scale_up in run.loops.iter().map(|it| &it.scale_up) {
        let id = |index| RungId { index, ..scale_up.rung };
        stops.extend(scale_up.passed.iter().map(|(index, stop)| (id(*index), (stop.clone(), true))));
    }
    let mut left = vec![Vec::<Want>::new(); fleet.world.ladders.len()];
    let mut last_tiers = vec![usize::MAX; left.len()];
    for tally in run.tallies.iter().filter(|tally| tally.left.count > 0) {
        if let Route::Ladder(ladder) = fleet.world.kins[tally.ask.kin].route {
            left[ladder].push(tally.left);
            last_tiers[ladder] = tally.undecided_at.map_or(usize::MAX, |rung| fleet.world.rung(rung).tier);
        }
    }
    for (ladder, own) in fleet.world.ladders.iter().enumerate() {
        for (index, rung) in own.rungs.iter().enumerate() {
            let id = RungId { ladder, index };
            let is_reached = !left[ladder].is_empty() && rung.tier <= last_tiers[ladder];
            // A rung that is full says so, even if the last pods to pass it would not have fitted anyway.
            let is_known = matches!(stops.get(&id), Some((Stop::Obstacle(_), _)));
            let stop = fleet.stop(rung, &[]).filter(|_| !is_known || is_reached);
            let for_left = || fleet.stop(rung, &left[ladder]).filter(|_| is_reached);
            if let Some(stop) = for_left().filter(|it| !is_known || matches!(it, Stop::Obstacle(_))).or(stop) {
                let was_passed = is_reached || stops.contains_key(&id);
                stops.insert(id, (stop, was_passed));
            }
        }
    }
    stops
}

pub(super) fn ladders(run: &Spill, stops: &Stops) -> Vec<policy_api::Ladder> {
    let (fleet, world) = (&run.fleet, &run.fleet.world);
    let mut nodes = FxHashMap::<RungId, Vec<usize>>::default();
    for (id, node) in fleet.nodes.iter().enumerate() {
        node.group
            .and_then(|group| world.rung_of(group))
            .into_iter()
            .for_each(|rung| nodes.entry(rung).or_default().push(id));
    }
    let ladders = world.ladders.iter().enumerate().map(|(ladder, own)| {
        let ids = (0..own.rungs.len()).map(|index| RungId { ladder, index });
        let mut rungs: Vec<_> =
            ids.map(|id| rung(run, id, nodes.get(&id).map_or(&[], Vec::as_slice), stops.get(&id))).collect();
        let fallback = rungs.pop_if(|_| own.has_fallback);
        policy_api::Ladder { name: own.name.to_string(), provisioner: own.provisioner, rungs, fallback }
    });
    ladders.collect()
}

fn rung(run: &Spill, id: RungId, nodes: &[usize], stop: Option<&(Stop, bool)>) -> policy_api::Rung {
    let (fleet, world) = (&run.fleet, &run.fleet.world);
    let (own, new) = (world.rung(id), &nodes[nodes.partition_point(|node| !fleet.is_new(*node))..]);
    let machines = machines(run, new);
    let state = match stop {
        None if new.is_empty() => RungState::NotReached,
        None => RungState::Open,
        Some((Stop::Defect(Defect::Unusable { .. }), _)) => RungState::Unusable,
        Some((Stop::Defect(Defect::Unknown(_)), _)) => RungState::Unknown,
        Some((Stop::Misfit(_), _)) => RungState::Unsuited,
        Some((Stop::Obstacle(Obstacle::Limits(_) | Obstacle::TotalNodes), _)) => RungState::Capped,
        Some((Stop::Obstacle(Obstacle::MaxSize), _)) => RungState::Full,
        Some((Stop::Obstacle(Obstacle::OutOfStock), _)) => RungState::OutOfStock,
    };
    let why = match stop {
        Some((Stop::Defect(Defect::Unusable { reason, why }), _)) => format!("{} ({reason}).", capitalised(why)),
        Some((stop, _)) => format!("{}.", capitalised(fleet.describe(stop))),
        None if new.is_empty() => "No pod came down to it.".to_owned(),
        None => "It took every pod that came to it.".to_owned(),
    };
    let is_choice = own.pools.iter().filter(|pool| world.pools[**pool].name.is_empty()).count() > 1;
    let prices = new.iter().map(|node| fleet.template(*node).price);
    policy_api::Rung {
        name: own.name.clone(),
        key: world.rung_key(id),
        tier: own.tier as u32 + 1,
        new_nodes: new.len() as u32,
        pods: machines.iter().map(|it| it.pods).sum(),
        existing_nodes: (nodes.len() - new.len()) as u32,
        machines,
        is_estimate: is_choice && world.ladders[id.ladder].provisioner != Provisioner::NodeGroups,
        state,
        why,
        provisioned_cores: cores(
            new.iter().map(|node| fleet.template(*node).capacity.cpu).fold(0, i64::saturating_add),
        ),
        usd_per_hour: { prices }.try_fold(0.0, |sum, price| Some(sum + price?)).map(usd),
    }
}

/// By pool, in the order in which they came.
fn machines(run: &Spill, nodes: &[usize]) -> Vec<NewMachines> {
    let (fleet, world) = (&run.fleet, &run.fleet.world);
    let mut all = Vec::<(Option<usize>, NewMachines, BTreeMap<&str, u32>)>::new();
    for (node, like) in nodes.iter().map(|id| (&fleet.nodes[*id], fleet.template(*id))) {
        let pool = world.pool_of[node.template];
        let place = all.iter().rposition(|(own, ..)| *own == pool).unwrap_or_else(|| {
            let machines = NewMachines {
                machine_type: like.machine_type().to_owned(),
                spot: like.is_spot(),
                capacity: like.capacity.amounts(),
                allocatable: like.allocatable.amounts(),
                usd_per_hour: like.price,
                ..NewMachines::default()
            };
            all.push((pool, machines, BTreeMap::new()));
            all.len() - 1
        });
        let (_, machines, zones) = &mut all[place];
        machines.nodes += 1;
        machines.pods += (like.free.pods - node.free.pods) as u32;
        like.zone.into_iter().for_each(|zone| *zones.entry(&world.zones[zone]).or_default() += 1);
    }
    let count = |(zone, nodes): (&str, u32)| ZoneCount { zone: zone.to_owned(), nodes };
    all.into_iter().map(|(_, it, zones)| NewMachines { zones: zones.into_iter().map(count).collect(), ..it }).collect()
}
