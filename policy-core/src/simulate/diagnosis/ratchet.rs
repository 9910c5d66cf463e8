//! Whether an HPA and a VPA have driven each other one way.

use crate::autoscale::hpa::Target;
use crate::autoscale::vpa::Resource;
use crate::prose::counted;
use crate::simulate::clock::{DAY, Seconds, span, when};
use crate::simulate::run::Run;
use crate::simulate::watch::Track;
use crate::simulate::words::quantity;

/// From this Utilization target up, the VPA goes on raising a request that is already large enough.
const DRIFTING_TARGET: i64 = 90;

/// A request and a count of replicas that have moved against each other.
pub(in crate::simulate) struct Drift {
    pub(in crate::simulate) resource: Resource,
    pub(in crate::simulate) request_falls: bool,
    pub(super) since: Seconds,
    request: [f64; 2],
    /// What the load would need at the first request, and what there are.
    replicas: [f64; 2],
    reached_max: Option<Seconds>,
}

impl Run {
    /// Compares the end of the run, its last day if it is long enough, with what the first request would need then.
    pub(in crate::simulate) fn drift(&self) -> Option<Drift> {
        self.vertical.as_ref()?;
        let count = self.watch.stretches.len();
        let last = if self.plan.duration >= 2 * DAY { (DAY / self.watch.stretch_length) as usize } else { count / 4 };
        self.watch.tracks.iter().find_map(|track| self.drift_of(track, count - last.clamp(1, count)))
    }

    /// The replicas that a stretch's load needs if pods keep the template's requests.
    fn needed(&self, stretch: usize) -> f64 {
        let (watch, steps) = (&self.watch, self.watch.stretches[stretch].steps);
        let of_track = |track: &Track| {
            let level = track.stretches[stretch];
            let aim = match track.gauge.target {
                Target::Utilization(percent) => track.first_request * percent as f64 / 100.0,
                other => (other.amount() / track.gauge.unit()) as f64,
            };
            let work = (level.usage - track.own_usage * level.pods) / steps;
            match work > level.usage / steps * 0.01 {
                true => work / (aim - track.own_usage).max(f64::EPSILON),
                false if track.own_usage <= aim * watch.band[1] => 0.0,
                false => f64::MAX,
            }
        };
        watch
            .tracks
            .iter()
            .map(of_track)
            .fold(0.0, f64::max)
            .ceil()
            .clamp(watch.bounds[0].into(), watch.bounds[1].into())
    }

    fn drift_of(&self, track: &Track, from: usize) -> Option<Drift> {
        let (watch, Target::Utilization(percent)) = (&self.watch, track.gauge.target) else { return None };
        let last = from..watch.stretches.len();
        let mean = |value: &dyn Fn(usize) -> f64| last.clone().map(value).sum::<f64>() / last.len() as f64;
        let replicas_in = |index: usize| watch.stretches[index].replicas / watch.stretches[index].steps;
        let request_in = |index: usize| track.stretches[index].request / track.stretches[index].pods;
        let (first, request) =
            (track.first_request, mean(&|it| track.stretches[it].request) / mean(&|it| track.stretches[it].pods));
        let utilization = 100.0 * mean(&|it| track.stretches[it].usage) / mean(&|it| track.stretches[it].request);
        let (needed, replicas, [min, max]) =
            (mean(&|index| self.needed(index)), mean(&replicas_in), watch.bounds.map(f64::from));

        let request_falls = request < first;
        let has_moved = match request_falls {
            true => request <= first * 0.9 && replicas >= (needed * 1.25).max(needed + 1.0),
            false => request >= first * 1.25 && replicas <= (needed * 0.8).min(needed - 1.0),
        };
        // Far below its target, this metric is not the one that sets the count.
        let is_in_charge = utilization >= percent as f64 * 0.75 || (!request_falls && replicas <= min + 0.5);

        // One correction of a wrong request is the VPA's job. A ratchet takes step after step while the HPA is free to
        // answer, or runs into the bound at once.
        let (mut level, mut steps) = (first, Vec::new());
        for index in 0..last.end {
            let (now, before) = (request_in(index), replicas_in(index.saturating_sub(1)));
            if (request_falls && now < level * 0.96) || (!request_falls && now > level * 1.04) {
                level = now;
                let is_free = if request_falls { before > min + 0.5 } else { before < max - 0.5 };
                steps.extend(is_free.then_some(index));
            }
        }
        // A request that needs maxReplicas is too small, and it is right that it grows and the replicas fall.
        let is_corrected =
            !request_falls && percent < DRIFTING_TARGET && last.clone().any(|index| self.needed(index) >= max);
        let is_pinned = request_falls && replicas >= max - 0.5;
        let is_unearned =
            |time: &&Seconds| self.needed(((**time / watch.stretch_length) as usize).min(last.end - 1)) <= max * 0.8;
        (has_moved && is_in_charge && !is_corrected && (steps.len() >= 2 || is_pinned)).then(|| Drift {
            resource: track.gauge.resource,
            request_falls,
            since: steps.first().map_or(0, |index| *index as Seconds * watch.stretch_length),
            request: [first, if track.level.pods > 0.0 { track.level.request / track.level.pods } else { request }],
            replicas: [needed, replicas],
            reached_max: watch.reached_max.iter().find(is_unearned).copied().filter(|_| request_falls),
        })
    }

    pub(super) fn ratchet_sentence(&self, drift: &Drift) -> String {
        let (name, resource) = (self.name(), drift.resource);
        let [first, last] = drift.request.map(|amount| quantity(resource, amount.round() as i64));
        let [needed, replicas] = drift.replicas.map(f64::round);
        let unchanged = if self.plan.load.repeats() { " with demand unchanged" } else { "" };
        let course = match drift.reached_max {
            Some(time) => format!("reaches maxReplicas ({}) {}{unchanged}", self.watch.bounds[1], when(time)),
            None => {
                let way = if drift.request_falls { "up" } else { "down" };
                format!(
                    "drifts {way} to an average of {} within {}{unchanged}",
                    counted(replicas as u64, "replica"),
                    span(self.plan.duration)
                )
            }
        };
        let (moves, answers) = if drift.request_falls { ("lowers", "more") } else { ("raises", "fewer") };
        format!(
            "{name} {course}. The VPA {moves} the {} request from {first} to {last}, and the HPA answers each step with \
             {answers} pods; at {first} the load needs {needed} on average.",
            resource.name()
        )
    }
}
