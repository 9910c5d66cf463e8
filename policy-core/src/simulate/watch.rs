//! What a run's summary is made from, gathered sync by sync.

use std::collections::VecDeque;
use std::rc::Rc;

use super::clock::{HOUR, MINUTE, Seconds};
use super::horizontal::{Blindness, Decision, Horizontal};
use super::meter::Meter;
use super::plan::Plan;
use super::pods::Pods;
use super::reported::Gauge;
use super::series::Row;
use crate::autoscale::hpa::{self, Target};
use crate::autoscale::vpa::Resource;

/// Flapping is this many large swings, each against the one before, within this long.
pub(super) const SWINGS: usize = 6;
pub(super) const SWING_WINDOW: Seconds = 90 * MINUTE;

/// A gauge's sums over the ready pods, in millicores or bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Level {
    pub(super) pods: f64,
    pub(super) usage: f64,
    pub(super) request: f64,
    /// Less than `request` while a resize upwards is stuck.
    actual_request: f64,
}

impl Level {
    #[inline]
    pub(super) fn read(gauge: &Gauge, meter: &Meter, pods: &Pods) -> Self {
        let (mut level, unit) = (Self::default(), 1.0 / gauge.unit() as f64);
        for (index, cohort) in pods.cohorts.iter().enumerate().filter(|(index, _)| meter.cohorts[*index].is_ready) {
            let count = f64::from(cohort.count);
            let [request, actual] =
                pods.sizes[cohort.size].divisors[gauge.metric].map(|it| it.unwrap_or(0) as f64 * unit);
            let has_odd = gauge.resource == Resource::Cpu && gauge.container.is_none();
            level.pods += count;
            level.usage +=
                gauge.usage(meter, index) as f64 * count + f64::from(meter.cohorts[index].odd * u32::from(has_odd));
            level.request += request * count;
            level.actual_request += actual * count;
        }
        level
    }
}

/// Sums over a stretch of time.
#[derive(Clone, Copy, Default)]
pub(super) struct Stretch {
    pub(super) steps: f64,
    pub(super) replicas: f64,
}

/// A gauge over the run.
pub(super) struct Track {
    pub(super) gauge: Gauge,
    pub(super) level: Level,
    /// The template's, or else the first that a pod has.
    pub(super) first_request: f64,
    /// What a pod uses with no work.
    pub(super) own_usage: f64,
    /// A pod's, at the last scale event.
    request_when_scaled: f64,
    /// The sums of `level`, one for each of the watch's stretches.
    pub(super) stretches: Vec<Level>,
}

/// How long something has held, in all.
#[derive(Clone, Copy, Default)]
pub(super) struct Spell {
    pub(super) first: Option<Seconds>,
    pub(super) length: Seconds,
}

impl Spell {
    #[inline]
    pub(super) fn note(&mut self, holds: bool, now: Seconds, step: Seconds) {
        if holds {
            self.first.get_or_insert(now);
            self.length += step;
        }
    }

    /// When it first held, if it has for at least so long.
    pub(super) fn lasting(self, length: Seconds) -> Option<Seconds> {
        self.first.filter(|_| self.length >= length)
    }
}

#[derive(Default)]
pub(super) struct Watch {
    step: Seconds,
    end: Seconds,
    /// The HPA's bounds, and its tolerance as multiples of a target.
    pub(super) bounds: [i32; 2],
    pub(super) band: [f64; 2],
    pub(super) tracks: Vec<Track>,
    pub(super) stretch_length: Seconds,
    pub(super) stretches: Vec<Stretch>,
    stretch_end: Seconds,

    /// Each times the seconds that it held.
    pub(super) replicas: f64,
    pub(super) requested: f64,
    pub(super) demand: f64,
    pub(super) unserved: f64,
    pub(super) extremes: [i32; 2],
    pub(super) most_wanted: i32,

    /// Down, and up.
    pub(super) scale_events: [u64; 2],
    pub(super) from_requests: u64,
    /// The first of those, with the replicas before and after.
    pub(super) first_from_request: Option<(Seconds, [i32; 2])>,
    pub(super) reversals: u64,
    /// The replicas at the start of the present run of scale events in one direction, and now.
    leg: [i32; 2],
    is_leg_counted: bool,
    /// The latest large ones.
    swings: VecDeque<(Seconds, [i32; 2])>,
    pub(super) flapping: Option<(Seconds, [i32; 2])>,
    /// Every time at which the replicas came to their upper bound.
    pub(super) reached_max: Vec<Seconds>,

    pub(super) first_oom: Option<Seconds>,
    pub(super) starved: Spell,
    pub(super) saturated: Spell,
    pub(super) short_of_pods: Spell,
    pub(super) masked: Spell,
    /// Pods are throttled, and the HPA's reading is not above its band.
    pub(super) out_of_reach: Spell,
    /// The HPA wants more pods than it has set, below its maximum.
    pub(super) held_back: Spell,
    /// A custom metric shows work, and there are no replicas.
    pub(super) unattended: Spell,
    pub(super) blind: Spell,
    pub(super) blindness: Option<Blindness>,
    stuck_since: Option<Seconds>,
    /// The longest that a resize stayed stuck: from when, how long, and why.
    pub(super) longest_stuck: Option<(Seconds, Seconds, Rc<str>)>,
}

impl Watch {
    pub(super) fn new(plan: &Plan, horizontal: Option<&Horizontal>, gauges: &[Option<Gauge>], replicas: i32) -> Self {
        let track = |horizontal: &Horizontal, gauge: &Gauge| {
            let request = hpa::pod_request(
                &plan.workload.admitted,
                &horizontal.metrics()[gauge.metric],
                plan.applied.cluster.release,
            );
            let first_request = (request.unwrap_or(0) / gauge.unit()) as f64;
            let own = gauge.container.map_or(plan.load.own, |container| plan.load.part(plan.load.own, container));
            Track {
                gauge: *gauge,
                level: Level::default(),
                first_request,
                own_usage: own[gauge.resource] as f64,
                request_when_scaled: first_request,
                stretches: Vec::new(),
            }
        };
        let tolerances = horizontal.map(|it| it.controller.tolerances());
        Self {
            step: plan.hpa_settings.sync_period,
            end: plan.duration,
            bounds: horizontal.map_or([replicas; 2], |it| [it.min_replicas(), it.max_replicas()]),
            band: tolerances.map_or([1.0; 2], |it| [(1.0 - it.down).max(0.0), 1.0 + it.up]),
            tracks: gauges.iter().flatten().filter_map(|gauge| Some(track(horizontal?, gauge))).collect(),
            stretch_length: (plan.duration / 48).clamp(5 * MINUTE, HOUR),
            extremes: [i32::MAX, 0],
            leg: [replicas; 2],
            ..Self::default()
        }
    }

    /// The figures of `row` are still sums over pods.
    #[inline]
    pub(super) fn observe(
        &mut self,
        now: Seconds,
        row: &Row,
        unserved: i64,
        decision: &Decision,
        is_short: bool,
        stuck: Option<&Rc<str>>,
    ) {
        let step = self.step.min(self.end - now);
        let (seconds, unserved) = (step as f64, unserved as f64);
        self.replicas += row.replicas * seconds;
        self.requested += row.cpu_request * seconds;
        self.demand += row.cpu_demand * seconds;
        self.unserved += unserved * seconds;
        self.extremes = [self.extremes[0].min(decision.replicas), self.extremes[1].max(decision.replicas)];
        self.most_wanted = self.most_wanted.max(decision.lead.map_or(0, |(_, wanted)| wanted));

        if now >= self.stretch_end && (step > 0 || now == 0) {
            self.stretch_end += self.stretch_length;
            self.stretches.push(Stretch::default());
            self.tracks.iter_mut().for_each(|track| track.stretches.push(Level::default()));
        }
        if let Some(Stretch { steps, replicas }) = self.stretches.last_mut() {
            (*steps, *replicas) = (*steps + 1.0, *replicas + row.replicas);
        }

        let is_starved = unserved > row.cpu_demand * 0.01;
        let wants_no_more =
            decision.replicas < self.bounds[1] && decision.lead.is_some_and(|(_, it)| it <= decision.replicas);
        let mut is_masked = false;
        for track in &mut self.tracks {
            let level = track.level;
            // A template without the request first has one when the VPA gives it.
            if track.first_request == 0.0 && level.request > 0.0 {
                track.first_request = level.request / level.pods;
                track.request_when_scaled = track.first_request;
            }
            if let Some(Level { pods, usage, request, .. }) = track.stretches.last_mut() {
                (*pods, *usage, *request) = (*pods + level.pods, *usage + level.usage, *request + level.request);
            }
            if let Target::Utilization(percent) = track.gauge.target {
                let smaller =
                    level.actual_request.min(if is_starved { track.first_request * level.pods } else { f64::MAX });
                is_masked |=
                    level.request > smaller * 1.01 && level.usage * 100.0 > smaller * percent as f64 * self.band[1];
            }
        }
        self.masked.note(is_masked && wants_no_more, now, step);
        self.out_of_reach.note(is_starved && wants_no_more && row.ready_pods == row.replicas, now, step);
        self.starved.note(is_starved, now, step);
        // Where pods are refused, that is what binds, and a higher maximum would add none.
        self.saturated.note(decision.is_at_max && !is_short, now, step);
        let wants_more =
            decision.replicas < self.bounds[1] && decision.lead.is_some_and(|(_, it)| it > decision.replicas);
        self.held_back.note(wants_more, now, step);
        self.short_of_pods.note(is_short, now, step);
        self.blind.note(decision.blindness.is_some(), now, step);
        self.blindness = decision.blindness.or(self.blindness);

        self.stuck_since = stuck.map(|_| self.stuck_since.unwrap_or(now));
        if let Some((since, why)) = self.stuck_since.zip(stuck)
            && self.longest_stuck.as_ref().is_none_or(|(_, longest, _)| now - since > *longest)
        {
            self.longest_stuck = Some((since, now - since, Rc::clone(why)));
        }
    }

    pub(super) fn note_unattended(&mut self, now: Seconds, holds: bool) {
        self.unattended.note(holds, now, self.step.min(self.end - now));
    }

    /// Notes a scale event, and tells whether the load alone would not have caused it. One that `is_meant` is no swing.
    pub(super) fn scaled(&mut self, now: Seconds, [from, to]: [i32; 2], decision: &Decision, is_meant: bool) -> bool {
        let is_up = to > from;
        self.scale_events[usize::from(is_up)] += 1;
        if to == self.bounds[1] && is_up {
            self.reached_max.push(now);
        }
        self.follow_leg(now, from, to, is_meant);

        let mut is_from_request = false;
        for track in self.tracks.iter_mut().filter(|track| track.level.pods > 0.0) {
            let request = track.level.request / track.level.pods;
            let former = std::mem::replace(&mut track.request_when_scaled, request);
            let leads = decision.lead.is_some_and(|(metric, _)| metric == track.gauge.metric);
            if let (Target::Utilization(percent), true) = (track.gauge.target, leads) {
                let load = track.level.usage + track.own_usage * (f64::from(from) - track.level.pods);
                let ratio = load * 100.0 / (former * f64::from(from) * percent as f64);
                is_from_request = match is_up {
                    true => request < former * 0.999 && ratio <= self.band[1],
                    false => {
                        request > former * 1.001
                            && (ratio >= self.band[0] || (ratio * f64::from(from)).ceil() >= from.into())
                    }
                };
            }
        }
        if is_from_request {
            self.from_requests += 1;
            self.first_from_request.get_or_insert((now, [from, to]));
        }
        is_from_request
    }

    /// A swing is large from 30% of the replicas and two pods. Noise on a healthy load moves them by less.
    fn follow_leg(&mut self, now: Seconds, from: i32, to: i32, is_meant: bool) {
        let [start, end] = self.leg;
        if start != end && (end > start) != (to > from) {
            self.reversals += 1;
            (self.leg[0], self.is_leg_counted) = (from, false);
        }
        self.leg[1] = to;
        let [low, high] = [self.leg[0].min(to), self.leg[0].max(to)];
        if self.is_leg_counted
            || is_meant
            || low == 0
            || high - low < 2
            || f64::from(high - low) < 0.3 * f64::from(high)
        {
            return;
        }
        self.is_leg_counted = true;
        self.swings.push_back((now, [low, high]));
        self.swings.retain(|(time, _)| now - time <= SWING_WINDOW);
        if self.swings.len() >= SWINGS {
            let range = self.swings.iter().fold([low, high], |all, (_, own)| [all[0].min(own[0]), all[1].max(own[1])]);
            self.flapping.get_or_insert((self.swings[0].0, range));
            self.swings.pop_front();
        }
    }
}
