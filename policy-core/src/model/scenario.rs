//! What manifests cannot say: `apiVersion: podfit/v1`, `kind: Scenario`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::capacity::StatedCapacity;
use super::load::StatedLoad;
use super::snapshot::Snapshot;
use super::{
    Container, Head, KubeletConfig, Name, Object, Quantity, ResourceList, Selector, StatedNuma, StatedResize,
    StatedTopology, as_typed, names_at, optional_name_at, quantity_at, typed_at,
};
use crate::manifest::Node;

#[derive(Clone, Debug, Default)]
pub(crate) struct Scenario {
    pub(crate) kube_version: Option<String>,
    pub(crate) feature_gates: BTreeMap<String, bool>,
    pub(crate) controller_flags: Vec<String>,
    pub(crate) injected_sidecars: Vec<InjectedSidecar>,
    pub(crate) vpa_version: Option<String>,
    pub(crate) vpa_flags: Vec<Name>,
    pub(crate) now: Option<String>,
    pub(crate) stuck_after: Option<String>,
    pub(crate) nodes: Vec<ScenarioNode>,
    pub(crate) usage: Vec<Usage>,
    pub(crate) resizes: Vec<StatedResize>,
    pub(crate) numa: StatedNuma,
    pub(crate) duration: Option<String>,
    pub(crate) pod_startup: Option<String>,
    pub(crate) metrics_delay: Option<String>,
    pub(crate) seed: Option<i64>,
    pub(crate) loads: Vec<StatedLoad>,
    pub(crate) capacity: StatedCapacity,
    /// Present if its source was read from a cluster.
    pub(crate) snapshot: Option<Snapshot>,
}

/// Facts about every node that meets the conditions given. They override its Node's.
#[derive(Clone, Debug, Default)]
pub(crate) struct ScenarioNode {
    pub(crate) name: Option<Name>,
    pub(crate) selector: Selector,
    pub(crate) capacity: ResourceList,
    pub(crate) allocatable: ResourceList,
    /// What pods that are not in the input have requested.
    pub(crate) other_requests: ResourceList,
    pub(crate) os: Option<Name>,
    pub(crate) cgroup_version: Option<i64>,
    pub(crate) kubelet_version: Option<String>,
    /// What the runtime answers to `UpdatePodSandboxResources`.
    pub(crate) sandbox_update: Option<Name>,
    pub(crate) kubelet: Option<Object<KubeletConfig>>,
    pub(crate) topology: Option<Object<StatedTopology>>,
}

/// The memory in use, page cache included, in every container that meets the conditions given.
#[derive(Clone, Debug)]
pub(crate) struct Usage {
    pub(crate) namespace: Option<Name>,
    /// The name of a pod, or of its workload.
    pub(crate) pod: Option<Name>,
    pub(crate) container: Option<Name>,
    pub(crate) memory: Quantity,
}

/// A container that a webhook adds to every pod that meets all of the conditions given.
#[derive(Clone, Debug)]
pub(crate) struct InjectedSidecar {
    pub(crate) injector: Option<Name>,
    pub(crate) namespaces: Vec<Name>,
    pub(crate) selector: Selector,
    pub(crate) container: Container,
}

impl Scenario {
    pub(super) fn read(object: Node<'_>, head: &Rc<Head>) -> Self {
        let Some(spec) = object.get("spec") else { return Self::default() };

        Self {
            kube_version: version_at(spec, "kubeVersion"),
            feature_gates: super::gates_at(spec),
            vpa_version: version_at(spec, "vpaVersion"),
            vpa_flags: names_at(spec, "vpaFlags"),
            controller_flags: names_at(spec, "controllerFlags").into_iter().map(String::from).collect(),
            now: spec.text("now").map(str::to_owned),
            stuck_after: spec.text("stuckAfter").map(str::to_owned),
            nodes: spec.list("nodes").enumerate().map(|(index, node)| ScenarioNode::read(node, index, head)).collect(),
            duration: typed_at(spec, "duration"),
            pod_startup: typed_at(spec, "podStartup"),
            metrics_delay: typed_at(spec, "metricsDelay"),
            seed: spec.integer("seed"),
            loads: spec.list("loads").map(StatedLoad::read).collect(),
            capacity: spec.get("capacity").map(StatedCapacity::read).unwrap_or_default(),
            resizes: spec.list("resizes").map(StatedResize::read).collect(),
            numa: spec.get("numa").map(StatedNuma::read).unwrap_or_default(),
            snapshot: spec.get("snapshot").map(Snapshot::read),
            usage: spec.list("usage").filter_map(Usage::read).collect(),
            injected_sidecars: spec
                .list("injectedSidecars")
                .take(crate::limits::CONTAINERS_PER_POD)
                .map(InjectedSidecar::read)
                .collect(),
        }
    }

    /// Lays a later Scenario over this one.
    pub(super) fn extend(&mut self, later: &Self) {
        self.kube_version = later.kube_version.clone().or(self.kube_version.take());
        self.vpa_version = later.vpa_version.clone().or(self.vpa_version.take());
        self.vpa_flags.extend_from_slice(&later.vpa_flags);
        self.now = later.now.clone().or(self.now.take());
        self.stuck_after = later.stuck_after.clone().or(self.stuck_after.take());
        self.duration = later.duration.clone().or(self.duration.take());
        self.pod_startup = later.pod_startup.clone().or(self.pod_startup.take());
        self.metrics_delay = later.metrics_delay.clone().or(self.metrics_delay.take());
        self.snapshot = later.snapshot.clone().or(self.snapshot.take());
        self.seed = later.seed.or(self.seed);
        self.loads.extend_from_slice(&later.loads);
        self.capacity.extend(&later.capacity);
        self.nodes.extend_from_slice(&later.nodes);
        self.resizes.extend_from_slice(&later.resizes);
        self.numa = self.numa.under(&later.numa);
        self.usage.extend_from_slice(&later.usage);
        self.feature_gates.extend(later.feature_gates.clone());
        self.controller_flags.extend_from_slice(&later.controller_flags);
        self.injected_sidecars.extend_from_slice(&later.injected_sidecars);
    }
}

impl InjectedSidecar {
    fn read(node: Node<'_>) -> Self {
        let mut container = node.get("container").map(Container::read).unwrap_or_default();
        for (field, filler) in [(&mut container.name, "sidecar"), (&mut container.image, "injected")] {
            if field.is_empty() {
                *field = filler.into();
            }
        }
        Self {
            injector: optional_name_at(node, "injector"),
            namespaces: names_at(node, "namespaces"),
            selector: node.get("selector").map(Selector::read).unwrap_or_default(),
            container,
        }
    }
}

/// Unquoted, 1.34 is a number.
fn version_at(node: Node<'_>, key: &str) -> Option<String> {
    node.get(key).map(|version| as_typed(version).to_owned())
}

impl ScenarioNode {
    fn read(node: Node<'_>, index: usize, head: &Rc<Head>) -> Self {
        let kubelet =
            node.get("kubelet").map(|config| KubeletConfig::read(config, format!("spec.nodes[{index}].kubelet.")));
        Self {
            name: optional_name_at(node, "name"),
            selector: node.get("selector").map(Selector::read).unwrap_or_default(),
            capacity: ResourceList::read(node.get("capacity")),
            allocatable: ResourceList::read(node.get("allocatable")),
            other_requests: ResourceList::read(node.get("otherRequests")),
            os: optional_name_at(node, "os"),
            cgroup_version: node.integer("cgroupVersion"),
            kubelet_version: version_at(node, "kubeletVersion"),
            sandbox_update: optional_name_at(node, "sandboxUpdate"),
            kubelet: kubelet.map(|config| Object::new(Rc::clone(head), config)),
            topology: node.get("topology").map(|topology| {
                Object::new(Rc::clone(head), StatedTopology::read(topology, format!("spec.nodes[{index}].topology")))
            }),
        }
    }
}

impl Usage {
    fn read(node: Node<'_>) -> Option<Self> {
        let [namespace, pod, container] = ["namespace", "pod", "container"].map(|key| optional_name_at(node, key));
        Some(Self { namespace, pod, container, memory: quantity_at(node, "memory")? })
    }
}
