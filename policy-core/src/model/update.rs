//! How a workload's pods come to follow a new template.

use super::Kind;
use crate::manifest::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    /// A StatefulSet's pods below `partition` keep the old template.
    Rolling {
        partition: u32,
    },
    Recreate,
    OnDelete,
    Paused,
    /// A ReplicaSet or ReplicationController only counts its pods.
    Never,
    NextRun,
    /// A Job or bare Pod.
    Immutable {
        is_suspended: bool,
        is_indexed: bool,
    },
    /// A Job or Pod that is made anew each time: a deployment tool's hook, or one whose name is generated.
    Anew,
}

impl Update {
    pub(super) fn read(object: Node<'_>, spec: Node<'_>, kind: Kind) -> Self {
        let strategy = |key| spec.get(key).and_then(|strategy| strategy.text("type"));
        match kind {
            Kind::Pod | Kind::Job if is_made_anew(object) => Self::Anew,
            Kind::Pod | Kind::Job => Self::Immutable {
                is_suspended: spec.flag("suspend"),
                is_indexed: spec.text("completionMode") == Some("Indexed"),
            },
            Kind::CronJob => Self::NextRun,
            Kind::ReplicaSet | Kind::ReplicationController => Self::Never,
            _ if spec.flag("paused") => Self::Paused,
            _ if strategy("strategy") == Some("Recreate") => Self::Recreate,
            _ if strategy("updateStrategy") == Some("OnDelete") => Self::OnDelete,
            _ => {
                let partition = spec.at(&["updateStrategy", "rollingUpdate", "partition"]).and_then(Node::as_integer);
                Self::Rolling { partition: partition.and_then(|count| count.try_into().ok()).unwrap_or(0) }
            }
        }
    }
}

fn is_made_anew(object: Node<'_>) -> bool {
    let has = |keys: &[&str]| object.at(keys).is_some();
    let is_hook = ["helm.sh/hook", "argocd.argoproj.io/hook"].iter().any(|key| has(&["metadata", "annotations", key]));
    is_hook || (has(&["metadata", "generateName"]) && !has(&["metadata", "name"]))
}
