//! How a controller replaces its pods, as typed.

use serde_json::Value;

use super::{Kind, Name, optional_name_at};
use crate::manifest::Node;

#[derive(Debug)]
pub(crate) struct Strategy {
    /// Its `type`.
    pub(crate) name: Name,
    pub(crate) rolling_update: Option<RollingUpdate>,
}

#[derive(Debug)]
pub(crate) struct RollingUpdate {
    pub(crate) max_surge: Option<Value>,
    pub(crate) max_unavailable: Option<Value>,
    pub(crate) partition: i64,
}

impl Strategy {
    pub(super) fn read(spec: Node<'_>, kind: Kind) -> Option<Self> {
        let node = match kind {
            Kind::Deployment => spec.get("strategy")?,
            Kind::DaemonSet | Kind::StatefulSet => spec.get("updateStrategy")?,
            _ => return None,
        };
        let rolling_update = node.get("rollingUpdate").map(|settings| {
            let amount = |key| {
                let node = settings.get(key)?;
                node.as_integer().map(Value::from).or(node.as_str().map(Value::from))
            };
            RollingUpdate {
                max_surge: amount("maxSurge"),
                max_unavailable: amount("maxUnavailable"),
                partition: settings.integer("partition").unwrap_or(0),
            }
        });
        Some(Self { name: optional_name_at(node, "type").unwrap_or("RollingUpdate".into()), rolling_update })
    }
}
