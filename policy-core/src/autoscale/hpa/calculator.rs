//! One metric's proposal (`replica_calculator.go`). A [`Reading`] keeps the working, for whoever wants to show it.

use super::{Failure, MetricSource, Phase, PodGroup, Scale, Settings};
use crate::model::{CPU, MetricKind, MetricSpec, Quantity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// A percentage of the request.
    Utilization(i64),
    AverageValue(i64),
    Value(i64),
}

impl Target {
    /// The figure that is set decides, and only an Object metric reads `target.type`.
    pub(crate) fn of(metric: &MetricSpec) -> Option<Self> {
        let average = metric.target.average_value.map(|value| Self::AverageValue(value.milli_value()));
        let value = metric.target.value.map(|value| Self::Value(value.milli_value()));
        let target = match (metric.kind, metric.target_type.as_str()) {
            (MetricKind::Pods, _) | (MetricKind::Object, "AverageValue") => average,
            (MetricKind::Object, "Value") => value,
            (MetricKind::Object, _) => None,
            (MetricKind::External, _) => average.or(value),
            _ => average.or(metric.target.average_utilization.map(|percent| Self::Utilization(percent.into()))),
        };
        target.filter(|target| target.amount() > 0)
    }

    pub(crate) fn amount(self) -> i64 {
        let (Self::Utilization(amount) | Self::AverageValue(amount) | Self::Value(amount)) = self;
        amount
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tolerances {
    pub(crate) down: f64,
    pub(crate) up: f64,
}

impl Tolerances {
    fn contain(self, ratio: f64) -> bool {
        1.0 - self.down <= ratio && ratio <= 1.0 + self.up
    }

    /// `AsApproximateFloat64` of the canonical form: 0.57 is 570 × 0.001, which is one ulp above 0.57.
    pub(super) fn approximate(tolerance: Quantity) -> f64 {
        let (mut digits, mut divisor) = (tolerance.times(1_000_000_000).value(), 1e9);
        while digits % 1000 == 0 && divisor > 1.0 {
            (digits, divisor) = (digits / 1000, divisor / 1000.0);
        }
        digits as f64 * (1.0 / divisor)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reading {
    pub(crate) target: Target,
    pub(crate) current: Current,
    /// The sum of the samples that count, or the Object's or External value.
    pub(crate) total: i64,
    /// Of the pods whose samples count.
    pub(crate) requests: i64,
    pub(crate) pods: PodCounts,
    /// The current figure over the target.
    pub(crate) ratio: f64,
    /// The ratio again, after samples were invented for missing and unready pods.
    pub(crate) cautious_ratio: Option<f64>,
    /// The pod count that the last ratio multiplies.
    pub(crate) multiplier: i64,
    pub(crate) decision: Decision,
    pub(crate) proposal: i32,
}

/// What goes into `status.currentMetrics`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Current {
    pub(crate) value: Option<i64>,
    pub(crate) average_value: Option<i64>,
    pub(crate) average_utilization: Option<i64>,
}

/// The groups of `groupPods`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PodCounts {
    pub(crate) ready: i64,
    pub(crate) unready: i64,
    pub(crate) missing: i64,
    pub(crate) ignored: i64,
    /// Samples of pods that no longer exist.
    pub(crate) gone: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decision {
    /// The proposal is the ratio times the multiplier, rounded up.
    Scaled,
    WithinTolerance,
    /// The invented samples point the other way, so the count stays.
    Reversed,
}

impl Reading {
    /// The current figure, in the target's own terms.
    pub(crate) fn measured(&self) -> i64 {
        let Current { value, average_value, average_utilization } = self.current;
        average_utilization.or(average_value).or(value).unwrap_or(self.total)
    }
}

pub(super) struct Calculator<'a> {
    pub(super) now: i64,
    pub(super) scale: Scale,
    pub(super) tolerances: Tolerances,
    pub(super) settings: &'a Settings,
}

/// All that the arithmetic needs of the pods, from one pass over them.
#[derive(Default)]
struct Tally {
    pods: PodCounts,
    usage: i64,
    gone_usage: i64,
    ready_requests: i64,
    unready_requests: i64,
    missing_requests: i64,
    /// What missing pods are taken to use on the way down.
    missing_usage: i64,
    lacks_request: bool,
}

fn add(sum: &mut i64, each: i64, count: i64) {
    *sum = sum.saturating_add(each.saturating_mul(count));
}

fn percent(usage: i64, requests: i64) -> i64 {
    usage.saturating_mul(100) / requests
}

fn ceil(replicas: f64) -> i32 {
    replicas.ceil() as i32
}

impl Calculator<'_> {
    pub(super) fn read(
        &self,
        index: usize,
        metric: &MetricSpec,
        target: Target,
        source: &impl MetricSource,
    ) -> Result<Reading, Failure> {
        if metric.kind.is_per_pod() {
            let is_cpu = metric.kind.is_resource() && metric.name == CPU;
            self.per_pod(&self.tally(source.pods(index, metric)?, target, is_cpu), target)
        } else {
            self.whole(source.value(index, metric)?, target, source)
        }
    }

    /// `groupPods`.
    fn tally(&self, groups: impl Iterator<Item = PodGroup>, target: Target, is_cpu: bool) -> Tally {
        let mut tally = Tally::default();
        for group in groups.filter(|group| group.count > 0) {
            let (count, request) = (i64::from(group.count), group.request.unwrap_or(0));
            tally.lacks_request |= group.request.is_none() && group.phase != Phase::Gone;
            match (group.phase, group.sample) {
                (Phase::Gone, None) => {}
                (Phase::Gone, Some(sample)) => {
                    tally.pods.gone += count;
                    add(&mut tally.gone_usage, sample.value, count);
                }
                (Phase::Ending, _) => tally.pods.ignored += count,
                (Phase::Running, None) => {
                    tally.pods.missing += count;
                    add(&mut tally.missing_requests, request, count);
                    let fallback = match target {
                        Target::Utilization(target) => request.saturating_mul(target.max(100)) / 100,
                        other => other.amount(),
                    };
                    add(&mut tally.missing_usage, fallback, count);
                }
                (Phase::Running, Some(sample)) if !(is_cpu && self.is_starting(&group)) => {
                    tally.pods.ready += count;
                    add(&mut tally.usage, sample.value, count);
                    add(&mut tally.ready_requests, request, count);
                }
                (Phase::Pending | Phase::Running, _) => {
                    tally.pods.unready += count;
                    add(&mut tally.unready_requests, request, count);
                }
            }
        }
        tally
    }

    /// Whether a CPU sample may still hold the burst of start-up.
    fn is_starting(&self, pod: &PodGroup) -> bool {
        let (Some(start), Some(ready), Some(sample)) = (pod.start_time, pod.readiness, pod.sample) else { return true };
        if start + self.settings.cpu_initialization_period > self.now {
            !ready.is_ready || sample.timestamp < ready.since.saturating_add(sample.window)
        } else {
            !ready.is_ready && ready.since < start + self.settings.initial_readiness_delay
        }
    }

    /// `GetResourceReplicas` and `calcPlainMetricReplicas`.
    fn per_pod(&self, tally: &Tally, target: Target) -> Result<Reading, Failure> {
        let (pods, is_utilization) = (tally.pods, matches!(target, Target::Utilization(_)));
        let samples = pods.ready + pods.gone;
        match () {
            () if pods.ready + pods.unready + pods.missing + pods.ignored == 0 => return Err(Failure::NoPods),
            () if samples == 0 => return Err(Failure::NoReadySamples),
            () if is_utilization && tally.lacks_request => return Err(Failure::MissingRequest),
            () if is_utilization && tally.ready_requests <= 0 => return Err(Failure::ZeroRequests),
            () => {}
        }
        let total = if is_utilization { tally.usage } else { tally.usage.saturating_add(tally.gone_usage) };
        let level =
            |usage, requests: i64, count| if is_utilization { percent(usage, requests.max(1)) } else { usage / count };
        let measured = level(total, tally.ready_requests, samples);
        let ratio = measured as f64 / target.amount() as f64;
        let mut reading = Reading {
            target,
            current: Current {
                value: None,
                average_value: Some(if is_utilization { total / pods.ready } else { measured }),
                average_utilization: is_utilization.then_some(measured),
            },
            total,
            requests: tally.ready_requests,
            pods,
            ratio,
            cautious_ratio: None,
            multiplier: pods.ready,
            decision: Decision::Scaled,
            proposal: self.scale.replicas,
        };

        let counts_unready = pods.unready > 0 && ratio > 1.0;
        if pods.missing > 0 || counts_unready {
            let (mut usage, mut requests, mut count) = (total, tally.ready_requests, samples);
            if ratio != 1.0 {
                add(&mut usage, tally.missing_usage, (ratio < 1.0).into());
                (requests, count) = (requests.saturating_add(tally.missing_requests), count + pods.missing);
            }
            if counts_unready {
                (requests, count) = (requests.saturating_add(tally.unready_requests), count + pods.unready);
            }
            reading.cautious_ratio = Some(level(usage, requests, count) as f64 / target.amount() as f64);
            reading.multiplier = count;
        }

        let last = reading.cautious_ratio.unwrap_or(ratio);
        let (scaled, current) = (ceil(last * reading.multiplier as f64), self.scale.replicas);
        let is_reversed =
            (last < 1.0 && (ratio > 1.0 || scaled > current)) || (last > 1.0 && (ratio < 1.0 || scaled < current));
        if self.tolerances.contain(last) {
            reading.decision = Decision::WithinTolerance;
        } else if reading.cautious_ratio.is_some() && is_reversed {
            reading.decision = Decision::Reversed;
        } else {
            reading.proposal = scaled;
        }
        Ok(reading)
    }

    /// `getUsageRatioReplicaCount` and `Get…PerPodMetricReplicas`.
    fn whole(&self, total: i64, target: Target, source: &impl MetricSource) -> Result<Reading, Failure> {
        let (value, wanted) = (total as f64, target.amount() as f64);
        let mut reading = Reading {
            target,
            current: Current { value: Some(total), ..Current::default() },
            total,
            requests: 0,
            pods: PodCounts::default(),
            ratio: value / wanted,
            cautious_ratio: None,
            multiplier: 1,
            decision: Decision::Scaled,
            proposal: ceil(value / wanted),
        };
        if let Target::AverageValue(_) = target {
            let existing = self.scale.status_replicas;
            reading.ratio = value / (wanted * f64::from(existing));
            reading.multiplier = existing.into();
            let average = (existing != 0).then(|| (value / f64::from(existing)).ceil() as i64);
            reading.current = Current { average_value: average, ..Current::default() };
            if self.tolerances.contain(reading.ratio) {
                (reading.decision, reading.proposal) = (Decision::WithinTolerance, existing);
            }
        } else if self.scale.replicas != 0 {
            if self.tolerances.contain(reading.ratio) {
                (reading.decision, reading.proposal) = (Decision::WithinTolerance, self.scale.replicas);
            } else {
                reading.multiplier = source.ready_pods().ok_or(Failure::NoPods)?.into();
                reading.proposal = ceil(reading.ratio * reading.multiplier as f64);
            }
        }
        Ok(reading)
    }
}
