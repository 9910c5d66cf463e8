//! What one sync reads, ready for the controller.

use crate::autoscale::hpa::{Failure, MetricSource, PodGroup, Sample};
use crate::model::MetricSpec;

#[derive(Clone, Default)]
pub(super) struct Snapshot {
    /// One for each metric.
    pub(super) series: Vec<Series>,
    pub(super) ready_pods: Option<u32>,
}

#[derive(Clone, Default)]
pub(super) struct Series {
    /// For a per-pod metric that is served.
    pub(super) groups: Option<Vec<PodGroup>>,
    /// For an Object or External metric that is served.
    pub(super) value: Option<i64>,
    /// Only a percentage is known, so the groups' request is made up.
    pub(super) is_percent_only: bool,
    /// What the input shows of why it may fail.
    pub(super) hint: Option<String>,
}

impl Series {
    /// Sets the value, or the sample of every pod that has one.
    pub(super) fn set_level(&mut self, level: i64) {
        self.value = self.value.map(|_| level);
        for group in self.groups.iter_mut().flatten() {
            group.sample = group.sample.map(|sample| Sample { value: level, ..sample });
        }
    }
}

impl MetricSource for Snapshot {
    fn pods(&self, index: usize, _: &MetricSpec) -> Result<impl Iterator<Item = PodGroup>, Failure> {
        self.series[index].groups.as_ref().map(|groups| groups.iter().copied()).ok_or(Failure::Unavailable)
    }

    fn value(&self, index: usize, _: &MetricSpec) -> Result<i64, Failure> {
        self.series[index].value.ok_or(Failure::Unavailable)
    }

    fn ready_pods(&self) -> Option<u32> {
        self.ready_pods
    }
}
