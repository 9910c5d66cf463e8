//! The usage files as one history, and that history fed to the recommender in order of time.

use std::time::Duration;

use policy_api::{LoadTrace, Unanswerable};
use rustc_hash::FxHashMap;

use crate::autoscale::vpa::{Config, Flags, Instance, Recommender};
use crate::model::Assumptions;
use crate::trace::{Measure, Point, Purpose, Series, Trace};

/// The year 9999, past which a time is a mistake.
const LATEST: Duration = Duration::from_secs(253_402_300_800);
/// An OOM's value below this only marks the kill; from here on it is bytes.
const LEAST_OOM_BYTES: i64 = 100_000;

pub(super) struct History {
    /// Their points are timed from 1970.
    pub(super) series: Vec<Series>,
}

impl History {
    pub(super) fn read(
        files: &[LoadTrace],
        flags: &Flags,
        assumptions: &mut Assumptions,
    ) -> Result<Self, Unanswerable> {
        let read = |file: &LoadTrace| {
            Trace::read(
                &file.name,
                if file.bytes.is_empty() { file.text.as_bytes() } else { &file.bytes },
                Purpose::Usage,
            )
        };
        let traces = files.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let earliest = traces.iter().filter_map(|trace| trace.start).min();
        let mut series = Vec::new();
        for (mut trace, file) in traces.into_iter().zip(files) {
            if trace.start.is_none() && earliest.is_some() {
                assumptions.add(format!("{} has no dates, and is taken to start when the other files do.", file.name));
            }
            let start = trace.start.or(earliest).unwrap_or_default();
            if start.saturating_add(trace.end()) > LATEST {
                return Err(Unanswerable::new(format!("{}: its times run past the year 9999", file.name)));
            }
            trace.series.iter_mut().flat_map(|series| &mut series.points).for_each(|point| point.at += start);
            trace.notes.into_iter().for_each(|note| assumptions.add(note));
            series.append(&mut trace.series);
        }
        if series.iter().all(|series| series.measure == Measure::Oom) {
            return Err(Unanswerable::new("there is no usage: give a history with CPU or memory in it"));
        }
        let history = Self { series };
        history.assume(flags, assumptions);
        Ok(history)
    }

    fn assume(&self, flags: &Flags, assumptions: &mut Assumptions) {
        if self.series.iter().any(|series| series.labels.pod.is_empty()) {
            assumptions.add("A series that names no pod is taken as one pod's usage, not as a total over replicas.");
        }
        let cpu = self.series.iter().filter(|series| series.measure == Measure::Cpu);
        let Some(longest) = cpu.max_by_key(|series| series.points.len()) else {
            return assumptions
                .add("The history has no CPU, from which confidence is counted, so the bounds are at their widest.");
        };
        let mut steps: Vec<_> = longest.points.array_windows().map(|[a, b]| seconds(b) - seconds(a)).collect();
        steps.sort_unstable();
        if let Some(step) = steps.get(steps.len() / 2).filter(|step| **step > flags.recommender_interval * 3 / 2) {
            let [step, own] = [*step, flags.recommender_interval]
                .map(|it| humantime::format_duration(Duration::from_secs(it as u64)));
            assumptions.add(format!(
                "Samples are {step} apart, and each counts once. A running VPA takes one every {own}, so it would see \
                 more peaks and have narrower bounds."
            ));
        }
    }
}

fn seconds(point: &Point) -> i64 {
    point.at.as_secs() as i64
}

/// Within one instant, upstream's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Cpu,
    Memory,
    Oom,
}

/// The recommender after its last pass. Each series comes with the index of its container.
pub(super) fn replay(config: &Config, series: &[(usize, &Series)], assumptions: &mut Assumptions) -> Recommender {
    let mut indices = FxHashMap::default();
    let (mut instances, mut events) = (Vec::new(), Vec::new());
    for (container, Series { measure, labels, points }) in series {
        let event = match measure {
            Measure::Cpu => Event::Cpu,
            Measure::Memory => Event::Memory,
            Measure::Oom => Event::Oom,
            Measure::Metric(_) => continue,
        };
        // A restart starts a new series in Prometheus, but not a new container for the VPA.
        let pod = if labels.pod.is_empty() { &labels.rest } else { &labels.pod };
        let instance = *indices.entry((*container, pod)).or_insert_with(|| {
            instances.push((*container, Instance::default(), None));
            instances.len() - 1
        });
        events.extend(points.iter().map(|point| (seconds(point), event, instance, std::cmp::Reverse(point.value))));
    }
    events.sort_unstable();

    let mut recommender = Recommender::new(config);
    for &(time, event, instance, std::cmp::Reverse(value)) in &events {
        let (container, instance, last_cpu) = &mut instances[instance];
        match event {
            Event::Cpu if last_cpu.replace(time) == Some(time) => {}
            Event::Cpu => recommender.add_cpu(*container, time, value, 1),
            Event::Memory => recommender.add_memory(*container, instance, time, value),
            Event::Oom if value >= LEAST_OOM_BYTES => recommender.add_oom(*container, instance, time, value),
            Event::Oom => {
                let request = config.containers[*container].template.requests.memory;
                assumptions.add(match request {
                    0 => "An OOM kill with no memory request in the input is bumped from the day's peak alone.",
                    _ => "At each OOM kill, the container is taken to have had its template's memory request.",
                });
                recommender.add_oom(*container, instance, time, request);
            }
        }
    }
    recommender.recommend(events.last().map_or(0, |(time, ..)| *time));
    recommender
}
