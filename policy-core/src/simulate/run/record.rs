//! Takes down a sync for the series and the summary.

use policy_api::BoundKind;

use super::Run;
use crate::autoscale::hpa::Target;
use crate::simulate::clock::Seconds;
use crate::simulate::horizontal::Decision;
use crate::simulate::pods::Pods;
use crate::simulate::series::Row;
use crate::simulate::watch::Level;

impl Run {
    pub(super) fn record(&mut self, now: Seconds, demand: i64, decision: &Decision) {
        let mut row = Row { cpu_demand: demand as f64, replicas: decision.replicas.into(), ..Row::default() };
        let (mut placed, mut ready_request) = (0.0, 0.0);
        for (cohort, used) in self.pods.cohorts.iter().zip(&self.present.cohorts) {
            let (size, count) = (&self.pods.sizes[cohort.size], f64::from(cohort.count));
            placed += if cohort.timing.is_scheduled() { count } else { 0.0 };
            row.cpu_request += size.requests.cpu as f64 * count;
            row.memory_request += size.requests.memory as f64 * count;
            if used.is_ready {
                ready_request += size.requests.cpu as f64 * count;
                row.ready_pods += count;
                row.cpu_capacity += size.capacity as f64 * count;
                row.cpu_usage += used.total.cpu as f64 * count + f64::from(used.odd);
                row.memory_usage += used.total.memory as f64 * count;
            }
        }
        (row.utilization, row.target) = (100.0 * row.cpu_usage / ready_request, f64::NAN);
        for track in &mut self.watch.tracks {
            track.level = Level::read(&track.gauge, &self.present, &self.pods);
            if self.shown.is_some_and(|shown| shown.metric == track.gauge.metric) {
                row.utilization = 100.0 * track.level.usage / track.level.request;
                row.target = match track.gauge.target {
                    Target::Utilization(percent) => percent as f64,
                    other => {
                        100.0 * (other.amount() / track.gauge.unit()) as f64 * row.ready_pods / track.level.request
                    }
                };
            }
        }
        let is_short =
            self.observe_nodes(now, placed as u32, decision).unwrap_or(placed < f64::from(self.pods.replicas));
        let stuck = self.vertical.as_ref().and_then(|vertical| vertical.stuck.as_ref());
        self.watch.observe(now, &row, (demand - self.present.served).max(0), decision, is_short, stuck);
        self.watch.note_unattended(now, self.pods.replicas == 0 && self.values.iter().any(|value| *value > 0.0));

        let (per_pod, per_ready_pod) = (1.0 / self.pods.all.len().max(1) as f64, 1.0 / row.ready_pods.max(1.0));
        (row.cpu_request, row.memory_request) = (row.cpu_request * per_pod, row.memory_request * per_pod);
        (row.cpu_usage, row.memory_usage) = (row.cpu_usage * per_ready_pod, row.memory_usage * per_ready_pod);
        let of_nodes = self.pods.nodes.as_ref().map_or(&[][..], |nodes| &nodes.account.row);
        self.recorder.push(now, &row, &self.values, of_nodes);
    }

    /// Where nodes are simulated, tells whether pods are lacking for any reason but the wait for a node that is coming.
    #[inline]
    fn observe_nodes(&mut self, now: Seconds, placed: u32, decision: &Decision) -> Option<bool> {
        let Pods { nodes, all, replicas, refusal, refused_by, .. } = &mut self.pods;
        let account = &mut nodes.as_mut()?.account;
        let refused = (*replicas as u32).saturating_sub(all.len() as u32);
        account.observe(now, all.len() as u32 - placed, refused);
        if refused > 0 {
            account.note_first(now, BoundKind::Admission, || {
                let message = format!("New pods are refused. {}", refusal.as_deref().unwrap_or_default());
                (refused_by.as_deref().unwrap_or("admission").to_owned(), message)
            });
        }
        let is_short = refused > 0 || account.is_stuck();
        if decision.is_at_max && !is_short {
            account.note_first(now, BoundKind::MaxReplicas, || {
                let name = format!("maxReplicas ({})", self.watch.bounds[1]);
                (name.clone(), format!("The HPA wants more than {name}."))
            });
        }
        Some(is_short)
    }
}
