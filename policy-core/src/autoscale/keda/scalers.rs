//! From a trigger to a metric of the HPA (`GetMetricSpecForScaling` of each of `pkg/scalers`).

use super::cron::{self, Interval, Schedule};
use crate::admission::Cause;
use crate::model::{MetricAmounts, MetricKind, MetricSpec, Name, Quantity, ScaledObject, Trigger};
use crate::prose::capitalised;

/// The name of the one metric that `scalingModifiers` leaves.
const COMPOSITE: &str = "composite-metric";

/// A trigger's type, the keys that may hold its target, and the default. The key of its activation threshold is the first
/// with `activation` before it.
const KNOWN: [(&str, &[&str], Option<&str>); 10] = [
    ("prometheus", &["threshold"], None),
    ("kafka", &["lagThreshold"], Some("10")),
    ("rabbitmq", &["value", "queueLength"], Some("20")),
    ("aws-sqs-queue", &["queueLength"], Some("5")),
    ("azure-queue", &["queueLength"], Some("5")),
    ("redis", &["listLength"], Some("5")),
    ("azure-servicebus", &["messageCount"], Some("5")),
    ("gcp-pubsub", &["value"], Some("10")),
    ("postgresql", &["targetQueryValue"], None),
    ("metrics-api", &["targetValue"], None),
];

/// What stands behind one metric of the HPA.
#[derive(Clone, Debug)]
pub(crate) struct Scaler {
    /// Its place in `triggers`. Absent for the composite.
    pub(crate) trigger: Option<usize>,
    pub(crate) metric: MetricSpec,
    pub(crate) activation: i64,
    /// The key that was taken for the target of a type that podfit does not know.
    pub(crate) guessed_key: Option<&'static str>,
    /// The interval, and the value inside it.
    pub(super) cron: Option<(Interval, i64)>,
    /// In a row.
    pub(super) failures: i32,
}

/// In the order of the HPA's metrics.
pub(super) fn all(scaled: &ScaledObject) -> Result<Vec<Scaler>, Cause> {
    let kept = scaled
        .triggers
        .iter()
        .enumerate()
        .filter(|(_, trigger)| trigger.is_resource() || scaled.scaling_modifiers.is_none());
    let mut scalers = kept.map(|(index, trigger)| Scaler::of(index, trigger)).collect::<Result<Vec<_>, _>>()?;
    if let Some(modifiers) = &scaled.scaling_modifiers {
        let path = "spec.advanced.scalingModifiers";
        let target = target(modifiers.target.as_deref(), &format!("{path}.target"))?;
        let activation = threshold(modifiers.activation_target.as_deref(), &format!("{path}.activationTarget"))?;
        let metric = external(COMPOSITE.into(), modifiers.metric_type.as_deref(), target, path)?;
        scalers.push(Scaler { activation, ..Scaler::new(None, metric) });
    }
    for scaler in &mut scalers {
        scaler.failures = scaled.failures.iter().find(|(name, _)| scaler.serves(name)).map_or(0, |(_, count)| *count);
    }
    Ok(scalers)
}

impl Scaler {
    fn new(trigger: Option<usize>, metric: MetricSpec) -> Self {
        Self { trigger, metric, activation: 0, guessed_key: None, cron: None, failures: 0 }
    }

    pub(crate) fn is_cron(&self) -> bool {
        self.cron.is_some()
    }

    pub(crate) fn is_active_at(&self, value: i64) -> bool {
        value > self.activation
    }

    /// Whether a metric of that name is its own. KEDA ends the name with the queue's or the topic's.
    pub(crate) fn serves(&self, name: &str) -> bool {
        let index = name.strip_prefix('s').and_then(|rest| rest.split_once('-')?.0.parse().ok());
        self.metric.kind == MetricKind::External
            && (name == self.metric.name || (index.is_some() && index == self.trigger))
    }

    fn of(index: usize, trigger: &Trigger) -> Result<Self, Cause> {
        let path = format!("spec.triggers[{index}]");
        let at = |key: &str| format!("{path}.metadata.{key}");
        if trigger.is_resource() {
            return resource(trigger, &path).map(|metric| Self::new(Some(index), metric));
        }
        let metric = |target| {
            external(format!("s{index}-{}", trigger.kind).into(), trigger.metric_type.as_deref(), target, &path)
        };
        if trigger.kind == "cron" {
            let schedule = |key| {
                trigger
                    .setting(key)
                    .and_then(Schedule::parse)
                    .ok_or_else(|| unusable(&at(key), "a schedule of five fields, such as 0 8 * * 1-5"))
            };
            let zone = trigger.setting("timezone").and_then(cron::zone);
            let zone = zone.ok_or_else(|| unusable(&at("timezone"), "an IANA time zone, such as Europe/Paris"))?;
            let interval = Interval::new(schedule("start")?, schedule("end")?, zone);
            if trigger.setting("start") == trigger.setting("end") {
                return Err(unusable(&at("end"), "another schedule than start"));
            }
            let replicas = trigger.setting("desiredReplicas").and_then(|text| text.parse::<u32>().ok());
            let replicas = replicas.ok_or_else(|| unusable(&at("desiredReplicas"), "a whole number"))?;
            let cron = Some((interval, i64::from(replicas) * 1000));
            return Ok(Self { cron, ..Self::new(Some(index), metric(Quantity::count(1))?) });
        }

        let guessed_key = guessed_key(trigger);
        let known = KNOWN.iter().find(|(kind, ..)| *kind == trigger.kind);
        let (keys, default) = known.map_or((guessed_key.as_slice(), None), |(_, keys, default)| (*keys, *default));
        let Some(key) = keys.first() else {
            let cause = Cause::plain(format!("podfit cannot tell the target of a {} trigger", trigger.kind));
            return Err(cause.at(format!("{path}.type")).fix("Give the HPA that KEDA made in its place."));
        };
        let target = target(keys.iter().find_map(|key| trigger.setting(key)).or(default), &at(key))?;
        let activation_key = format!("activation{}", capitalised(key));
        let activation = threshold(trigger.setting(&activation_key), &at(&activation_key))?;
        Ok(Self { activation, guessed_key, ..Self::new(Some(index), metric(target)?) })
    }
}

/// Whether podfit has read that type's source, so that a fault in its settings is KEDA's verdict too.
pub(crate) fn is_known(trigger: &Trigger) -> bool {
    trigger.is_resource() || trigger.kind == "cron" || KNOWN.iter().any(|(kind, ..)| *kind == trigger.kind)
}

fn guessed_key(trigger: &Trigger) -> Option<&'static str> {
    let keys =
        KNOWN.iter().flat_map(|(_, keys, _)| *keys).chain(&["targetMetricValue", "queryValue", "pendingEntriesCount"]);
    keys.copied().find(|key| trigger.setting(key).is_some()).filter(|_| !is_known(trigger))
}

fn unusable(path: &str, wanted: &str) -> Cause {
    Cause::plain(format!("{path} must be {wanted}"))
        .at(path)
        .why("KEDA cannot build the scaler, and makes no HPA.")
        .fix(format!("Give {wanted}."))
}

/// Through a float, as in KEDA: 0.29 becomes 290m, and 1.001 becomes 1.
fn milli(text: &str) -> Option<i64> {
    text.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| (number * 1000.0) as i64)
}

fn target(text: Option<&str>, path: &str) -> Result<Quantity, Cause> {
    let milli = text.and_then(milli).filter(|milli| *milli > 0);
    milli.map(Quantity::from_milli).ok_or_else(|| unusable(path, "a number above 0"))
}

fn threshold(text: Option<&str>, path: &str) -> Result<i64, Cause> {
    milli(text.unwrap_or("0")).ok_or_else(|| unusable(path, "a number"))
}

fn external(name: Name, metric_type: Option<&str>, target: Quantity, path: &str) -> Result<MetricSpec, Cause> {
    let amounts = match metric_type.unwrap_or("AverageValue") {
        "AverageValue" => MetricAmounts { average_value: Some(target), ..Default::default() },
        "Value" => MetricAmounts { value: Some(target), ..Default::default() },
        _ => return Err(unusable(&format!("{path}.metricType"), "AverageValue or Value")),
    };
    Ok(MetricSpec::new(MetricKind::External, name, amounts))
}

fn resource(trigger: &Trigger, path: &str) -> Result<MetricSpec, Cause> {
    let (value, at) = (trigger.setting("value").unwrap_or_default(), format!("{path}.metadata.value"));
    let mut amounts = MetricAmounts::default();
    // Older releases of KEDA took the type from `metadata`.
    match trigger.metric_type.as_deref().or(trigger.setting("type")) {
        Some("Utilization") => {
            let percent = value.parse().ok().filter(|percent| *percent > 0);
            amounts.average_utilization =
                Some(percent.ok_or_else(|| unusable(&at, "a whole percentage above 0, such as 60"))?);
        }
        Some("AverageValue") => {
            let quantity = value.parse().ok().filter(|quantity: &Quantity| quantity.is_positive());
            amounts.average_value = Some(quantity.ok_or_else(|| unusable(&at, "a quantity above 0"))?);
        }
        _ => return Err(unusable(&format!("{path}.metricType"), "Utilization or AverageValue")),
    }
    let container = trigger.setting("containerName").map(Name::new);
    let kind = if container.is_some() { MetricKind::ContainerResource } else { MetricKind::Resource };
    Ok(MetricSpec { container, ..MetricSpec::new(kind, trigger.kind.clone(), amounts) })
}
