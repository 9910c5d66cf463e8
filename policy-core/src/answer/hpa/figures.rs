//! A metric's figures as people read them.

use std::time::Duration;

use policy_api::{MetricFigures, MetricReading};

use super::snapshot::Series;
use crate::autoscale::hpa::{Failure, Reading, Target};
use crate::model::{MEMORY, MetricSpec, Quantity};

pub(super) fn duration(seconds: i64) -> String {
    humantime::format_duration(Duration::from_secs(seconds.try_into().unwrap_or(0))).to_string()
}

/// To three places, without trailing zeros.
pub(super) fn decimal(number: f64) -> String {
    format!("{number:.3}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// `400m` of CPU, `512Mi` of memory, and `11.5` of anything else.
pub(super) fn amount(metric: &MetricSpec, milli: i64) -> String {
    match (metric.kind.is_resource(), metric.name.as_str()) {
        (true, MEMORY) => Quantity::from_bytes(milli / 1000).readable(MEMORY).to_string(),
        (true, _) => format!("{milli}m"),
        (false, _) => decimal(milli as f64 / 1000.0),
    }
}

/// A figure in the target's own terms.
pub(super) fn level(metric: &MetricSpec, target: Target, figure: i64) -> String {
    match target {
        Target::Utilization(_) => format!("{figure}%"),
        Target::AverageValue(_) => format!("{} a pod", amount(metric, figure)),
        Target::Value(_) => amount(metric, figure),
    }
}

pub(super) fn reads(metric: &MetricSpec, reading: &Reading) -> String {
    let is_undivided = matches!(reading.target, Target::AverageValue(_)) && reading.current.average_value.is_none();
    if is_undivided { amount(metric, reading.total) } else { level(metric, reading.target, reading.measured()) }
}

/// With the figure that a dashboard would show: each pod's usage, or a queue's whole length.
pub(super) fn threshold(metric: &MetricSpec, series: &Series, reading: &Reading) -> String {
    match (reading.target, reading.current.average_value) {
        (Target::Utilization(_), Some(each)) if !series.is_percent_only => {
            format!("{} ({} a pod)", reads(metric, reading), amount(metric, each))
        }
        (Target::AverageValue(_), _) if !metric.kind.is_per_pod() => {
            format!("{} in all", amount(metric, reading.total))
        }
        _ => reads(metric, reading),
    }
}

pub(super) fn failure(metric: &MetricSpec, series: &Series, failure: Failure) -> String {
    let (sentence, has_hint) = match failure {
        Failure::Unavailable => (format!("The input has no value for {metric}."), false),
        Failure::NoPods => ("The target's selector matches no pod.".to_owned(), false),
        Failure::NoReadySamples => ("No pod is both ready and sampled.".to_owned(), true),
        Failure::MissingRequest => {
            ("Utilization needs a request on every container of every selected pod.".to_owned(), true)
        }
        Failure::ZeroRequests => {
            ("The sampled pods' requests sum to 0, so there is nothing to divide by.".to_owned(), true)
        }
        Failure::InvalidTarget => ("The target's type does not go with the figure that it sets.".to_owned(), false),
    };
    series.hint.as_ref().filter(|_| has_hint).map_or(sentence.clone(), |hint| format!("{sentence} {hint}"))
}

pub(super) fn report(metric: &MetricSpec, series: &Series, reading: &Result<Reading, Failure>) -> MetricReading {
    let canonical = |milli| Quantity::from_milli(milli).to_string();
    MetricReading {
        metric_type: metric.kind.name().to_owned(),
        name: metric.name.to_string(),
        container: metric.container.as_ref().map(ToString::to_string),
        target: Target::of(metric).map(|target| level(metric, target, target.amount())).unwrap_or_default(),
        reads: reading.map_or_else(|_| "<unknown>".to_owned(), |reading| reads(metric, &reading)),
        current: reading.ok().map(|Reading { current, .. }| MetricFigures {
            value: current.value.map(canonical),
            average_value: current.average_value.filter(|_| !series.is_percent_only).map(canonical),
            average_utilization: current.average_utilization,
        }),
        failure: reading.err().map(|cause| failure(metric, series, cause)),
        proposed_replicas: reading.ok().map(|reading| reading.proposal),
        ..MetricReading::default()
    }
}
