use policy_api::QosClass;

use super::{Name, PodSpec, ResourceList, Resources, Timestamp, name_at, optional_name_at};
use crate::manifest::Node;

#[derive(Clone, Debug, Default)]
pub(crate) struct PodStatus {
    pub(crate) phase: Name,
    pub(crate) start_time: Option<Timestamp>,
    pub(crate) ready: Option<ReadyCondition>,
    pub(crate) qos_class: Option<QosClass>,
    /// The last generation that the kubelet saw.
    pub(crate) observed_generation: Option<i64>,
    pub(crate) resize_pending: Option<Box<ResizeCondition>>,
    pub(crate) resize_in_progress: Option<Box<ResizeCondition>>,
    pub(crate) init_containers: Vec<ContainerStatus>,
    pub(crate) containers: Vec<ContainerStatus>,
    /// The pod-level counterparts of a container's.
    pub(crate) resources: Option<Resources>,
    pub(crate) allocated: ResourceList,
}

impl PodStatus {
    /// `None` without a phase: `status: {}` is what generators write for a pod that does not exist yet.
    pub(super) fn read(node: Node<'_>) -> Option<Self> {
        let statuses =
            |key| node.list(key).take(crate::limits::CONTAINERS_PER_POD).map(ContainerStatus::read).collect();

        Some(Self {
            phase: optional_name_at(node, "phase")?,
            start_time: Timestamp::at(node, "startTime"),
            ready: ReadyCondition::read(node),
            qos_class: QosClass::ALL.into_iter().find(|class| node.text("qosClass") == Some(class.as_str())),
            observed_generation: node.integer("observedGeneration"),
            resize_pending: ResizeCondition::read(node, "PodResizePending"),
            resize_in_progress: ResizeCondition::read(node, "PodResizeInProgress"),
            init_containers: statuses("initContainerStatuses"),
            containers: statuses("containerStatuses"),
            resources: node.get("resources").map(Resources::read),
            allocated: ResourceList::read(node.get("allocatedResources")),
        })
    }

    /// What the kubelet of a pod with these sizes would report of them.
    pub(crate) fn reporting(allocated: &PodSpec, actual: &PodSpec, is_infeasible: bool) -> Self {
        let containers =
            allocated.all_containers().zip(actual.all_containers()).map(|(allocated, actual)| ContainerStatus {
                name: actual.name.clone(),
                is_running: None,
                resources: Some(actual.resources.clone()),
                allocated: allocated.resources.requests.clone(),
            });
        let infeasible = ResizeCondition {
            index: 0,
            reason: "Infeasible".into(),
            message: Name::default(),
            since: None,
            generation: None,
        };
        Self {
            resize_pending: is_infeasible.then(|| Box::new(infeasible)),
            containers: containers.collect(),
            resources: actual.resources.clone(),
            allocated: allocated.resources.as_ref().map(|pod| pod.requests.clone()).unwrap_or_default(),
            ..Self::default()
        }
    }

    pub(crate) fn container(&self, name: &str) -> Option<&ContainerStatus> {
        self.containers.iter().chain(&self.init_containers).find(|status| status.name == name)
    }

    pub(crate) fn is_resize_infeasible(&self) -> bool {
        self.resize_pending.as_ref().is_some_and(|pending| pending.reason == "Infeasible")
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ReadyCondition {
    /// Absent for Unknown.
    pub(crate) status: Option<bool>,
    pub(crate) since: Option<Timestamp>,
}

impl ReadyCondition {
    fn read(status: Node<'_>) -> Option<Self> {
        let node = status.list("conditions").find(|condition| condition.text("type") == Some("Ready"))?;
        let status = node.text("status").filter(|status| *status != "Unknown").map(|status| status == "True");
        Some(Self { status, since: Timestamp::at(node, "lastTransitionTime") })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ResizeCondition {
    /// Its place in `status.conditions`.
    pub(crate) index: usize,
    pub(crate) reason: Name,
    pub(crate) message: Name,
    pub(crate) since: Option<Timestamp>,
    /// Of the spec that it is about.
    pub(crate) generation: Option<i64>,
}

impl ResizeCondition {
    fn read(status: Node<'_>, wanted: &str) -> Option<Box<Self>> {
        let holds =
            |condition: &Node<'_>| condition.text("type") == Some(wanted) && condition.text("status") != Some("False");
        let (index, node) = status.list("conditions").enumerate().find(|(_, condition)| holds(condition))?;
        let since = Timestamp::at(node, "lastTransitionTime");
        Some(Box::new(Self {
            index,
            reason: name_at(node, "reason"),
            message: name_at(node, "message"),
            since,
            generation: node.integer("observedGeneration"),
        }))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ContainerStatus {
    pub(crate) name: Name,
    /// Absent if it has no `state`.
    pub(crate) is_running: Option<bool>,
    /// What the runtime has applied. A kubelet that cannot resize does not report it.
    pub(crate) resources: Option<Resources>,
    /// The requests that the kubelet has set aside.
    pub(crate) allocated: ResourceList,
}

impl ContainerStatus {
    fn read(node: Node<'_>) -> Self {
        Self {
            name: name_at(node, "name"),
            is_running: node.get("state").map(|state| state.get("running").is_some()),
            resources: node.get("resources").map(Resources::read),
            allocated: ResourceList::read(node.get("allocatedResources")),
        }
    }
}
