//! A Scenario's `loads`, as typed. The simulation parses the values, and names the field of a bad one.

use super::{Name, Resources, optional_name_at, typed_at};
use crate::manifest::Node;

/// What happens to every workload that meets the conditions given.
#[derive(Clone, Debug, Default)]
pub(crate) struct StatedLoad {
    pub(crate) namespace: Option<Name>,
    pub(crate) workload: Option<Name>,
    pub(crate) cpu: Option<StatedCurve>,
    /// CSV, or a Prometheus reply.
    pub(crate) trace: Option<String>,
    pub(crate) idle_cpu: Option<String>,
    pub(crate) memory_per_pod: Option<String>,
    pub(crate) memory_per_core: Option<String>,
    pub(crate) warm_up_cpu: Option<String>,
    pub(crate) warm_up_length: Option<String>,
    /// By container.
    pub(crate) shares: Vec<(Name, String)>,
    pub(crate) metrics: Vec<StatedMetric>,
    pub(crate) events: Vec<StatedEvent>,
}

/// A value over time.
#[derive(Clone, Debug, Default)]
pub(crate) struct StatedCurve {
    pub(crate) shape: Option<String>,
    pub(crate) base: Option<String>,
    pub(crate) peak: Option<String>,
    pub(crate) at: Option<String>,
    pub(crate) length: Option<String>,
    pub(crate) every: Option<String>,
    pub(crate) noise: Option<String>,
    /// Times and values, in place of a shape.
    pub(crate) points: Vec<[Option<String>; 2]>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StatedMetric {
    pub(crate) name: Option<Name>,
    pub(crate) value: Option<StatedCurve>,
    pub(crate) per_core: Option<String>,
    pub(crate) divided_by_pods: bool,
    /// Messages a second, for a metric that is the length of a queue.
    pub(crate) arrivals: Option<StatedCurve>,
    pub(crate) served_per_pod: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StatedEvent {
    pub(crate) at: Option<String>,
    pub(crate) metrics_outage: Option<String>,
    pub(crate) resize: Option<(Option<Name>, Resources)>,
}

impl StatedLoad {
    pub(super) fn read(node: Node<'_>) -> Self {
        let within = |outer, key| typed_at(node.get(outer)?, key);
        let shares = node.get("shares").into_iter().flat_map(Node::entries);
        Self {
            namespace: optional_name_at(node, "namespace"),
            workload: optional_name_at(node, "workload"),
            cpu: node.get("cpu").map(StatedCurve::read),
            trace: node.text("trace").map(str::to_owned),
            idle_cpu: typed_at(node, "idleCpu"),
            memory_per_pod: within("memory", "perPod"),
            memory_per_core: within("memory", "perCore"),
            warm_up_cpu: within("warmUp", "cpu"),
            warm_up_length: within("warmUp", "length"),
            shares: shares.map(|(name, share)| (name.into(), share.source().to_owned())).collect(),
            metrics: node.list("metrics").map(StatedMetric::read).collect(),
            events: node.list("events").map(StatedEvent::read).collect(),
        }
    }
}

impl StatedCurve {
    fn read(node: Node<'_>) -> Self {
        let [shape, base, peak, at, length, every, noise] =
            ["shape", "base", "peak", "at", "length", "every", "noise"].map(|key| typed_at(node, key));
        let points = node.list("points").map(|point| ["at", "value"].map(|key| typed_at(point, key))).collect();
        Self { shape, base, peak, at, length, every, noise, points }
    }
}

impl From<&policy_api::LoadShape> for StatedCurve {
    fn from(asked: &policy_api::LoadShape) -> Self {
        let typed = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let [base, peak, at, length, every] =
            [&asked.base, &asked.peak, &asked.at, &asked.length, &asked.every].map(typed);
        let (shape, noise) = (Some(asked.shape.name().to_owned()), asked.noise.map(|noise| noise.to_string()));
        Self { shape, base, peak, at, length, every, noise, points: Vec::new() }
    }
}

impl StatedMetric {
    fn read(node: Node<'_>) -> Self {
        Self {
            name: optional_name_at(node, "name"),
            value: node.get("value").map(StatedCurve::read),
            per_core: typed_at(node, "perCore"),
            divided_by_pods: node.flag("dividedByPods"),
            arrivals: node.get("arrivals").map(StatedCurve::read),
            served_per_pod: typed_at(node, "servedPerPod"),
        }
    }
}

impl StatedEvent {
    fn read(node: Node<'_>) -> Self {
        Self {
            at: typed_at(node, "at"),
            metrics_outage: typed_at(node, "metricsOutage"),
            resize: node.get("resize").map(|resize| (optional_name_at(resize, "container"), Resources::read(resize))),
        }
    }
}
