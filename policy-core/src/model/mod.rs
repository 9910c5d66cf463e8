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
mod fields;
mod fragment;
mod hpa;
mod kind;
mod kubelet_config;
mod limit_range;
mod load;
mod loader;
mod machine;
mod metrics;
pub(crate) mod names;
mod node;
mod object;
mod overlay;
mod ownership;
mod pdb;
mod pod;
mod pod_count;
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
mod surge;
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
use fields::{
    as_typed, gates_at, int32_at, is_live, name_at, names_at, optional_name_at, quantity_at, scalar_at, typed_at,
};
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
pub(crate) use resources::{CPU, MEMORY, RESIZABLE, ResourceList, Resources, Section};
pub(crate) use scaled_object::{Fallback, ScaledObject, Trigger};
pub(crate) use scalers::Scalers;
pub(crate) use scenario::{Scenario, ScenarioNode};
pub(crate) use selector::{Labels, Requirement, Selector};
pub(crate) use snapshot::OTHER_PODS;
pub(crate) use source::Source;
pub(crate) use strategy::{RollingUpdate, Strategy};
pub(crate) use surge::Surge;
pub(crate) use topology::StatedTopology;
pub(crate) use update::Update;
pub(crate) use vpa::{ContainerPolicy, CpuBoost, StartupBoost, UpdateMode, UpdatePolicy, Vpa};
pub(crate) use workload::Workload;

/// Names are short and repeat, so they are stored inline.
pub(crate) type Name = smol_str::SmolStr;
