//! `podfit spillover`: where the pods end once the node autoscaler has done all that it will.

mod quotas;
mod rungs;
mod story;

use std::rc::Rc;

use policy_api::{
    Basis, CapacityTotals, Header, ObjectName, PlacedWorkload, SpilloverReport, SpilloverRequest, Unanswerable,
};

use crate::admission::Applied;
use crate::capacity::{self, Ask, Demand, Fleet, Room, Route, Spill, Tally, World};
use crate::model::Assumptions;
use crate::prose::listed;

pub(super) fn answer(applied: &Applied, request: &SpilloverRequest) -> Result<SpilloverReport, Unanswerable> {
    require_subject(applied)?;
    let what_if = applied.cluster.scenario.capacity.what_if_under(&request.what_if);
    let mut notes = Assumptions::default();
    let machine_types = request.catalogue.as_ref().map(|file| capacity::catalogue_file::read(file, &mut notes));
    let machine_types = machine_types.transpose()?.unwrap_or_default();
    let world = Rc::new(World::new(applied, &what_if, &machine_types)?);
    let demand = Demand::new(&world, applied, &what_if)?;
    let before = Fleet::new(Rc::clone(&world), applied);
    let run = capacity::spill(before.clone(), demand.asks(applied)?)?;
    let sweep = request.sweep.as_ref().map(|sweep| capacity::sweep(&before, applied, &demand, sweep)).transpose()?;

    let stops = rungs::stops(&run);
    let classes = rungs::ladders(&run, &stops);
    let workloads: Vec<_> = run.tallies.iter().map(|tally| workload(tally, &run, applied)).collect();
    let sum = |count: fn(&PlacedWorkload) -> u32| workloads.iter().map(count).sum();
    let is_estimate =
        classes.iter().flat_map(|class| class.all_rungs()).any(|rung| rung.is_estimate && rung.new_nodes > 0);
    let header = super::header(applied.cluster.release, assumptions(notes, &run, applied, request));
    let mut report = SpilloverReport {
        header: Header { basis: if is_estimate { Basis::Estimate } else { Basis::Source }, ..header },
        summary: String::new(),
        quotas: quotas::report(&before, &run.fleet, &stops),
        asked_pods: sum(|it| it.replicas - it.refused),
        pods_on_existing_nodes: sum(|it| it.on_existing_nodes),
        pending_pods: sum(|it| it.pending),
        undecided_pods: sum(|it| it.undecided),
        steps: story::steps(&run),
        loops: run.loops.len() as u32,
        totals: totals(&run),
        notes: story::notes(&run, is_estimate),
        classes,
        workloads,
        sweep,
    };
    report.summary = story::summary(&report);
    Ok(report)
}

fn require_subject(applied: &Applied) -> Result<(), Unanswerable> {
    let cluster = &applied.cluster;
    if let Some(refusal) = capacity::refusal(cluster) {
        return Err(Unanswerable::new(refusal));
    }
    if let Some(source) = cluster.sources.iter().find(|source| source.unreadable > 0) {
        let message = format!("{} has a document that cannot be read, and `podfit check` says where", source.name);
        return Err(Unanswerable::new(message));
    }
    let selects_class = |pod: &crate::model::Pod| pod.spec.node_selector.get(capacity::gke::labels::CLASS).is_some();
    if World::is_in(cluster)
        || !cluster.provisioning.quotas.is_empty()
        || applied.fates.iter().filter_map(|fate| fate.pod.as_ref()).any(selects_class)
    {
        return Ok(());
    }
    Err(SpilloverRequest::without_subject())
}

fn workload(tally: &Tally, run: &Spill, applied: &Applied) -> PlacedWorkload {
    let (row, kin) = (&applied.cluster.rows[tally.ask.kin], &run.fleet.world.kins[tally.ask.kin]);
    let pending = tally.pending(&run.fleet);
    let event = match kin.route {
        Route::Ladder(ladder) if pending > 0 => Some(run.fleet.event(ladder, &tally.left)),
        _ => None,
    };
    PlacedWorkload {
        object: ObjectName {
            kind: row.head().kind.to_string(),
            namespace: row.namespace.to_string(),
            name: row.workload.name().to_string(),
        },
        class: kin.class.as_deref().map(str::to_owned),
        requests: Room { pods: 0, ..kin.requests }.amounts(),
        replicas: tally.ask.replicas,
        refused: tally.ask.replicas - tally.ask.admitted,
        on_existing_nodes: tally.on_existing_nodes,
        on_new_nodes: tally.on_new_nodes(),
        pending,
        undecided: tally.undecided(&run.fleet),
        event,
        why: story::why_left(tally, &run.fleet),
    }
}

fn cores(milli: i64) -> f64 {
    milli as f64 / 1000.0
}

fn usd(amount: f64) -> f64 {
    (amount * 1e4).round() / 1e4
}

fn totals(run: &Spill) -> CapacityTotals {
    let fleet = &run.fleet;
    let new = || (fleet.world.nodes.len()..fleet.nodes.len()).map(|id| (&fleet.nodes[id], fleet.template(id)));
    CapacityTotals {
        new_nodes: new().count() as u32,
        requested_cores: cores(new().map(|(node, like)| like.free.cpu - node.free.cpu).fold(0, i64::saturating_add)),
        provisioned_cores: cores(new().map(|(_, like)| like.capacity.cpu).fold(0, i64::saturating_add)),
        usd_per_hour: usd(run.usd_per_hour()),
        unpriced_nodes: new().filter(|(_, like)| like.price.is_none()).count() as u32,
        prices: fleet.world.catalogue.prices(),
    }
}

fn assumptions(
    mut assumptions: Assumptions,
    run: &Spill,
    applied: &Applied,
    request: &SpilloverRequest,
) -> Assumptions {
    let (world, cluster) = (&run.fleet.world, &applied.cluster);
    if world.nodes.is_empty() {
        assumptions.add("No node is in the input, so the cluster starts with none.");
    }
    if !run.tallies.is_empty() {
        assumptions.add("All pods are pending at once, and none preempts another. Pods that come a few at a time get smaller nodes.");
        world.assumptions.clone().into_list().into_iter().for_each(|assumption| assumptions.add(assumption));
    }
    for Ask { kin, replicas, .. } in run.tallies.iter().map(|tally| &tally.ask) {
        let written = applied.fates[*kin].replicas;
        if *replicas != written && *replicas == capacity::scaled_replicas(*kin, applied) {
            let head = cluster.rows[*kin].head();
            assumptions.add(format!("Its autoscaler's range takes {head} from {written} to {replicas} replicas."));
        }
    }
    let kins = || run.tallies.iter().map(|tally| &world.kins[tally.ask.kin]);
    if kins().any(|kin| kin.route == Route::Fixed) {
        assumptions.add("Nodes of no class are not autoscaled. The Scenario's capacity.nodeGroups says which are.");
    }
    if kins().any(|kin| kin.class.as_deref() == Some("default"))
        && cluster.scenario.capacity.default_compute_class.is_none()
    {
        assumptions.add(
            "The cluster's default ComputeClass setting is on, so pods that select no class use the one named default.",
        );
    }
    if kins().any(|kin| kin.requests.gpus > 0 || kin.requests.tpus > 0) {
        assumptions.add("A pod that requests a GPU or TPU tolerates the taint of such nodes without saying so.");
    }
    let is_left_out = |(kin, row): &(&capacity::Kin, &crate::model::Row)| {
        kin.is_movable && kin.route == Route::Elsewhere && cluster.reports_on(&row.namespace)
    };
    let elsewhere = listed(world.kins.iter().zip(&cluster.rows).filter(is_left_out).map(|(_, row)| row.head()));
    if !elsewhere.is_empty() {
        assumptions.add(format!("These select no one class, and run on nodes that are not in the input: {elsewhere}."));
    }
    super::assume_release(applied, &request.options, &mut assumptions);
    assumptions
}
