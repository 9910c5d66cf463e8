//! A scale-up, and the lack of one, in sentences.

use super::{Fleet, Ladder, Obstacle, Route, ScaleUp, Stop, Want};
use crate::prose::{capitalised, counted, listed};

/// Rungs that a sentence gives a reason for.
const TOLD: usize = 5;

impl Fleet {
    pub(crate) fn tell(&self, scale_up: &ScaleUp) -> String {
        let ScaleUp { rung, group, wanted, nodes, cut_by, passed } = scale_up;
        let (ladder, machine) = (&self.world.ladders[rung.ladder], self.world.templates[*group].machine_type());
        let passed = passed.iter().rev().take(TOLD).rev();
        let mut sentences: Vec<_> = passed
            .map(|(index, stop)| {
                format!("{} is passed over: {}.", capitalised(ladder.describe(*index)), self.describe(stop))
            })
            .collect();
        let (name, added) = (capitalised(ladder.describe(rung.index)), nodes.len() as u32);
        sentences.push(if added < *wanted {
            let limit = cut_by.map_or("--max-nodes-total".to_owned(), |limit| self.world.caps.describe(limit));
            format!("{name} wants {} of {machine}, and {limit} cuts that to {added}.", counted(*wanted, "node"))
        } else {
            format!("{name} adds {} of {machine}.", counted(added, "node"))
        });
        sentences.join(" ")
    }

    /// The short form of [`Self::why_pending`], where nothing but limits is in the way.
    pub(crate) fn limits_on_every_rung(&self, want: &Want) -> Option<String> {
        let Route::Ladder(ladder) = self.world.kins[want.kin].route else { return None };
        let mut limits = Vec::new();
        for rung in &self.world.ladders[ladder].rungs {
            let Stop::Obstacle(Obstacle::Limits(own)) = self.stop(rung, &[*want])? else { return None };
            own.into_iter().for_each(|limit| limits.extend((!limits.contains(&limit)).then_some(limit)));
        }
        let names = listed(limits.iter().map(|limit| self.world.caps.describe(*limit)));
        (1..=TOLD).contains(&limits.len()).then(|| format!("No rung can grow within {names}."))
    }

    /// For pods that no rung helps.
    pub(crate) fn why_pending(&self, want: &Want) -> String {
        let Route::Ladder(ladder) = self.world.kins[want.kin].route else {
            return "No node that they may use has room, and nothing in the input adds one.".to_owned();
        };
        let ladders = [ladder].into_iter().chain(self.world.kins[want.kin].next_ladder);
        ladders.map(|ladder| self.why_no_rung(&self.world.ladders[ladder], want)).collect::<Vec<_>>().join(" ")
    }

    fn why_no_rung(&self, ladder: &Ladder, want: &Want) -> String {
        let stops = ladder.rungs.iter().enumerate().take(TOLD).filter_map(|(index, rung)| {
            Some(format!("{}: {}.", capitalised(ladder.describe(index)), self.describe(&self.stop(rung, &[*want])?)))
        });
        let rest = ladder.rungs.len().saturating_sub(TOLD);
        let rest = (rest > 0).then(|| format!("{} more give no node either.", counted(rest, "rung")));
        stops.chain(rest).collect::<Vec<_>>().join(" ")
    }
}
