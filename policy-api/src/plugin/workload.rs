//! What a plugin is shown. Every field may be absent from the JSON, so that a plugin runs under an older host.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Field;
use crate::{ContainerRole, DefaultedValue, QosClass};

/// Labels or annotations. A value of more than 256 bytes is left out.
pub type Labels = BTreeMap<String, String>;

/// A controller, or a pod whose controller is not in the input, with its pod as the API server would store it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct Workload {
    /// Ties a [`Remark`](super::Remark) to it.
    pub id: u32,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub labels: Labels,
    pub annotations: Labels,
    /// Empty unless the Namespace is in the input.
    pub namespace_labels: Labels,
    /// It is a fragment or an excerpt, so what it lacks may only have been left out.
    pub is_partial: bool,
    pub replicas: u32,
    /// The object and all its pods are accepted.
    pub admitted: bool,
    pub qos_class: QosClass,
    pub pod: Pod,
    /// The values that the pod has and the manifest does not.
    pub defaults: Vec<DefaultedValue>,
    /// The HPAs and ScaledObjects that target it.
    pub scalers: Vec<Scaler>,
    /// The `updateMode` of the VPA that targets it.
    pub vpa_mode: Option<String>,
    /// The names of the PodDisruptionBudgets that cover its pods.
    pub disruption_budgets: Vec<String>,
}

/// `Deployment web`.
impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct Pod {
    pub labels: Labels,
    pub annotations: Labels,
    pub node_selector: Labels,
    pub priority_class_name: Option<String>,
    pub runtime_class_name: Option<String>,
    /// What it counts for on a node, with init containers and overhead. A limit is here only if it binds every container.
    pub total: Resources,
    /// `spec.resources`.
    pub pod_level: Option<Resources>,
    /// Init containers first.
    pub containers: Vec<Container>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct Container {
    pub name: String,
    pub role: ContainerRole,
    pub image: String,
    pub resources: Resources,
    /// The resources whose `resizePolicy` is `RestartContainer`.
    pub restarts_for: Vec<String>,
    /// A webhook that the Scenario describes adds it, so it is not in the manifest.
    pub is_injected: bool,
}

impl Container {
    /// One of its fields, such as `image` or `resources.limits[memory]`.
    pub fn field(&self, path: impl Into<String>) -> Field {
        Field::Container { name: self.name.clone(), path: path.into() }
    }
}

/// `init container migrate`.
impl fmt::Display for Container {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.role.describe(), self.name)
    }
}

/// By resource name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Resources {
    pub requests: BTreeMap<String, Quantity>,
    pub limits: BTreeMap<String, Quantity>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Quantity {
    /// As Kubernetes stores it, such as `1536Mi`.
    pub text: String,
    /// In bytes or whole cores, rounded up.
    pub units: i64,
    /// In thousandths of those.
    pub milli: i64,
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A HorizontalPodAutoscaler or a ScaledObject, with the defaults of its bounds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct Scaler {
    pub kind: String,
    pub name: String,
    pub min_replicas: i32,
    pub max_replicas: i32,
}
