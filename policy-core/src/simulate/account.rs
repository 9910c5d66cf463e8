//! What a run reports of its nodes: their series, events and figures, and the limits that it met.

use std::rc::Rc;

use policy_api::{Bound, BoundKind, CapacitySummary, EventKind};

use super::clock::{HOUR, Seconds, when};
use super::events::Log;
use super::plan::Plan;
use super::watch::Spell;
use super::words::rounded;
use crate::capacity::live::{Outlook, Removal, Site};
use crate::capacity::{Fleet, Obstacle, ScaleUp, Stop, Want};
use crate::prose::{capitalised, counted, listed};

/// Rungs that have a series of their own. Later ones count among the other nodes.
const PLOTTED_RUNGS: usize = 16;
/// Limits that the summary lists.
const BOUNDS: usize = 20;

/// The columns of a sync, in the order of [`Account::row`]. The nodes by rung follow.
pub(super) const NODES: usize = 0;
pub(super) const PENDING: usize = 1;
pub(super) const REFUSED: usize = 2;
pub(super) const USD: usize = 3;
pub(super) const RUNGS: usize = 4;

/// A time in which pods had no node, and none was coming.
struct Standstill {
    since: Seconds,
    most_pods: u32,
    why: String,
}

pub(super) struct Account {
    site: Rc<Site>,
    step: Seconds,
    end: Seconds,
    pub(super) row: Vec<f64>,
    unpriced: f64,
    /// The first four columns and `unpriced`, each times the seconds that it held.
    sums: [f64; 5],
    node_extremes: [u32; 2],
    most_pending: u32,
    pub(super) drained_pods: u64,
    bounds: Vec<Bound>,
    /// The rung that first took nodes for a capped one.
    spilled_to: Option<String>,
    /// The rungs known to be capped since a node last went.
    capped: Vec<usize>,
    standstill: Option<Standstill>,
    pub(super) stuck: Spell,
    /// For the first standstill.
    pub(super) why_stuck: String,
    pub(super) refused: Spell,
}

impl Account {
    pub(super) fn new(plan: &Plan, site: Rc<Site>) -> Self {
        let rungs = site.ladder.map_or(0, |ladder| site.fleet.world.ladders[ladder].rungs.len().min(PLOTTED_RUNGS));
        Self {
            site,
            step: plan.hpa_settings.sync_period,
            end: plan.duration,
            row: vec![0.0; RUNGS + rungs + 1],
            unpriced: 0.0,
            sums: [0.0; 5],
            node_extremes: [u32::MAX, 0],
            most_pending: 0,
            drained_pods: 0,
            bounds: Vec::new(),
            spilled_to: None,
            capped: Vec::new(),
            standstill: None,
            stuck: Spell::default(),
            why_stuck: String::new(),
            refused: Spell::default(),
        }
    }

    /// Of the columns from [`RUNGS`] on.
    pub(super) fn rung_names(&self) -> Vec<String> {
        let ladder = self.site.ladder.map(|ladder| &self.site.fleet.world.ladders[ladder]);
        let rungs = (0..self.row.len() - RUNGS - 1).filter_map(|index| Some(ladder?.describe(index)));
        rungs.chain([if ladder.is_some() { "other nodes" } else { "existing nodes" }.to_owned()]).collect()
    }

    /// Once nodes may have come or gone.
    pub(super) fn count(&mut self, fleet: &Fleet) {
        let others = self.row.len() - 1;
        self.row.fill(0.0);
        (self.row[NODES], self.unpriced) = (fleet.nodes.len() as f64, 0.0);
        for (id, node) in fleet.nodes.iter().enumerate() {
            let rung = node.group.and_then(|group| fleet.world.rung_of(group));
            let own = rung.filter(|rung| Some(rung.ladder) == self.site.ladder);
            self.row[own.map_or(others, |rung| others.min(RUNGS + rung.index))] += 1.0;
            match fleet.template(id).price {
                Some(price) => self.row[USD] += price,
                None => self.unpriced += 1.0,
            }
        }
    }

    /// At every sync.
    #[inline]
    pub(super) fn observe(&mut self, now: Seconds, pending: u32, refused: u32) {
        let (step, nodes) = (self.step.min(self.end - now), self.row[NODES] as u32);
        (self.row[PENDING], self.row[REFUSED]) = (pending.into(), refused.into());
        let values = self.row[..RUNGS].iter().chain([&self.unpriced]);
        self.sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * step as f64);
        self.node_extremes = [self.node_extremes[0].min(nodes), self.node_extremes[1].max(nodes)];
        self.most_pending = self.most_pending.max(pending);
        self.stuck.note(self.is_stuck(), now, step);
        self.refused.note(refused > 0, now, step);
    }

    pub(super) fn is_stuck(&self) -> bool {
        self.standstill.is_some()
    }

    /// Keeps the first of each kind. `words` gives its name and a sentence.
    #[inline]
    pub(super) fn note_first(&mut self, now: Seconds, kind: BoundKind, words: impl FnOnce() -> (String, String)) {
        if self.bounds.iter().all(|bound| bound.kind != kind) {
            let (name, message) = words();
            self.bounds.push(Bound { kind, time: now as u32, name, message });
        }
    }

    pub(super) fn note_outlook(&mut self, now: Seconds, outlook: &Outlook, fleet: &Fleet, log: &mut Log) {
        if let Outlook::Stuck(wants) = outlook {
            return self.note_stuck(now, wants, fleet, log);
        }
        self.end_standstill(now, log);
        if let Outlook::ScaleUp(scale_up) = outlook {
            let spills = self.note_passed(now, scale_up, fleet, log);
            let kind = if spills { EventKind::Spillover } else { EventKind::NodesAdded };
            log.add_lasting([now, (now + self.site.node_startup).min(self.end)], kind, fleet.tell(scale_up));
        }
    }

    /// Tells whether the scale-up passed over a rung that is capped.
    pub(super) fn note_passed(&mut self, now: Seconds, scale_up: &ScaleUp, fleet: &Fleet, log: &mut Log) -> bool {
        let mut spills = false;
        for (rung, stop) in &scale_up.passed {
            spills |= self.note_stop(now, *rung, stop, fleet, log);
        }
        if spills && self.spilled_to.is_none() {
            self.spilled_to = Some(fleet.world.ladders[scale_up.rung.ladder].describe(scale_up.rung.index));
        }
        spills
    }

    /// Tells whether it is a cap that stops the rung.
    fn note_stop(&mut self, now: Seconds, index: usize, stop: &Stop, fleet: &Fleet, log: &mut Log) -> bool {
        let (Stop::Obstacle(obstacle), Some(ladder)) = (stop, self.site.ladder) else { return false };
        if self.capped.contains(&index) {
            return true;
        }
        self.capped.push(index);
        let rung = fleet.world.ladders[ladder].describe(index);
        let message = format!("{} can grow no more: {}.", capitalised(&rung), fleet.describe(stop));
        let name = match obstacle {
            Obstacle::Limits(limits) => listed(limits.iter().map(|limit| fleet.world.caps.describe(*limit))),
            Obstacle::TotalNodes => "--max-nodes-total".to_owned(),
            Obstacle::MaxSize => format!("the maximum size of {rung}"),
            Obstacle::OutOfStock => format!("the stock of {rung}"),
        };
        log.add(now, EventKind::CapReached, 1, || message.clone());
        if self.bounds.len() < BOUNDS && self.bounds.iter().all(|bound| bound.name != name) {
            self.bounds.push(Bound { kind: BoundKind::Cap, time: now as u32, name, message });
        }
        true
    }

    fn note_stuck(&mut self, now: Seconds, wants: &[Want], fleet: &Fleet, log: &mut Log) {
        let pods = wants.iter().map(|want| want.count).sum();
        if let Some(standstill) = &mut self.standstill {
            standstill.most_pods = standstill.most_pods.max(pods);
            return;
        }
        let mut why = fleet.why_pending(&wants[0]);
        if self.why_stuck.is_empty() {
            self.why_stuck = fleet.limits_on_every_rung(&wants[0]).unwrap_or_else(|| why.clone());
        }
        if let Some(ladder) = self.site.ladder {
            for (index, rung) in fleet.world.ladders[ladder].rungs.iter().enumerate() {
                fleet.stop(rung, wants).iter().for_each(|stop| _ = self.note_stop(now, index, stop, fleet, log));
            }
            let event = fleet.event(ladder, &wants[0]);
            // It counts only the pools that exist, and so may give no reason.
            why.extend((!event.ends_with(':')).then(|| format!(" The autoscaler's event is: {event}")));
        }
        let name = if self.site.ladder.is_some() { "the end of the ladder" } else { "the room on the nodes" };
        let first = self.why_stuck.clone();
        self.note_first(now, BoundKind::Nodes, || (name.to_owned(), format!("Pods stay Pending. {first}")));
        self.standstill = Some(Standstill { since: now, most_pods: pods, why });
    }

    pub(super) fn end_standstill(&mut self, now: Seconds, log: &mut Log) {
        if let Some(Standstill { since, most_pods, why }) = self.standstill.take() {
            let pods = if most_pods == 1 { "1 pod stays".to_owned() } else { format!("Up to {most_pods} pods stay") };
            log.add_lasting([since, now], EventKind::PodsPending, format!("{pods} Pending. {why}"));
        }
    }

    pub(super) fn note_removed(&mut self, now: Seconds, removed: &[Removal], fleet: &Fleet, log: &mut Log) {
        for Removal { group, was_drained } in removed {
            self.capped.clear();
            log.add(now, EventKind::NodesRemoved, 1, || {
                let rung = fleet.world.rung_of(*group).map(|id| fleet.world.ladders[id.ladder].describe(id.index));
                let (node, machine) = (
                    if *was_drained { "drained and removed a" } else { "removed an empty" },
                    fleet.world.templates[*group].machine_type(),
                );
                format!("The autoscaler {node} node of {machine}, on {}.", rung.unwrap_or_default())
            });
        }
    }

    pub(super) fn summary(&self) -> CapacitySummary {
        let hours = |sum: usize| rounded(self.sums[sum] / HOUR as f64);
        CapacitySummary {
            bounds: self.bounds.clone(),
            fewest_nodes: self.node_extremes[0],
            most_nodes: self.node_extremes[1],
            final_nodes: self.row[NODES] as u32,
            node_hours: hours(NODES),
            unpriced_node_hours: hours(RUNGS),
            usd: hours(USD),
            most_pending_pods: self.most_pending,
            pending_pod_hours: hours(PENDING),
            drained_pods: self.drained_pods,
        }
    }

    /// What bound first and when, and what the nodes came to.
    pub(super) fn sentences(&self) -> String {
        let first = |it: &Bound| format!("What binds first is {}, {}. ", it.name, when(it.time.into()));
        let first = self.bounds.first().map(first).unwrap_or_default();
        let nodes = match self.node_extremes {
            [low, high] if low == high => counted(low, "node"),
            [low, high] => format!("{low} to {high} nodes"),
        };
        let spill = self.spilled_to.as_ref().map(|rung| format!(" and spills to {rung}")).unwrap_or_default();
        let cost = match self.summary() {
            CapacitySummary { usd: ..=0.0, .. } => String::new(),
            CapacitySummary { usd, unpriced_node_hours: ..=0.0, .. } => format!(", at a cost of {usd:.2} USD"),
            CapacitySummary { usd, .. } => format!(", at a cost of over {usd:.2} USD"),
        };
        format!("{first}The cluster has {nodes}{spill}{cost}.")
    }
}
