//! What went wrong in a run, the gravest first.

use policy_api::{Problem, ProblemKind};

use crate::autoscale::hpa::{Failure, ScalingActive};
use crate::model::UpdateMode;
use crate::prose::counted;
use crate::simulate::account::Account;
use crate::simulate::clock::{HOUR, MINUTE, Seconds, span, when};
use crate::simulate::horizontal::Blindness;
use crate::simulate::run::Run;
use crate::simulate::watch::{SWING_WINDOW, SWINGS};

/// Less unserved demand than this, in percent, is what any wait for new pods costs.
const TOLERATED_UNSERVED: f64 = 1.0;

impl Run {
    pub(super) fn problems(&self) -> Vec<Problem> {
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
}
