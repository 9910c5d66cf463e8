//! An HPA's metrics, in v2's layout or in the flat one of v2beta1 and of v1's annotations.

use std::fmt;

use super::CrossVersionRef;
use crate::manifest::Node;
use crate::model::{CPU, Name, Quantity, Selector, int32_at, name_at, optional_name_at, quantity_at};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum MetricKind {
    ContainerResource,
    External,
    Object,
    Pods,
    #[default]
    Resource,
}

impl MetricKind {
    pub(crate) const ALL: [Self; 5] =
        [Self::ContainerResource, Self::External, Self::Object, Self::Pods, Self::Resource];

    /// Its `type`.
    pub(crate) fn name(self) -> &'static str {
        ["ContainerResource", "External", "Object", "Pods", "Resource"][self as usize]
    }

    /// The key of its block.
    pub(crate) fn key(self) -> &'static str {
        ["containerResource", "external", "object", "pods", "resource"][self as usize]
    }

    /// Whether it comes from metrics.k8s.io.
    pub(crate) fn is_resource(self) -> bool {
        matches!(self, Self::Resource | Self::ContainerResource)
    }

    /// Whether each pod has a sample of its own.
    pub(crate) fn is_per_pod(self) -> bool {
        !matches!(self, Self::Object | Self::External)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MetricSpec {
    /// What `type` says, or failing that the first block present.
    pub(crate) kind: MetricKind,
    /// `type`, as typed.
    pub(crate) declared: Name,
    /// The blocks present. A valid metric has only its own.
    pub(crate) blocks: Vec<MetricKind>,
    /// The resource, or the name of the metric.
    pub(crate) name: Name,
    pub(crate) container: Option<Name>,
    pub(crate) selector: Option<Selector>,
    pub(crate) described_object: Option<CrossVersionRef>,
    /// `target.type`, as typed.
    pub(crate) target_type: Name,
    pub(crate) target: MetricAmounts,
}

/// The figures of `MetricTarget` and of `MetricValueStatus`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MetricAmounts {
    pub(crate) value: Option<Quantity>,
    pub(crate) average_value: Option<Quantity>,
    pub(crate) average_utilization: Option<i32>,
}

#[derive(Clone, Debug)]
pub(crate) struct MetricStatus {
    pub(crate) kind: MetricKind,
    pub(crate) name: Name,
    pub(crate) container: Option<Name>,
    pub(crate) current: MetricAmounts,
}

impl MetricSpec {
    /// A valid metric, whose `target.type` follows from the amount that is set.
    pub(crate) fn new(kind: MetricKind, name: impl Into<Name>, target: MetricAmounts) -> Self {
        let (declared, target_type) = (kind.name().into(), target.implied_type().into());
        Self { kind, declared, blocks: vec![kind], name: name.into(), target_type, target, ..Self::default() }
    }

    pub(crate) fn cpu_utilization(percent: i32) -> Self {
        Self::new(MetricKind::Resource, CPU, MetricAmounts { average_utilization: Some(percent), ..Default::default() })
    }

    pub(super) fn read_all(list: Node<'_>) -> Vec<Self> {
        list.items().map(Self::read).collect()
    }

    fn read(node: Node<'_>) -> Self {
        let declared = name_at(node, "type");
        let blocks: Vec<_> = MetricKind::ALL.into_iter().filter(|kind| node.get(kind.key()).is_some()).collect();
        let named = MetricKind::ALL.into_iter().find(|kind| kind.name() == declared);
        let kind = named.or(blocks.first().copied()).unwrap_or_default();
        let Some(block) = node.get(kind.key()) else { return Self { kind, declared, blocks, ..Self::default() } };

        // In the flat layout, an Object metric's `target` is the object.
        let is_flat = block.get("metricName").is_some() || block.get("target").is_none();
        let (target, target_type, object) = match block.get("target").filter(|_| !is_flat) {
            Some(target) => (MetricAmounts::read(target), name_at(target, "type"), block.get("describedObject")),
            None => {
                let target = MetricAmounts::read_flat(block, "target");
                (target, target.implied_type().into(), block.get("describedObject").or(block.get("target")))
            }
        };
        let selector = block.at(&["metric", "selector"]).or(block.get("selector")).or(block.get("metricSelector"));
        Self {
            kind,
            declared,
            blocks,
            name: metric_name(block),
            container: optional_name_at(block, "container").filter(|_| kind == MetricKind::ContainerResource),
            selector: selector.map(Selector::read),
            described_object: object.map(CrossVersionRef::read),
            target_type,
            target,
        }
    }
}

fn metric_name(block: Node<'_>) -> Name {
    optional_name_at(block, "metricName").unwrap_or_else(|| name_at(block.get("metric").unwrap_or(block), "name"))
}

/// `cpu`, `cpu of container app`, `hits of Ingress front`.
impl fmt::Display for MetricSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.container, &self.described_object) {
            (Some(container), _) => write!(f, "{} of container {container}", self.name),
            (None, Some(object)) => write!(f, "{} of {object}", self.name),
            (None, None) => f.write_str(&self.name),
        }
    }
}

impl MetricAmounts {
    fn read(node: Node<'_>) -> Self {
        Self {
            value: quantity_at(node, "value"),
            average_value: quantity_at(node, "averageValue"),
            average_utilization: int32_at(node, "averageUtilization"),
        }
    }

    /// `prefix` is `target` or `current`.
    fn read_flat(block: Node<'_>, prefix: &str) -> Self {
        let average = quantity_at(block, &format!("{prefix}AverageValue")).or(quantity_at(block, "averageValue"));
        // The server writes a zero here beside an average.
        let value = quantity_at(block, &format!("{prefix}Value")).filter(|value| average.is_none() || !value.is_zero());
        Self {
            value,
            average_value: average,
            average_utilization: int32_at(block, &format!("{prefix}AverageUtilization")),
        }
    }

    fn implied_type(&self) -> &'static str {
        match self {
            Self { average_utilization: Some(_), .. } => "Utilization",
            Self { average_value: Some(_), .. } => "AverageValue",
            Self { value: Some(_), .. } => "Value",
            _ => "",
        }
    }
}

impl MetricStatus {
    pub(super) fn cpu_utilization(percent: i32) -> Self {
        let current = MetricAmounts { average_utilization: Some(percent), ..Default::default() };
        Self { kind: MetricKind::Resource, name: CPU.into(), container: None, current }
    }

    pub(super) fn read_all(list: Node<'_>) -> Vec<Option<Self>> {
        list.items().map(Self::read).collect()
    }

    fn read(node: Node<'_>) -> Option<Self> {
        let (kind, block) = MetricKind::ALL.into_iter().find_map(|kind| Some((kind, node.get(kind.key())?)))?;
        let current =
            block.get("current").map_or_else(|| MetricAmounts::read_flat(block, "current"), MetricAmounts::read);
        Some(Self { kind, name: metric_name(block), container: optional_name_at(block, "container"), current })
    }

    pub(crate) fn is_of(&self, metric: &MetricSpec) -> bool {
        self.kind == metric.kind && self.name == metric.name && self.container == metric.container
    }
}
