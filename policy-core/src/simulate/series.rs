//! Collects a row a sync, and thins the rows as they come, so that memory does not grow with the horizon.

use policy_api::{CapacitySeries, MetricSeries, RungSeries, Series};

use super::account;
use super::clock::Seconds;

/// One sync. What has no value is NaN.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub(super) cpu_demand: f64,
    pub(super) cpu_capacity: f64,
    pub(super) replicas: f64,
    pub(super) ready_pods: f64,
    pub(super) cpu_request: f64,
    pub(super) cpu_usage: f64,
    pub(super) memory_request: f64,
    pub(super) memory_usage: f64,
    pub(super) utilization: f64,
    pub(super) target: f64,
}

const COLUMNS: usize = 10;

impl Row {
    fn values(&self) -> [f64; COLUMNS] {
        [
            self.cpu_demand,
            self.cpu_capacity,
            self.replicas,
            self.ready_pods,
            self.cpu_request,
            self.cpu_usage,
            self.memory_request,
            self.memory_usage,
            self.utilization,
            self.target,
        ]
    }
}

/// A column's extremes in the stretch so far.
#[derive(Clone, Copy)]
struct Extremes {
    low: f64,
    high: f64,
    is_high_last: bool,
}

impl Extremes {
    const NONE: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY, is_high_last: true };

    fn take(&mut self, value: f64) {
        if value < self.low {
            (self.low, self.is_high_last) = (value, false);
        }
        if value > self.high {
            (self.high, self.is_high_last) = (value, true);
        }
    }

    fn in_order(self) -> [f64; 2] {
        if self.is_high_last { [self.low, self.high] } else { [self.high, self.low] }
    }
}

pub(super) struct Recorder {
    /// How many rows become two points. Up to two, every row is kept.
    stretch: u32,
    filled: u32,
    /// Of the stretch's first row and its last.
    times: [Seconds; 2],
    open: Vec<Extremes>,
    time: Vec<u32>,
    columns: Vec<Vec<f64>>,
}

impl Recorder {
    pub(super) fn new(rows: u32, points: Option<u32>, metrics: usize, of_nodes: usize) -> Self {
        let stretch = points.filter(|points| *points < rows).map_or(1, |points| rows.div_ceil((points / 2).max(1)));
        let width = COLUMNS + metrics + of_nodes;
        let (open, columns) = (vec![Extremes::NONE; width], vec![Vec::new(); width]);
        Self { stretch, filled: 0, times: [0; 2], open, time: Vec::new(), columns }
    }

    pub(super) fn push(&mut self, time: Seconds, row: &Row, metrics: &[f64], of_nodes: &[f64]) {
        let (own, others) = self.open.split_at_mut(COLUMNS);
        own.iter_mut().zip(row.values()).for_each(|(extremes, value)| extremes.take(value));
        others.iter_mut().zip(metrics).for_each(|(extremes, value)| extremes.take(*value));
        others[metrics.len()..].iter_mut().zip(of_nodes).for_each(|(extremes, value)| extremes.take(*value));
        self.times = [if self.filled == 0 { time } else { self.times[0] }, time];
        self.filled += 1;
        if self.filled == self.stretch {
            self.close_stretch();
        }
    }

    fn close_stretch(&mut self) {
        let points = std::mem::take(&mut self.filled).min(2) as usize;
        self.time.extend(self.times[..points].iter().map(|time| *time as u32));
        for (column, extremes) in self.columns.iter_mut().zip(&mut self.open) {
            column.extend_from_slice(&std::mem::replace(extremes, Extremes::NONE).in_order()[..points]);
        }
    }

    /// `band` is the target's lower and upper edge, as multiples of it. `rungs` is present where nodes are simulated.
    pub(super) fn finish(
        mut self,
        utilization_of: &str,
        band: [f64; 2],
        metrics: Vec<String>,
        rungs: Option<Vec<String>>,
    ) -> Series {
        self.close_stretch();
        let whole = |index: usize| -> Vec<_> { self.columns[index].iter().map(|value| value.round() as i64).collect() };
        let scaled = |index: usize, factor: f64| -> Vec<_> {
            let rounded = |value: &f64| value.is_finite().then(|| (value * factor * 100.0).round() / 100.0);
            self.columns[index].iter().map(rounded).collect()
        };
        let metric = |(index, name)| MetricSeries { name, values: scaled(COLUMNS + index, 1e-3) };
        let first = COLUMNS + metrics.len();
        let capacity = rungs.map(|names| {
            let rung = |(index, name)| RungSeries { name, nodes: whole(first + account::RUNGS + index) };
            let mut rungs: Vec<_> = names.into_iter().enumerate().map(rung).collect();
            rungs.pop_if(|others| others.nodes.iter().all(|nodes| *nodes == 0));
            CapacitySeries {
                nodes: whole(first + account::NODES),
                rungs,
                pending_pods: whole(first + account::PENDING),
                refused_pods: whole(first + account::REFUSED),
                usd_per_hour: self.columns[first + account::USD].iter().map(|usd| (usd * 1e4).round() / 1e4).collect(),
            }
        });
        Series {
            cpu_demand: whole(0),
            cpu_capacity: whole(1),
            replicas: whole(2),
            ready_pods: whole(3),
            cpu_request: whole(4),
            cpu_usage: whole(5),
            memory_request: whole(6),
            memory_usage: whole(7),
            utilization_of: utilization_of.to_owned(),
            utilization: scaled(8, 1.0),
            target: scaled(9, 1.0),
            target_low: scaled(9, band[0]),
            target_high: scaled(9, band[1]),
            metrics: metrics.into_iter().enumerate().map(metric).collect(),
            capacity,
            time: self.time,
        }
    }
}
