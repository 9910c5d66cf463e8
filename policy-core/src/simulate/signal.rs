//! The value over time of each Pods, Object and External metric.

use policy_api::Unanswerable;

use super::clock::Seconds;
use super::curve::{self, Curve, LARGEST, Suited};
use crate::model::StatedMetric;

#[derive(Clone, Debug)]
pub(super) struct Signal {
    /// The metric's place in the HPA's spec.
    pub(super) metric: usize,
    pub(super) name: String,
    pub(super) source: Source,
    /// It falls as pods are added, as a latency does.
    pub(super) is_divided: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    Curve(Curve),
    /// So much for each core of CPU demand.
    PerCore(f64),
    /// The messages that wait, and one in the hands of each busy pod. Both rates are a second.
    Queue {
        arrivals: Curve,
        served_per_pod: f64,
    },
}

/// What a run remembers of a signal.
#[derive(Clone, Copy, Default)]
pub(super) struct Backlog {
    waiting: f64,
    /// How many pods' worth of work the queue gave at the last step.
    pub(super) busy_pods: f64,
}

impl Source {
    pub(super) fn stated(stated: &StatedMetric, field: &str, suited: Suited) -> Result<Self, Unanswerable> {
        match (&stated.value, &stated.per_core, &stated.arrivals, &stated.served_per_pod) {
            (Some(value), None, None, None) => Ok(Self::Curve(Curve::new(value, &format!("{field}.value"), suited)?)),
            (None, Some(factor), None, None) => Ok(Self::PerCore(curve::amount(factor, &format!("{field}.perCore"))?)),
            (None, None, Some(arrivals), Some(served)) => {
                let served_per_pod = curve::amount(served, &format!("{field}.servedPerPod"))?;
                if served_per_pod == 0.0 {
                    return Err(Unanswerable::new(format!("{field}.servedPerPod must be above zero")));
                }
                let suited = Suited { usual: served_per_pod * 2.0, ..suited };
                Ok(Self::Queue {
                    arrivals: Curve::new(arrivals, &format!("{field}.arrivals"), suited)?,
                    served_per_pod,
                })
            }
            _ => Err(Unanswerable::new(format!("{field} needs one of value, perCore, or arrivals with servedPerPod"))),
        }
    }
}

impl Signal {
    /// Its value at `now`. A queue then moves on by `step`.
    pub(super) fn read(&self, now: Seconds, step: Seconds, cpu_demand: i64, ready: u32, backlog: &mut Backlog) -> f64 {
        let value = match &self.source {
            Source::Curve(curve) => curve.at(now),
            Source::PerCore(factor) => factor * cpu_demand as f64 / 1000.0,
            Source::Queue { arrivals, served_per_pod } => {
                let (waiting, step) = (backlog.waiting, step as f64);
                let offered = waiting + arrivals.at(now) * step;
                let served = offered.min(served_per_pod * f64::from(ready) * step);
                *backlog =
                    Backlog { waiting: (offered - served).min(LARGEST), busy_pods: served / (served_per_pod * step) };
                waiting + backlog.busy_pods * 1000.0
            }
        };
        (if self.is_divided { value / f64::from(ready.max(1)) } else { value }).min(LARGEST).round()
    }

    pub(super) fn is_queue(&self) -> bool {
        matches!(self.source, Source::Queue { .. })
    }

    pub(super) fn describe(&self) -> String {
        let what = match &self.source {
            Source::Curve(curve) => curve.describe(""),
            Source::PerCore(factor) => format!("{} for each core of demand", curve::number(*factor)),
            Source::Queue { arrivals, served_per_pod } => format!(
                "a queue that is fed by {}, of which a pod serves {}",
                arrivals.describe(" messages a second"),
                curve::number(*served_per_pod)
            ),
        };
        format!("{} is {what}{}", self.name, if self.is_divided { ", divided by the ready pods" } else { "" })
    }
}
