//! The outcome at every replica count of one workload. Each count is a run of its own, with all pods pending at once.

use std::collections::BTreeMap;

use policy_api::{ObjectName, Sweep, SweepPoint, SweepRequest, SweptRung, Target, Unanswerable};

use super::demand::most_replicas;
use super::{Demand, Fleet, Route, RungId, spill};
use crate::admission::Applied;
use crate::limits;

/// Evenly spaced counts, between which each first change is then found by halving.
const SAMPLES: u32 = 40;
/// How far past its own count a sweep with no end looks for a change.
const REACH: u32 = 64;

struct Sweeper<'a> {
    fleet: &'a Fleet,
    applied: &'a Applied,
    demand: Demand,
    place: usize,
    rungs: Vec<RungId>,
    points: BTreeMap<u32, SweepPoint>,
}

pub(crate) fn sweep(
    fleet: &Fleet,
    applied: &Applied,
    demand: &Demand,
    request: &SweepRequest,
) -> Result<Sweep, Unanswerable> {
    let world = &fleet.world;
    let weight = |place: &usize| {
        let (kin, replicas) = demand.counts[*place];
        (
            matches!(world.kins[kin].route, Route::Ladder(_)),
            world.kins[kin].requests.cpu.saturating_mul(replicas.max(1).into()),
        )
    };
    let heaviest = (0..demand.counts.len()).rev().max_by_key(weight).filter(|_| request.target == Target::default());
    let place = heaviest.map_or_else(|| demand.find(applied, &request.target), Ok)?;
    let (kin, replicas) = demand.counts[place];
    let rungs = match world.kins[kin].route {
        Route::Ladder(ladder) => (0..world.ladders[ladder].rungs.len()).map(|index| RungId { ladder, index }).collect(),
        _ => Vec::new(),
    };
    let row = &applied.cluster.rows[kin];
    let mut sweeper = Sweeper { fleet, applied, demand: demand.clone(), place, rungs, points: BTreeMap::new() };
    let end = match request.to {
        Some(end) => end,
        None => sweeper.end(replicas.max(most_replicas(row, applied).unwrap_or(0)))?,
    };
    sweeper.points.retain(|count, _| *count <= end);
    let samples = (0..=SAMPLES).rev().map(|step| (u64::from(end) * u64::from(step) / u64::from(SAMPLES)) as u32);
    for count in samples.chain([replicas.min(end)]) {
        sweeper.at(count)?;
    }
    let rungs = (0..sweeper.rungs.len()).map(|index| {
        let fills_from = sweeper.first(|point| point.pods[index] > 0)?;
        Ok(SweptRung { name: world.rung(sweeper.rungs[index]).name.clone(), fills_from })
    });
    Ok(Sweep {
        target: ObjectName {
            kind: row.head().kind.to_string(),
            namespace: row.namespace.to_string(),
            name: row.workload.name().to_string(),
        },
        replicas,
        rungs: rungs.collect::<Result<_, Unanswerable>>()?,
        pending_from: sweeper.first(|point| point.pending > 0)?,
        refused_from: sweeper.first(|point| point.refused > 0)?,
        points: sweeper.points.into_values().collect(),
    })
}

impl Sweeper<'_> {
    fn at(&mut self, replicas: u32) -> Result<&SweepPoint, Unanswerable> {
        if !self.points.contains_key(&replicas) {
            self.demand.counts[self.place].1 = replicas;
            let run = spill(self.fleet.clone(), self.demand.asks(self.applied)?)?;
            let tally = &run.tallies[self.place];
            let on = |rung: &RungId| tally.by_rung.iter().find(|(own, _)| own == rung).map_or(0, |(_, pods)| *pods);
            let pods: Vec<_> = self.rungs.iter().map(on).collect();
            let point = SweepPoint {
                replicas,
                // With those on nodes that another ladder added.
                on_existing_nodes: tally.on_existing_nodes + tally.on_new_nodes() - pods.iter().sum::<u32>(),
                pods,
                pending: tally.pending(&run.fleet),
                undecided: tally.undecided(&run.fleet),
                refused: replicas - tally.ask.admitted,
                usd_per_hour: (run.usd_per_hour() * 1e4).round() / 1e4,
            };
            self.points.insert(replicas, point);
        }
        Ok(&self.points[&replicas])
    }

    /// Half as far again as the last change, which is looked for by doubling.
    fn end(&mut self, own: u32) -> Result<u32, Unanswerable> {
        let others: u32 =
            self.demand.counts.iter().map(|(_, count)| count).sum::<u32>() - self.demand.counts[self.place].1;
        let most = limits::PLACED_PODS.saturating_sub(others);
        let farthest = own.max(32).saturating_mul(REACH).min(20_000).max(own).min(most);
        let pattern = |point: &SweepPoint| {
            let counts = point.pods.iter().chain([&point.pending, &point.undecided, &point.refused]);
            counts.map(|count| *count > 0).collect::<Vec<_>>()
        };
        let last = pattern(self.at(farthest)?);
        let mut count = own.clamp(1, farthest.max(1));
        while count < farthest && pattern(self.at(count)?) != last {
            count = (count * 2).min(farthest);
        }
        Ok((count + count / 2).max(10).min(most))
    }

    /// The least count at which something holds, among the samples and between the two where it first does.
    fn first(&mut self, holds: impl Fn(&SweepPoint) -> bool) -> Result<Option<u32>, Unanswerable> {
        let Some(mut high) = self.points.values().find(|point| holds(point)).map(|point| point.replicas) else {
            return Ok(None);
        };
        let mut low = self.points.range(..high).next_back().map_or(0, |(count, _)| *count);
        while high - low > 1 {
            let middle = low + (high - low) / 2;
            *if holds(self.at(middle)?) { &mut high } else { &mut low } = middle;
        }
        Ok(Some(high))
    }
}
