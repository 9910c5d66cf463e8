//! A compact model of the objects that bear on sizing, and the cluster that they make together.

mod accepted;
mod api_service;
mod assumptions;
mod candidates;
pub(crate) mod capacity;
mod classes;
mod clock;
mod cluster;
mod config;
pub(crate) mod dns;
mod excerpt;
mod fragment;
mod hpa;
mod kind;
mod kubelet_config;
mod limit_range;
mod load;
mod loader;
mod machine;
mod metrics;
mod node;
mod object;
mod overlay;
mod ownership;
mod pdb;
mod pod;
pub(crate) mod pod_name;
mod pod_status;
mod process;
mod progress;
mod quantity;
mod questions;
mod quota;
mod rbac;
mod release;
mod resources;
mod scaled_object;
mod scalers;
mod scenario;
mod selector;
mod snapshot;
mod source;
mod strategy;
pub(crate) mod strict;
mod top;
mod topology;
mod update;
mod vertical;
mod vpa;
mod workload;

pub(crate) use api_service::ApiService;
pub(crate) use assumptions::Assumptions;
pub(crate) use classes::{PriorityClass, RuntimeClass};
pub(crate) use clock::{Timestamp, parse_duration};
pub(crate) use cluster::Cluster;
pub(crate) use hpa::{
    Behavior, CrossVersionRef, Hpa, HpaSpec, HpaStatus, HpaVersion, MetricAmounts, MetricKind, MetricSpec,
    ScalingPolicy, ScalingRules,
};
pub(crate) use kind::Kind;
pub(crate) use kubelet_config::KubeletConfig;
pub(crate) use limit_range::{LimitRange, LimitRangeItem, LimitType};
pub(crate) use load::{StatedCurve, StatedLoad, StatedMetric};
pub(crate) use loader::Loader;
pub(crate) use machine::Machine;
pub(crate) use metrics::{ContainerMetrics, MetricValue, PodMetrics};
pub(crate) use node::Node;
pub(crate) use object::{Head, Meta, Object};
pub(crate) use overlay::overlay;
pub(crate) use ownership::Row;
pub(crate) use pdb::Pdb;
pub(crate) use pod::{Container, ContainerRef, Pod, PodSpec, Volume};
pub(crate) use pod_status::{PodStatus, ResizeCondition};
pub(crate) use process::{Downward, Hints, Knob, Process, Setting, Value};
pub(crate) use progress::Progress;
pub(crate) use quantity::{Quantity, QuantityError};
pub(crate) use questions::{StatedNuma, StatedResize};
pub(crate) use quota::ResourceQuota;
pub(crate) use rbac::{Binding, PolicyRule, Role};
pub(crate) use release::{Gate, Release};
pub(crate) use resources::{CPU, MEMORY, RESIZABLE, ResourceList, Resources, Section, names};
pub(crate) use scaled_object::{Fallback, ScaledObject, Trigger};
pub(crate) use scalers::Scalers;
pub(crate) use scenario::{Scenario, ScenarioNode};
pub(crate) use selector::{Labels, Requirement, Selector};
pub(crate) use snapshot::OTHER_PODS;
pub(crate) use source::Source;
pub(crate) use strategy::{RollingUpdate, Strategy};
pub(crate) use topology::StatedTopology;
pub(crate) use update::Update;
pub(crate) use vpa::{ContainerPolicy, CpuBoost, StartupBoost, UpdateMode, UpdatePolicy, Vpa};
pub(crate) use workload::{Surge, Workload};

/// Names are short and repeat, so they are stored inline.
pub(crate) type Name = smol_str::SmolStr;

/// Whether an object is as a cluster reports it, with all that the server and controllers have added.
fn is_live(object: crate::manifest::Node<'_>) -> bool {
    ["uid", "resourceVersion"].into_iter().any(|key| object.at(&["metadata", key]).is_some())
}

/// The text of a key, or nothing.
fn name_at(node: crate::manifest::Node<'_>, key: &str) -> Name {
    node.text(key).map(Name::new).unwrap_or_default()
}

/// The text of a key, unless that is empty.
fn optional_name_at(node: crate::manifest::Node<'_>, key: &str) -> Option<Name> {
    node.text(key).filter(|text| !text.is_empty()).map(Name::new)
}

/// The same for a key that YAML may read as a number, such as the CPU list `0`.
fn scalar_at(node: crate::manifest::Node<'_>, key: &str) -> Option<Name> {
    node.get(key).map(|value| Name::new(value.as_str().unwrap_or(value.source()))).filter(|text| !text.is_empty())
}

fn names_at(node: crate::manifest::Node<'_>, key: &str) -> Vec<Name> {
    node.list(key).filter_map(|item| item.as_str().map(Name::new)).collect()
}

fn gates_at(node: crate::manifest::Node<'_>) -> std::collections::BTreeMap<String, bool> {
    let gates = node.get("featureGates").into_iter().flat_map(crate::manifest::Node::entries);
    gates.map(|(name, on)| (name.to_owned(), on.value() == crate::manifest::Value::Bool(true))).collect()
}
