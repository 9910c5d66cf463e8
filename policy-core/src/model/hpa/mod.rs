//! HorizontalPodAutoscaler, in autoscaling/v2's terms whichever version was typed. Nothing is defaulted here.

mod metric;

use super::kind::group;
use super::{Head, Kind, Name, Quantity, int32_at, name_at, optional_name_at};
use crate::manifest::{self, Node};
pub(crate) use metric::{MetricAmounts, MetricKind, MetricSpec, MetricStatus};

#[derive(Clone, Debug)]
pub(crate) struct Hpa {
    pub(crate) version: HpaVersion,
    pub(crate) spec: HpaSpec,
    pub(crate) status: HpaStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HpaVersion {
    V1,
    /// Removed in 1.25.
    V2Beta1,
    /// Also v2beta2, which has the same fields and was removed in 1.26.
    V2,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct HpaSpec {
    pub(crate) target: CrossVersionRef,
    pub(crate) min_replicas: Option<i32>,
    /// Zero if absent.
    pub(crate) max_replicas: i32,
    pub(crate) metrics: Vec<MetricSpec>,
    pub(crate) behavior: Option<Behavior>,
}

/// `CrossVersionObjectReference`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct CrossVersionRef {
    pub(crate) api_version: Name,
    pub(crate) kind: Name,
    pub(crate) name: Name,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Behavior {
    pub(crate) scale_up: ScalingRules,
    pub(crate) scale_down: ScalingRules,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ScalingRules {
    pub(crate) stabilization_window: Option<i32>,
    pub(crate) select_policy: Option<Name>,
    pub(crate) policies: Option<Vec<ScalingPolicy>>,
    pub(crate) tolerance: Option<Quantity>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ScalingPolicy {
    /// `Pods` or `Percent`.
    pub(crate) kind: Name,
    pub(crate) value: i32,
    pub(crate) period: i32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct HpaStatus {
    pub(crate) current_replicas: Option<i32>,
    pub(crate) desired_replicas: Option<i32>,
    /// In the spec's order. A metric that failed leaves a hole.
    pub(crate) current_metrics: Vec<Option<MetricStatus>>,
    pub(crate) conditions: Vec<HpaCondition>,
}

#[derive(Clone, Debug)]
pub(crate) struct HpaCondition {
    pub(crate) kind: Name,
    pub(crate) is_true: bool,
    pub(crate) reason: Name,
    pub(crate) message: Name,
}

/// For a fragment that gives no `maxReplicas`: high enough to hide nothing.
const FILLED_MAX_REPLICAS: i32 = 100;

impl HpaVersion {
    pub(super) fn of(object: Node<'_>) -> Self {
        match object.text("apiVersion") {
            Some("autoscaling/v1") => Self::V1,
            Some("autoscaling/v2beta1") => Self::V2Beta1,
            None if object.at(&["spec", "targetCPUUtilizationPercentage"]).is_some() => Self::V1,
            _ => Self::V2,
        }
    }

    /// Its struct in the field table.
    pub(super) fn schema(self) -> Option<&'static str> {
        match self {
            Self::V1 => Some("HorizontalPodAutoscalerV1"),
            Self::V2Beta1 => None,
            Self::V2 => Some("HorizontalPodAutoscaler"),
        }
    }
}

impl Hpa {
    pub(crate) fn read(object: Node<'_>, head: &Head) -> Self {
        let (spec, version) = (object.get("spec").unwrap_or(object), HpaVersion::of(object));
        let absent_max = if Self::lacks_max(head) { FILLED_MAX_REPLICAS } else { 0 };
        let mut hpa = Self {
            version,
            spec: HpaSpec {
                target: spec.get("scaleTargetRef").map(CrossVersionRef::read).unwrap_or_default(),
                min_replicas: int32_at(spec, "minReplicas"),
                max_replicas: int32_at(spec, "maxReplicas").unwrap_or(absent_max),
                metrics: spec.get("metrics").map(MetricSpec::read_all).unwrap_or_default(),
                behavior: spec.get("behavior").map(Behavior::read),
            },
            status: object.get("status").map(HpaStatus::read).unwrap_or_default(),
        };
        if version != HpaVersion::V2 {
            hpa.spec.behavior = annotated(object, "behavior", Behavior::read).or(hpa.spec.behavior);
        }
        if version == HpaVersion::V1 {
            hpa.convert_from_v1(object, spec);
        }
        hpa
    }

    /// v1 keeps what it has no field for in annotations, and its own CPU target goes last.
    fn convert_from_v1(&mut self, object: Node<'_>, spec: Node<'_>) {
        self.spec.metrics.extend(annotated(object, "metrics", MetricSpec::read_all).unwrap_or_default());
        self.spec.metrics.extend(int32_at(spec, "targetCPUUtilizationPercentage").map(MetricSpec::cpu_utilization));
        let cpu = object.get("status").and_then(|status| int32_at(status, "currentCPUUtilizationPercentage"));
        self.status.current_metrics = annotated(object, "current-metrics", MetricStatus::read_all)
            .unwrap_or_else(|| cpu.map(|percent| Some(MetricStatus::cpu_utilization(percent))).into_iter().collect());
        self.status.conditions = annotated(object, "conditions", HpaCondition::read_all).unwrap_or_default();
    }

    /// Whether it is an excerpt without `maxReplicas`.
    pub(super) fn lacks_max(head: &Head) -> bool {
        head.filled_in.as_ref().is_some_and(|filled| filled.contains(&Self::FILLED_MAX))
    }

    pub(super) const FILLED_MAX: &str = "maxReplicas: 100";
}

/// The server ignores an annotation that is not JSON.
fn annotated<T>(object: Node<'_>, name: &str, read: fn(Node<'_>) -> T) -> Option<T> {
    let text = object.at(&["metadata", "annotations"])?.text(&format!("autoscaling.alpha.kubernetes.io/{name}"))?;
    serde_json::from_str::<serde::de::IgnoredAny>(text).ok()?;
    manifest::parse(text).ok()?.root().map(read)
}

impl CrossVersionRef {
    pub(super) fn read(node: Node<'_>) -> Self {
        Self { api_version: name_at(node, "apiVersion"), kind: name_at(node, "kind"), name: name_at(node, "name") }
    }

    pub(crate) fn to(kind: Kind, name: &Name) -> Self {
        Self { api_version: kind.api_version().into(), kind: kind.name().into(), name: name.clone() }
    }

    pub(crate) fn group(&self) -> &str {
        group(&self.api_version)
    }

    /// The workload kind that it names. The REST mapper also knows each kind in lower case. Another project's kind of the
    /// same name is not ours.
    pub(crate) fn workload_kind(&self) -> Option<Kind> {
        let is_lower = !self.kind.bytes().any(|byte| byte.is_ascii_uppercase());
        let is_named = |name: &str| name == self.kind || (is_lower && name.eq_ignore_ascii_case(&self.kind));
        let kind = Kind::all().find(|kind| kind.is_workload() && is_named(kind.name()))?;
        (!self.group().contains('.') || self.is_in_group_of(kind)).then_some(kind)
    }

    pub(crate) fn is_in_group_of(&self, kind: Kind) -> bool {
        self.group() == group(kind.api_version())
    }
}

impl std::fmt::Display for CrossVersionRef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

/// In the annotation, the server writes `behavior` with Go's capitalised field names.
fn any_case<'t>(node: Node<'t>, key: &str) -> Option<Node<'t>> {
    node.get(key).or_else(|| node.get(&crate::prose::capitalised(key)))
}

impl Behavior {
    pub(super) fn read(node: Node<'_>) -> Self {
        let rules = |key| any_case(node, key).map(ScalingRules::read).unwrap_or_default();
        Self { scale_up: rules("scaleUp"), scale_down: rules("scaleDown") }
    }
}

impl ScalingRules {
    fn read(node: Node<'_>) -> Self {
        let number = |node, key| any_case(node, key)?.as_integer()?.try_into().ok();
        let text = |node, key| any_case(node, key)?.as_str().map(Name::new);
        let policy = |node| ScalingPolicy {
            kind: text(node, "type").unwrap_or_default(),
            value: number(node, "value").unwrap_or(0),
            period: number(node, "periodSeconds").unwrap_or(0),
        };
        Self {
            stabilization_window: number(node, "stabilizationWindowSeconds"),
            select_policy: text(node, "selectPolicy"),
            policies: any_case(node, "policies").map(|list| list.items().map(policy).collect()),
            tolerance: any_case(node, "tolerance").and_then(|value| Quantity::read(value).ok()),
        }
    }
}

impl HpaStatus {
    fn read(node: Node<'_>) -> Self {
        Self {
            current_replicas: int32_at(node, "currentReplicas"),
            desired_replicas: int32_at(node, "desiredReplicas"),
            current_metrics: node.get("currentMetrics").map(MetricStatus::read_all).unwrap_or_default(),
            conditions: node.get("conditions").map(HpaCondition::read_all).unwrap_or_default(),
        }
    }

    pub(crate) fn is_scaled_to_zero(&self) -> bool {
        self.conditions.iter().any(|condition| condition.kind == "ScaledToZero" && condition.is_true)
    }
}

impl HpaCondition {
    fn read_all(list: Node<'_>) -> Vec<Self> {
        let read = |node| {
            Some(Self {
                kind: optional_name_at(node, "type")?,
                is_true: node.text("status") == Some("True"),
                reason: name_at(node, "reason"),
                message: name_at(node, "message"),
            })
        };
        list.items().filter_map(read).collect()
    }
}
