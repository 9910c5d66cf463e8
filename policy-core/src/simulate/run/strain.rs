//! What the load does to the pods.

use policy_api::{EventKind, Outcome};

use super::Run;
use crate::autoscale::vpa::{Amounts, Resource};
use crate::simulate::clock::Seconds;
use crate::simulate::load::Demand;
use crate::simulate::meter::Share;
use crate::simulate::plan::Plan;
use crate::simulate::sizes::{self, UNLIMITED};
use crate::simulate::words::quantity;

impl Run {
    /// Spreads the demand over the ready pods, kills those that run out of memory, and gives the demand for CPU.
    pub(super) fn bear_load(&mut self, plan: &Plan, now: Seconds) -> i64 {
        let (load, ready) = (&plan.load, self.pods.ready(now));
        let total = if let Demand::Total(curve) = &load.cpu { (curve.at(now) + 0.5) as i64 } else { 0 };
        let mut busy = None;
        for ((signal, backlog), value) in load.signals.iter().zip(&mut self.backlogs).zip(&mut self.values) {
            *value = signal.read(now, plan.hpa_settings.sync_period, total, ready, backlog);
            busy = if signal.is_queue() { Some(backlog.busy_pods.max(busy.unwrap_or(0.0))) } else { busy };
        }
        let demand = match load.cpu {
            Demand::Total(_) => total,
            Demand::PerBusyPod(each) => (each * busy.unwrap_or(ready.into())) as i64,
        };
        let memory = load.memory.as_ref().map_or(0.0, |curve| curve.at(now)) + load.memory_per_cpu * demand as f64;
        let spread = |ready: u32| {
            let pods = i64::from(ready.max(1));
            let each =
                Amounts { cpu: (demand / pods).min(UNLIMITED), memory: ((memory / pods as f64) as i64).min(UNLIMITED) };
            Share { time: now, ready, each, odd: (demand % pods) as u32 }
        };

        let mut share = spread(ready);
        self.present.read(load, &share, &self.pods);
        if self.enforce_memory(now) {
            self.pods.reconcile(now);
            share = spread(self.pods.ready(now));
            self.present.read(load, &share, &self.pods);
        }

        self.latest = self.after(self.latest);
        let moment = &mut self.moments[self.latest];
        moment.share = share;
        for (signal, value) in load.signals.iter().zip(&self.values).filter(|_| self.horizontal.is_some()) {
            moment.values[signal.metric] = *value;
        }
        if now == 0 {
            // Before the run, the load was as it is at the start.
            let before = moment.clone();
            self.moments.fill(before);
        }
        demand
    }

    /// Whether any pod changed.
    fn enforce_memory(&mut self, now: Seconds) -> bool {
        let mut has_changed = false;
        for (cohort, used) in self.present.cohorts.iter().enumerate() {
            let size = &self.pods.sizes[self.pods.cohorts[cohort].size];
            let fits = |(index, limits): (_, &Amounts)| self.present.container(cohort, index).memory < limits.memory;
            if let Some(container) = used.out_of_memory {
                let name = sizes::running(&size.actual).nth(container).map(|it| it.name.clone()).unwrap_or_default();
                let limit = quantity(Resource::Memory, size.limits[container].memory.min(size.pod_limits.memory));
                let message = || format!("Container {name} outgrew its memory limit of {limit}, and was killed.");
                self.pods.log.add(now, EventKind::OomKill, self.pods.cohorts[cohort].count, message);
                for index in 0..self.pods.all.len() {
                    if self.pods.all[index].cohort == cohort {
                        self.vertical.iter_mut().for_each(|it| it.note_oom(now, &mut self.pods, index, container));
                        self.pods.oom_kill(now, index);
                    }
                }
                self.watch.first_oom.get_or_insert(now);
                has_changed = true;
            } else if size.holdup == Some(Outcome::Blocked) && size.desired_limits.iter().enumerate().all(fits) {
                self.pods.unblock(now, cohort);
                has_changed = true;
            }
        }
        has_changed
    }
}
