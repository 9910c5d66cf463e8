//! What a finished run shows: its figures, its problems and its sentence.

mod problems;
mod ratchet;

use policy_api::RunSummary;

use super::account::Account;
use super::clock::{HOUR, span, when};
use super::load::Demand;
use super::run::Run;
use super::sizes;
use super::words::{quantity, rounded};
use crate::autoscale::vpa::Resource;
use crate::prose::{capitalised, counted, listed};

impl Run {
    pub(crate) fn summary(&self) -> RunSummary {
        let (watch, disruptions) = (&self.watch, self.pods.disruptions);
        let core_hours = |millicore_seconds: f64| rounded(millicore_seconds / 1000.0 / HOUR as f64);
        let problems = self.problems();
        let told = problems.iter().take(2).map(|problem| problem.message.as_str()).collect::<Vec<_>>().join(" ");
        let mut sentence = if problems.is_empty() { self.healthy_sentence() } else { told };
        sentence.extend(self.account().map(|account| format!(" {}", account.sentences())));
        RunSummary {
            sentence,
            problems,
            replica_hours: rounded(watch.replicas / HOUR as f64),
            requested_core_hours: core_hours(watch.requested),
            unserved_core_hours: core_hours(watch.unserved),
            unserved_percent: self.unserved_percent(),
            restarts: disruptions.restarts,
            oom_kills: disruptions.oom_kills,
            evictions: disruptions.evictions,
            resizes: disruptions.resizes,
            scale_events: watch.scale_events.iter().sum(),
            scale_events_from_requests: watch.from_requests,
            reversals: watch.reversals,
            fewest_replicas: watch.extremes[0] as u32,
            most_replicas: watch.extremes[1] as u32,
            final_replicas: self.pods.replicas as u32,
            capacity: self.account().map(Account::summary),
        }
    }

    fn account(&self) -> Option<&Account> {
        self.pods.nodes.as_ref().map(|nodes| &nodes.account)
    }

    fn name(&self) -> String {
        format!("{} {}", self.plan.workload.kind, self.plan.workload.name)
    }

    fn unserved_percent(&self) -> f64 {
        rounded(100.0 * self.watch.unserved / self.watch.demand.max(1.0))
    }

    fn healthy_sentence(&self) -> String {
        let (watch, disruptions) = (&self.watch, self.pods.disruptions);
        let course = match watch.extremes {
            [low, high] if low == high => format!("stays at {}", counted(low, "replica")),
            [low, high] => format!("runs {low} to {high} replicas"),
        };
        let served = match self.unserved_percent() {
            // Such demand follows the pods, so it says nothing of the work that waits.
            _ if matches!(self.plan.load.cpu, Demand::PerBusyPod(_)) => String::new(),
            0.0 => ", and all demand is served".to_owned(),
            percent => format!(", and {percent}% of the demand goes unserved"),
        };
        let mut sentence = format!("{} {course} over {}{served}.", self.name(), span(self.plan.duration));

        let first = sizes::requests(&self.plan.workload.admitted);
        let most = self
            .pods
            .cohorts
            .iter()
            .max_by_key(|cohort| cohort.count)
            .map(|cohort| self.pods.sizes[cohort.size].requests);
        let moves = Resource::BOTH.into_iter().filter_map(|resource| {
            let [from, to] = [first, most?].map(|requests| quantity(resource, requests[resource]));
            (from != to).then(|| format!("the {} request goes from {from} to {to}", resource.name()))
        });
        let costs =
            [(disruptions.evictions, "eviction"), (disruptions.resizes, "resize"), (disruptions.restarts, "restart")];
        let costs = listed(costs.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)));
        match (capitalised(listed(moves)), costs) {
            (moves, _) if moves.is_empty() => {}
            (moves, costs) if costs.is_empty() => sentence += &format!(" {moves}."),
            (moves, costs) => sentence += &format!(" {moves}, at the cost of {costs}."),
        }
        if let Some((time, [from, to])) = watch.first_from_request {
            sentence += &format!(
                " {} the HPA scales from {from} to {to} because the request changed, not the load.",
                capitalised(when(time))
            );
        }
        match self
            .vertical
            .as_ref()
            .map(|vertical| vertical.held_passes)
            .filter(|_| disruptions.evictions + disruptions.resizes == 0)
        {
            Some([(1..), _]) => {
                sentence += " The VPA updates no running pod while there are fewer than its minReplicas."
            }
            Some([_, (1..)]) => sentence += " A PodDisruptionBudget refuses every eviction that the VPA asks for.",
            _ => {}
        }
        sentence
    }
}
