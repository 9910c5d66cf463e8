//! What the three metrics APIs serve.

use super::{
    CPU, CrossVersionRef, Labels, MEMORY, Name, Quantity, Timestamp, name_at, optional_name_at, parse_duration,
    quantity_at,
};
use crate::manifest::Node;

/// `PodMetrics` of metrics.k8s.io.
#[derive(Debug)]
pub(crate) struct PodMetrics {
    pub(crate) timestamp: Option<Timestamp>,
    /// How many seconds the CPU figures cover.
    pub(crate) window: i64,
    pub(crate) containers: Vec<ContainerMetrics>,
}

#[derive(Clone, Debug)]
pub(crate) struct ContainerMetrics {
    /// Empty for the figures of a whole pod, as `kubectl top pods` gives them.
    pub(crate) name: Name,
    pub(crate) cpu: Option<Quantity>,
    /// The working set.
    pub(crate) memory: Option<Quantity>,
}

impl PodMetrics {
    pub(super) fn read(object: Node<'_>) -> Self {
        let container = |node: Node<'_>| {
            let [cpu, memory] = [CPU, MEMORY].map(|resource| Quantity::read(node.at(&["usage", resource])?).ok());
            ContainerMetrics { name: name_at(node, "name"), cpu, memory }
        };
        let window = object.text("window").and_then(|window| parse_duration(window).ok());
        Self {
            timestamp: Timestamp::at(object, "timestamp"),
            window: window.map_or(0, |window| window.as_secs_f64().ceil() as i64),
            containers: object.list("containers").map(container).collect(),
        }
    }

    pub(crate) fn container(&self, name: &str) -> Option<&ContainerMetrics> {
        self.containers.iter().find(|container| container.name == name)
    }
}

impl ContainerMetrics {
    pub(crate) fn usage(&self, resource: &str) -> Option<Quantity> {
        match resource {
            CPU => self.cpu,
            MEMORY => self.memory,
            _ => None,
        }
    }
}

/// An item of a `MetricValueList` or of an `ExternalMetricValueList`.
#[derive(Debug)]
pub(crate) struct MetricValue {
    pub(crate) name: Name,
    /// Absent for an external metric.
    pub(crate) described_object: Option<CrossVersionRef>,
    pub(crate) namespace: Option<Name>,
    pub(crate) labels: Labels,
    pub(crate) value: Option<Quantity>,
    pub(crate) timestamp: Option<Timestamp>,
}

impl MetricValue {
    pub(super) fn read(node: Node<'_>) -> Self {
        let object = node.get("describedObject");
        Self {
            name: node.get("metric").map_or_else(|| name_at(node, "metricName"), |metric| name_at(metric, "name")),
            described_object: object.map(CrossVersionRef::read),
            namespace: object.and_then(|object| optional_name_at(object, "namespace")),
            labels: Labels::read(node.get("metricLabels")),
            value: quantity_at(node, "value"),
            timestamp: Timestamp::at(node, "timestamp"),
        }
    }
}
