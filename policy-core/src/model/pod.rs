use std::fmt;
use std::rc::Rc;

use policy_api::ContainerRole;

use super::capacity::Steering;
use super::{
    Labels, Name, PodStatus, PriorityClass, Process, Quantity, ResourceList, Resources, int32_at, name_at,
    optional_name_at, quantity_at,
};
use crate::manifest::Node;

/// A pod, or the template of one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pod {
    pub(crate) labels: Labels,
    pub(crate) annotations: Labels,
    pub(crate) spec: Rc<PodSpec>,
    /// Present if the pod is already stored.
    pub(crate) status: Option<Rc<PodStatus>>,
}

impl Pod {
    pub(crate) fn read(node: Node<'_>) -> Self {
        Self {
            labels: Labels::read(node.at(&["metadata", "labels"])),
            annotations: Labels::read_annotations(node.at(&["metadata", "annotations"])),
            spec: Rc::new(node.get("spec").map(PodSpec::read).unwrap_or_default()),
            status: node.get("status").and_then(PodStatus::read).map(Rc::new),
        }
    }

    /// The API server's copy of a static pod.
    pub(crate) fn is_mirror(&self) -> bool {
        self.annotations.get("kubernetes.io/config.mirror").is_some()
    }

    /// `IsCriticalPod`. A pod that was not taken from a cluster has only the name of its class.
    pub(crate) fn is_critical(&self) -> bool {
        let of_class = || PriorityClass::built_in_value(self.spec.priority_class_name.as_deref()?);
        self.is_mirror() || self.spec.priority.or_else(of_class).is_some_and(|value| value >= PriorityClass::CRITICAL)
    }

    /// It has run to its end, and holds no resources.
    pub(crate) fn is_finished(&self) -> bool {
        self.status.as_ref().is_some_and(|status| matches!(status.phase.as_str(), "Succeeded" | "Failed"))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PodSpec {
    pub(crate) init_containers: Vec<Container>,
    pub(crate) containers: Vec<Container>,
    pub(crate) resources: Option<Resources>,
    pub(crate) overhead: ResourceList,
    pub(crate) restart_policy: Option<Name>,
    pub(crate) os: Option<Name>,
    pub(crate) node_name: Option<Name>,
    pub(crate) node_selector: Labels,
    pub(crate) steering: Option<Rc<Steering>>,
    pub(crate) priority: Option<i32>,
    pub(crate) priority_class_name: Option<Name>,
    pub(crate) runtime_class_name: Option<Name>,
    pub(crate) has_deadline: bool,
    pub(crate) has_cross_namespace_affinity: bool,
    pub(crate) volumes: Vec<Volume>,
    pub(crate) ephemeral_containers: Vec<Name>,
}

impl PodSpec {
    fn read(node: Node<'_>) -> Self {
        let containers = |key| node.list(key).take(crate::limits::CONTAINERS_PER_POD).map(Container::read).collect();
        Self {
            init_containers: containers("initContainers"),
            containers: containers("containers"),
            resources: node.get("resources").map(Resources::read),
            overhead: ResourceList::read(node.get("overhead")),
            restart_policy: optional_name_at(node, "restartPolicy"),
            os: node.get("os").map(|os| name_at(os, "name")),
            node_name: optional_name_at(node, "nodeName"),
            node_selector: Labels::read(node.get("nodeSelector")),
            steering: Steering::read(node).map(Rc::new),
            priority: int32_at(node, "priority"),
            priority_class_name: optional_name_at(node, "priorityClassName"),
            runtime_class_name: optional_name_at(node, "runtimeClassName"),
            has_deadline: node.get("activeDeadlineSeconds").is_some(),
            has_cross_namespace_affinity: node.get("affinity").is_some_and(crosses_namespaces),
            volumes: node.list("volumes").map(Volume::read).collect(),
            ephemeral_containers: node
                .list("ephemeralContainers")
                .map(|container| name_at(container, "name"))
                .collect(),
        }
    }

    /// Init containers first, as they start.
    pub(crate) fn all_containers(&self) -> impl DoubleEndedIterator<Item = ContainerRef<'_>> + Clone {
        self.inits().chain(self.apps())
    }

    pub(crate) fn inits(&self) -> impl DoubleEndedIterator<Item = ContainerRef<'_>> + Clone {
        self.init_containers.iter().enumerate().map(|(index, container)| {
            let is_sidecar = container.restart_policy.as_deref() == Some("Always");
            ContainerRef {
                container,
                index,
                role: if is_sidecar { ContainerRole::Sidecar } else { ContainerRole::Init },
            }
        })
    }

    pub(crate) fn apps(&self) -> impl DoubleEndedIterator<Item = ContainerRef<'_>> + Clone {
        self.containers.iter().enumerate().map(|(index, container)| ContainerRef {
            container,
            index,
            role: ContainerRole::App,
        })
    }

    pub(crate) fn all_containers_mut(&mut self) -> impl Iterator<Item = &mut Container> {
        self.init_containers.iter_mut().chain(&mut self.containers)
    }

    pub(crate) fn container(&self, name: &str) -> Option<ContainerRef<'_>> {
        self.all_containers().find(|container| container.name == name)
    }

    /// A container's, or with no name the pod level's, which is added if need be.
    pub(crate) fn resources_mut(&mut self, container: Option<&Name>) -> Option<&mut Resources> {
        match container {
            None => Some(self.resources.get_or_insert_default()),
            Some(name) => self
                .all_containers_mut()
                .find(|container| container.name == *name)
                .map(|container| &mut container.resources),
        }
    }

    /// `spec.resources`, unless it is empty.
    pub(crate) fn pod_level(&self) -> Option<&Resources> {
        self.resources.as_ref().filter(|resources| !resources.is_empty())
    }

    pub(crate) fn is_windows(&self) -> bool {
        self.os.as_deref() == Some("windows")
    }

    /// The limit that binds a container: its own, or else the pod's.
    pub(crate) fn effective_limit(&self, container: &Container, resource: &str) -> Option<Quantity> {
        container.resources.limits.positive(resource).or_else(|| self.pod_level()?.limits.positive(resource))
    }
}

fn crosses_namespaces(affinity: Node<'_>) -> bool {
    ["podAffinity", "podAntiAffinity"].into_iter().filter_map(|key| affinity.get(key)).any(|rules| {
        let preferred = rules
            .list("preferredDuringSchedulingIgnoredDuringExecution")
            .filter_map(|term| term.get("podAffinityTerm"));
        let mut terms = rules.list("requiredDuringSchedulingIgnoredDuringExecution").chain(preferred);
        terms.any(|term| term.list("namespaces").len() > 0 || term.get("namespaceSelector").is_some())
    })
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Container {
    pub(crate) name: Name,
    pub(crate) image: Name,
    pub(crate) resources: Resources,
    /// Resource names and restart policies, as typed.
    pub(crate) resize_policy: Vec<(Name, Name)>,
    pub(crate) restart_policy: Option<Name>,
    /// Absent if nothing hints at what it runs.
    pub(crate) process: Option<Rc<Process>>,
}

impl Container {
    pub(super) fn read(node: Node<'_>) -> Self {
        let policy = |entry| (name_at(entry, "resourceName"), name_at(entry, "restartPolicy"));
        Self {
            name: name_at(node, "name"),
            image: name_at(node, "image"),
            resources: node.get("resources").map(Resources::read).unwrap_or_default(),
            resize_policy: node.list("resizePolicy").take(crate::limits::RESOURCES_PER_LIST).map(policy).collect(),
            restart_policy: node.text("restartPolicy").map(Name::new),
            process: Process::read(node).map(Rc::new),
        }
    }

    /// Whether its `resizePolicy` for the resource is `RestartContainer`.
    pub(crate) fn restarts_for(&self, resource: &str) -> bool {
        self.resize_policy.iter().any(|(name, policy)| name == resource && policy == "RestartContainer")
    }
}

/// A container with its place in the pod.
#[derive(Clone, Copy)]
pub(crate) struct ContainerRef<'a> {
    pub(crate) container: &'a Container,
    pub(crate) role: ContainerRole,
    pub(crate) index: usize,
}

impl ContainerRef<'_> {
    /// Such as `spec.containers[0]`.
    pub(crate) fn path(self) -> impl fmt::Display + use<> {
        let list = if self.role == ContainerRole::App { "containers" } else { "initContainers" };
        let index = self.index;
        fmt::from_fn(move |f| write!(f, "spec.{list}[{index}]"))
    }

    /// A plain init container, which has finished by the time the others run.
    pub(crate) fn is_plain_init(self) -> bool {
        self.role == ContainerRole::Init
    }
}

impl std::ops::Deref for ContainerRef<'_> {
    type Target = Container;

    fn deref(&self) -> &Container {
        self.container
    }
}

/// `init container migrate`.
impl fmt::Display for ContainerRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.role.describe(), self.container.name)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Volume {
    pub(crate) name: Name,
    /// An `emptyDir` with `medium: Memory`.
    pub(crate) is_in_memory: bool,
    pub(crate) size_limit: Option<Box<Quantity>>,
}

impl Volume {
    fn read(node: Node<'_>) -> Self {
        let empty_dir = node.get("emptyDir");
        Self {
            name: name_at(node, "name"),
            is_in_memory: empty_dir.and_then(|dir| dir.text("medium")) == Some("Memory"),
            size_limit: empty_dir.and_then(|dir| quantity_at(dir, "sizeLimit")).map(Box::new),
        }
    }
}
