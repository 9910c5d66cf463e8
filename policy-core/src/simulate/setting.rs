//! The nodes that a simulation runs on, and what it assumes of them.

use std::rc::Rc;

use policy_api::{Provisioner, Unanswerable};

use super::clock::{self, MINUTE, Seconds, span};
use crate::admission::Applied;
use crate::capacity::live::Site;
use crate::capacity::{self, Defect, World};
use crate::model::Assumptions;
use crate::prose::{capitalised, counted};

const NODE_STARTUP: Seconds = 2 * MINUTE;

/// Absent where the input has no nodes for the workload, which is the one of this row.
pub(super) fn site(
    applied: &Applied,
    row: usize,
    assumptions: &mut Assumptions,
) -> Result<Option<Rc<Site>>, Unanswerable> {
    let refusal = capacity::refusal(&applied.cluster);
    if !World::is_in(&applied.cluster) {
        refusal.iter().for_each(|why| assumptions.add(format!("Nodes are not simulated. {}.", capitalised(why))));
        return Ok(None);
    }
    let stated = &applied.cluster.scenario.capacity;
    let time = |text: Option<&str>, field| text.map(|text| clock::parse(text, field)).transpose();
    let startup = time(stated.node_startup.as_deref(), "capacity.nodeStartup")?;
    let after = time(stated.scale_down_after.as_deref(), "capacity.scaleDownAfter")?;
    match (Site::new(applied, row, startup.unwrap_or(NODE_STARTUP), after)?, refusal) {
        (Ok(_), Some(refusal)) => Err(Unanswerable::new(refusal)),
        (Ok(site), None) => {
            assume(&site, applied, assumptions);
            Ok(Some(Rc::new(site)))
        }
        (Err(why), refusal) => {
            let why = refusal.map_or(why, |refusal| format!("{}.", capitalised(refusal)));
            assumptions.add(format!("Nodes are not simulated. {why}"));
            Ok(None)
        }
    }
}

fn assume(site: &Site, applied: &Applied, assumptions: &mut Assumptions) {
    let (world, cluster) = (&site.fleet.world, &applied.cluster);
    match site.ladder {
        Some(ladder) => assume_ladder(site, ladder, applied, assumptions),
        None => assumptions.add(format!(
            "The cluster has the input's {} and no other, and nothing adds one for this workload. The Scenario's \
             capacity.nodeGroups says which are autoscaled.",
            counted(world.nodes.len(), "node")
        )),
    }
    assumptions.add("Pods do not contend for a node's CPU: each gets all that it wants, up to its limit.");
    if cluster.rows.iter().filter(|row| !row.is_overridden).count() > 1 {
        assumptions.add("The input's other workloads keep their replicas and sizes, and no pod preempts another.");
    }
    let lists = [&world.assumptions, &world.unmodelled].map(|list| list.clone().into_list());
    lists.into_iter().flatten().for_each(|assumption| assumptions.add(assumption));
    if site.ladder.is_some() || (0..world.nodes.len()).any(|node| site.fleet.template(node).price.is_some()) {
        assumptions.add(format!("The cost is that of all nodes. {}.", world.catalogue.prices()));
    }
}

fn assume_ladder(site: &Site, id: usize, applied: &Applied, assumptions: &mut Assumptions) {
    let (world, cluster) = (&site.fleet.world, &applied.cluster);
    let ladder = &world.ladders[id];
    assumptions.add("The run starts with the nodes that its first pods need.");
    if cluster.scenario.capacity.node_startup.is_none() {
        assumptions.add(format!("A new node takes pods {} after it is asked for.", span(site.node_startup)));
    }
    if let Some(policy) = site.policies[id] {
        let own = if world.nodes.is_empty() { "" } else { " The input's own nodes stay." };
        assumptions.add(format!(
            "An added node goes once it has been at most {:.0}% requested for {}, if its pods fit elsewhere.{own}",
            policy.threshold * 100.0,
            span(policy.unneeded_time)
        ));
    }
    if ladder.provisioner == Provisioner::Karpenter {
        assumptions.add("Karpenter's consolidation is not modelled: its nodes go as Cluster Autoscaler's would.");
    }
    if cluster.provisioning.classes.iter().any(|class| class.migrates && *class.name() == ladder.name) {
        assumptions.add("activeMigration is not modelled: a node of a later rung stays for as long as it is needed.");
    }
    for (index, rung) in ladder.rungs.iter().enumerate() {
        if let Some(Defect::Unknown(why)) = &rung.defect {
            let rung = ladder.describe(index);
            assumptions.add(format!("Pods that come to {rung} find a node at once, and it is not counted: {why}."));
        }
    }
    for cap in &world.caps.all {
        cap.inert.iter().for_each(|it| assumptions.add(format!("The autoscaler ignores {}: {}.", cap.id(), it.why)));
    }
}
