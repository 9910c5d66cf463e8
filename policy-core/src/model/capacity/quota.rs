use crate::manifest::{Node, Value};
use crate::model::{Name, ResourceList, Selector, name_at};

/// Cluster Autoscaler's cap on the capacity of the nodes that a selector matches.
#[derive(Debug)]
pub(crate) struct CapacityQuota {
    pub(crate) selector: Selector,
    pub(crate) limits: ResourceList,
    /// Present if it comes from a cluster.
    pub(crate) status: Option<CapacityQuotaStatus>,
}

#[derive(Debug)]
pub(crate) struct CapacityQuotaStatus {
    pub(crate) used: ResourceList,
    /// The status and message of the `valid` condition.
    pub(crate) valid: Option<(Name, Name)>,
}

impl CapacityQuota {
    const VALID: &str = "cluster-autoscaler.kubernetes.io/valid";

    pub(in crate::model) fn read(object: Node<'_>) -> Self {
        let mut conditions = object.get("status").into_iter().flat_map(|status| status.list("conditions"));
        let valid = conditions.find(|condition| condition.text("type") == Some(Self::VALID));
        let used = ResourceList::read(object.at(&["status", "used", "resources"]));
        let is_dumped = crate::model::is_live(object) || valid.is_some();
        let resources = object.at(&["spec", "limits", "resources"]);
        let mut limits = ResourceList::read(resources);
        // The server prunes a null from a custom resource, where a built-in kind takes it as zero.
        let entries = resources.into_iter().flat_map(Node::entries);
        entries.filter(|(_, value)| value.value() == Value::Null).for_each(|(name, _)| limits.remove(name));
        Self {
            selector: object.at(&["spec", "selector"]).map(Selector::read).unwrap_or_default(),
            limits,
            status: is_dumped.then(|| CapacityQuotaStatus {
                used,
                valid: valid.map(|condition| (name_at(condition, "status"), name_at(condition, "message"))),
            }),
        }
    }
}
