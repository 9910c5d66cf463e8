use super::capacity::Taint;
use super::{Name, ResourceList, Timestamp, name_at, names_at, optional_name_at};
use crate::manifest;

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) capacity: ResourceList,
    pub(crate) allocatable: ResourceList,
    /// Absent for a Node that no kubelet wrote, where their absence says nothing.
    pub(crate) declared_features: Option<Vec<Name>>,
    /// The types of the conditions that are true.
    pub(crate) conditions: Vec<Name>,
    pub(crate) last_heartbeat: Option<Timestamp>,
    pub(crate) kubelet_version: Option<Name>,
    /// Such as `containerd://2.1.4`.
    pub(crate) runtime: Option<Name>,
    pub(crate) operating_system: Option<Name>,
    pub(crate) taints: Vec<Taint>,
    pub(crate) is_cordoned: bool,
}

impl Node {
    pub(super) fn read(object: manifest::Node<'_>) -> Self {
        let status = object.get("status").unwrap_or(object);
        let info = |key| optional_name_at(status.get("nodeInfo")?, key);
        let holding = status.list("conditions").filter(|condition| condition.text("status") == Some("True"));
        Self {
            capacity: ResourceList::read(status.get("capacity")),
            // Defaulting gives a node without `allocatable` its capacity.
            allocatable: ResourceList::read(status.get("allocatable").or(status.get("capacity"))),
            declared_features: status
                .get("declaredFeatures")
                .or(status.get("nodeInfo"))
                .map(|_| names_at(status, "declaredFeatures")),
            conditions: holding.map(|condition| name_at(condition, "type")).collect(),
            last_heartbeat: status
                .list("conditions")
                .filter_map(|condition| Timestamp::at(condition, "lastHeartbeatTime"))
                .max(),
            kubelet_version: info("kubeletVersion"),
            runtime: info("containerRuntimeVersion"),
            operating_system: info("operatingSystem"),
            taints: object.get("spec").map(Taint::list).unwrap_or_default(),
            is_cordoned: object.get("spec").is_some_and(|spec| spec.flag("unschedulable")),
        }
    }
}
