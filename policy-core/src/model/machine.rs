//! All that the input says of one node: its Node, the KubeletConfiguration and the Scenario's `nodes`, together.

use std::collections::BTreeMap;

use super::scenario::ScenarioNode;
use super::{Cluster, KubeletConfig, Labels, Name, Node, Object, Quantity, Release, ResourceList};

#[derive(Clone)]
pub(crate) struct Machine<'a> {
    /// Absent for a pod that is not bound.
    pub(crate) name: Option<Name>,
    pub(crate) node: Option<&'a Object<Node>>,
    /// The Scenario's entries that match it, the last first.
    stated: Vec<&'a ScenarioNode>,
    /// Of a node that is not in the input, as far as the pod's `nodeSelector` shows it.
    selected_os: Option<Name>,
    pub(crate) kubelet: Option<&'a Object<KubeletConfig>>,
    /// The kubelet's own version and gates.
    pub(crate) release: Release,
    /// The allocatable of a node that an autoscaler adds.
    pub(crate) predicted: ResourceList,
}

impl Cluster {
    pub(crate) fn machine(&self, name: Option<&Name>) -> Machine<'_> {
        self.machine_labelled(name, &Labels::default())
    }

    /// `labels` stand in for those of a Node that is not in the input.
    pub(crate) fn machine_labelled(&self, name: Option<&Name>, labels: &Labels) -> Machine<'_> {
        let node = name.and_then(|name| self.nodes.get(name));
        let labels = node.map_or(labels, |node| &node.head.meta.labels);
        let applies = |stated: &&ScenarioNode| {
            stated.name.as_ref().is_none_or(|own| Some(own) == name) && stated.selector.matches(labels)
        };
        let stated: Vec<_> = self.scenario.nodes.iter().rev().filter(applies).collect();
        let kubelet = stated.iter().find_map(|stated| stated.kubelet.as_ref()).or(self.kubelet.as_ref());

        let mut gates: BTreeMap<_, _> = self.gates.clone();
        gates.extend(kubelet.into_iter().flat_map(|kubelet| kubelet.feature_gates.clone()));
        let machine = Machine {
            name: name.cloned(),
            node,
            stated,
            kubelet,
            release: self.release,
            predicted: ResourceList::default(),
            selected_os: labels.get("kubernetes.io/os").map(Name::new),
        };
        Machine { release: self.release.of_kubelet(machine.version(), &gates), ..machine }
    }
}

impl<'a> Machine<'a> {
    /// What the last of the Scenario's entries that says anything of it says.
    pub(crate) fn stated<T>(&self, pick: impl Fn(&'a ScenarioNode) -> Option<T>) -> Option<T> {
        self.stated.iter().find_map(|stated| pick(stated))
    }

    /// The kubelet's.
    pub(crate) fn version(&self) -> Option<&'a str> {
        self.stated(|stated| stated.kubelet_version.as_deref())
            .or(self.node.and_then(|node| node.kubelet_version.as_deref()))
    }

    pub(crate) fn allocatable(&self, resource: &str) -> Option<Quantity> {
        let stated = || self.stated(|stated| stated.allocatable.get(resource));
        self.predicted.get(resource).or_else(stated).or_else(|| self.node?.allocatable.get(resource))
    }

    pub(crate) fn capacity(&self, resource: &str) -> Option<Quantity> {
        self.stated(|stated| stated.capacity.get(resource)).or_else(|| self.node?.capacity.get(resource))
    }

    pub(crate) fn os(&self) -> Option<&'a str> {
        let reported = self
            .node
            .and_then(|node| node.operating_system.as_deref().or(node.head.meta.labels.get("kubernetes.io/os")));
        self.stated(|stated| stated.os.as_deref()).or(reported)
    }

    pub(crate) fn is_windows(&self) -> bool {
        self.os().or(self.selected_os.as_deref()) == Some("windows")
    }

    pub(crate) fn has_cgroup_v1(&self) -> bool {
        self.stated(|stated| stated.cgroup_version) == Some(1)
    }

    /// `node a`, or `the node`.
    pub(crate) fn describe(&self) -> String {
        self.name.as_ref().map_or("the node".to_owned(), |name| format!("node {name}"))
    }
}
