//! The simulated pods as the metrics APIs show them to the HPA.

use super::clock::Seconds;
use super::meter::{Meter, Share};
use super::pods::Pods;
use crate::autoscale::hpa::{Failure, MetricSource, Phase, PodGroup, Readiness, Sample, Target};
use crate::autoscale::vpa::Resource;
use crate::model::MetricSpec;

/// A Resource or ContainerResource metric.
#[derive(Clone, Copy)]
pub(super) struct Gauge {
    pub(super) metric: usize,
    pub(super) resource: Resource,
    /// Among the running ones.
    pub(super) container: Option<usize>,
    pub(super) target: Target,
}

impl Gauge {
    /// What one pod of a cohort uses.
    #[inline]
    pub(super) fn usage(&self, meter: &Meter, cohort: usize) -> i64 {
        self.container.map_or(meter.cohorts[cohort].total, |container| meter.container(cohort, container))
            [self.resource]
    }

    /// How many of the HPA's thousandths make a millicore or a byte.
    pub(super) fn unit(&self) -> i64 {
        if self.resource == Resource::Cpu { 1 } else { 1000 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reported<'a> {
    pub(super) now: Seconds,
    pub(super) window: Seconds,
    pub(super) pods: &'a Pods,
    pub(super) share: &'a Share,
    pub(super) meter: &'a Meter,
    /// The container that bears the odd millicores.
    pub(super) lead: usize,
    /// By metric.
    pub(super) gauges: &'a [Option<Gauge>],
    pub(super) values: &'a [f64],
    pub(super) is_out: bool,
    /// What KEDA makes of `values`, where it stands between them and the HPA.
    pub(super) served: Option<&'a [Result<i64, Failure>]>,
}

impl MetricSource for Reported<'_> {
    #[inline]
    fn pods(&self, index: usize, metric: &MetricSpec) -> Result<impl Iterator<Item = PodGroup>, Failure> {
        if self.is_out {
            return Err(Failure::Unavailable);
        }
        let (gauge, is_custom) = (self.gauges[index], !metric.kind.is_resource());
        let groups = self.pods.cohorts.iter().zip(&self.meter.cohorts).enumerate();
        Ok(groups.flat_map(move |(place, (cohort, used))| {
            let timing = cohort.timing;
            let (value, odd) = match gauge {
                _ if timing.started + self.window > self.share.time => (None, 0),
                Some(gauge) => {
                    let has_odd = gauge.resource == Resource::Cpu && gauge.container.is_none_or(|it| it == self.lead);
                    (Some(gauge.usage(self.meter, place) * gauge.unit()), if has_odd { used.odd } else { 0 })
                }
                None if !is_custom => (None, 0),
                None if used.is_ready => (Some(self.values[index] as i64 / i64::from(self.share.ready.max(1))), 0),
                None => (Some(0), 0),
            };
            let is_ready = timing.ready <= self.now;
            let group = |count, more: i64| PodGroup {
                count,
                phase: if timing.is_scheduled() { Phase::Running } else { Phase::Pending },
                start_time: Some(timing.created),
                readiness: Some(Readiness { is_ready, since: if is_ready { timing.ready } else { timing.stopped } }),
                request: self.pods.sizes[cohort.size].divisors[index][0],
                sample: value.map(|value| Sample {
                    value: value + more,
                    timestamp: self.share.time,
                    window: self.window,
                }),
            };
            [group(cohort.count - odd, 0), group(odd, 1)]
        }))
    }

    fn value(&self, index: usize, _: &MetricSpec) -> Result<i64, Failure> {
        match self.served {
            Some(served) => served[index],
            None if self.is_out => Err(Failure::Unavailable),
            None => Ok(self.values[index] as i64),
        }
    }

    fn ready_pods(&self) -> Option<u32> {
        (!self.pods.all.is_empty()).then(|| self.pods.ready(self.now))
    }
}
