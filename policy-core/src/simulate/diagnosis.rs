//! What a finished run shows: its figures, its problems and its sentence.

use policy_api::{Problem, ProblemKind, RunSummary};

use super::account::Account;
use super::clock::{DAY, HOUR, MINUTE, Seconds, span, when};
use super::horizontal::Blindness;
use super::run::Run;
use super::subject::quantity;
use super::watch::{SWING_WINDOW, SWINGS, Track};
use crate::autoscale::hpa::{Failure, ScalingActive, Target};
use crate::autoscale::vpa::Resource;
use crate::model::UpdateMode;
use crate::prose::{capitalised, counted, listed};

/// Less unserved demand than this, in percent, is what any wait for new pods costs.
const TOLERATED_UNSERVED: f64 = 1.0;

/// From this Utilization target up, the VPA goes on raising a request that is already large enough.
const DRIFTING_TARGET: i64 = 90;

/// A request and a count of replicas that have moved against each other.
pub(super) struct Drift {
    pub(super) resource: Resource,
    pub(super) request_falls: bool,
    since: Seconds,
    request: [f64; 2],
    /// What the load would need at the first request, and what there are.
    replicas: [f64; 2],
    reached_max: Option<Seconds>,
}

pub(super) fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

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

    fn problems(&self) -> Vec<Problem> {
        let (watch, name, duration) = (&self.watch, self.name(), self.plan.duration);
        // Long enough not to be the passing effect of a start or a spike.
        let a_while = (duration / 4).clamp(1, 10 * MINUTE);
        let drift = self.drift();
        let mut problems = Vec::new();
        let mut found = |kind, time: Seconds, message| problems.push(Problem { kind, time: time as u32, message });

        if let Some(drift) = &drift {
            found(ProblemKind::Ratchet, drift.since, self.ratchet_sentence(drift));
        }
        let never_evicts = self.vertical.as_ref().is_some_and(|vertical| vertical.mode() == UpdateMode::InPlace);
        if let Some((since, length, why)) =
            watch.longest_stuck.as_ref().filter(|it| never_evicts && it.1 >= 3 * a_while)
        {
            let (when, length) = (when(*since), span(*length));
            let message =
                format!("The VPA's resize sticks {when} and stays so for {length}, since InPlace never evicts. {why}");
            found(ProblemKind::Starvation, *since, message);
        }
        if let Some(first) = watch.first_oom {
            let kills = counted(self.pods.disruptions.oom_kills, "time");
            found(
                ProblemKind::OomKills,
                first,
                format!("Containers of {name} run out of memory {kills}, first {}.", when(first)),
            );
        }
        if let Some(Account { stuck, why_stuck, .. }) = self.account()
            && let Some(first) = stuck.lasting(a_while)
        {
            let message =
                format!("{name} has pods Pending for {}, first {}. {why_stuck}", span(stuck.length), when(first));
            found(ProblemKind::PodsPending, first, message);
        }
        let refused = self.account().map_or(watch.short_of_pods, |account| account.refused);
        if let Some(first) = refused.lasting(a_while) {
            let (length, why) = (span(refused.length), self.pods.refusal.as_deref().unwrap_or_default());
            found(
                ProblemKind::PodsRefused,
                first,
                format!("{name} lacks pods for {length}, first {}. {why}", when(first)),
            );
        }
        if let Some(first) = watch.masked.lasting(a_while) {
            let message = format!(
                "A larger request masks the load for {}, first {}: the HPA adds no pods, though they have no more to work with.",
                span(watch.masked.length),
                when(first)
            );
            found(ProblemKind::MaskedScaleOut, first, message);
        }
        if let Some((first, [low, high])) = watch.flapping {
            let message = format!(
                "{name} flaps between {low} and {high} replicas, starting {}: at least {SWINGS} swings within {}, and {} in all.",
                when(first).replace("from the start", "at once"),
                span(SWING_WINDOW),
                counted(watch.reversals, "reversal")
            );
            found(ProblemKind::Flapping, first, message);
        }
        if let Some((first, why)) = self.why_the_hpa_never_moves(a_while) {
            found(ProblemKind::HpaNeverMoves, first, format!("The HPA never moves: {why}."));
        }
        if let Some(first) = watch.saturated.lasting((duration / 10).max(a_while)).filter(|_| drift.is_none()) {
            let (max, length) = (watch.bounds[1], span(watch.saturated.length));
            let message = format!(
                "{name} is held at maxReplicas ({max}) for {length}, first {}, while the HPA wants more.",
                when(first)
            );
            found(ProblemKind::Saturated, first, message);
        }
        if let Some(first) = watch.starved.first.filter(|_| self.unserved_percent() >= TOLERATED_UNSERVED) {
            let message = format!(
                "{}% of the CPU demand is throttled or finds no ready pod, first {}.",
                self.unserved_percent(),
                when(first)
            );
            found(ProblemKind::UnservedDemand, first, message);
        }
        if let Some(first) = watch.unattended.lasting((duration / 2).max(1)) {
            let message = format!(
                "{name} has no pods for {} while its metric shows work, first {}: it is paused, or the metric stays within its activation threshold.",
                span(watch.unattended.length),
                when(first)
            );
            found(ProblemKind::UnservedDemand, first, message);
        }
        problems
    }

    fn why_the_hpa_never_moves(&self, a_while: Seconds) -> Option<(Seconds, String)> {
        let (watch, horizontal) = (&self.watch, self.horizontal.as_ref()?);
        let (Some(first), Some(blindness)) =
            (watch.blind.lasting((self.plan.duration * 9 / 10).max(1)), watch.blindness)
        else {
            let held_back = watch.held_back.lasting((self.plan.duration / 2).max(2 * HOUR));
            if let Some(first) = held_back.filter(|_| watch.scale_events[1] == 0) {
                return Some((
                    first,
                    format!("it wants up to {} pods, and its behavior does not let it scale up", watch.most_wanted),
                ));
            }
            let first = watch
                .out_of_reach
                .lasting(a_while)
                .filter(|_| watch.scale_events[1] == 0 && watch.masked.length == 0)?;
            return Some((first, "the pods are throttled at their CPU limit before they pass its target".to_owned()));
        };
        let why = match blindness {
            Blindness::Stopped(ScalingActive::ScalingDisabled) => {
                "it leaves a workload at zero replicas alone".to_owned()
            }
            Blindness::Stopped(_) => "a second HPA selects the same pods, which stops both".to_owned(),
            Blindness::Metric(index, failure) => {
                let why = match failure {
                    Failure::Unavailable => "no metrics are served",
                    Failure::NoPods => "there is no pod",
                    Failure::NoReadySamples => "no ready pod has a sample of it",
                    Failure::MissingRequest => "a container has no request for it",
                    Failure::ZeroRequests => "the request is zero",
                    Failure::InvalidTarget => "its target is not valid",
                };
                format!("{} reads <unknown>, because {why}", horizontal.metrics()[index])
            }
        };
        Some((first, why))
    }

    /// Compares the end of the run, its last day if it is long enough, with what the first request would need then.
    pub(super) fn drift(&self) -> Option<Drift> {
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

    fn ratchet_sentence(&self, drift: &Drift) -> String {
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

    fn healthy_sentence(&self) -> String {
        let (watch, disruptions) = (&self.watch, self.pods.disruptions);
        let course = match watch.extremes {
            [low, high] if low == high => format!("stays at {}", counted(low, "replica")),
            [low, high] => format!("runs {low} to {high} replicas"),
        };
        let served = match self.unserved_percent() {
            // Such demand follows the pods, so it says nothing of the work that waits.
            _ if matches!(self.plan.load.cpu, super::load::Demand::PerBusyPod(_)) => String::new(),
            0.0 => ", and all demand is served".to_owned(),
            percent => format!(", and {percent}% of the demand goes unserved"),
        };
        let mut sentence = format!("{} {course} over {}{served}.", self.name(), span(self.plan.duration));

        let first = super::sizes::requests(&self.plan.workload.admitted);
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
