//! A node as its kubelet sees it when a pod is resized.

use super::{Live, NodeKey, Site};
use crate::admission::totals;
use crate::capacity::Room;
use crate::capacity::template::TemplateId;
use crate::kubelet;
use crate::model::{CPU, Cluster, MEMORY, Pod, Release, ResourceList};

/// What a pod takes of its node. The two differ while a resize is unfinished.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Footprint {
    /// By the scheduler and the autoscaler.
    pub(crate) billed: Room,
    /// By the kubelet.
    pub(crate) allocated: Room,
}

/// All that the outcome of a resize takes from the pod's node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Berth {
    template: TemplateId,
    /// The CPU and memory of its other pods.
    others: [i64; 2],
}

impl Footprint {
    pub(crate) fn of(pod: &Pod, release: Release) -> Self {
        Self {
            billed: Room::of_pod(&totals::billed(pod, release).requests),
            allocated: Room::of_pod(&kubelet::room::allocated_requests(pod)),
        }
    }

    pub(super) fn promised(self) -> Room {
        self.billed.minus(self.allocated, 1)
    }
}

impl Berth {
    /// With the pod alone on it.
    pub(crate) fn emptied(self) -> Self {
        Self { others: [0; 2], ..self }
    }
}

impl Live {
    pub(crate) fn berth(&self, node: NodeKey, pod: Footprint) -> Berth {
        let id = self.id(node);
        let others = self.fleet.template(id).allocatable.minus(self.room_of(node, pod), 1);
        Berth { template: self.fleet.nodes[id].template, others: [others.cpu, others.memory] }
    }

    /// The most that the kubelet could allocate to a pod of the node.
    pub(crate) fn room_of(&self, node: NodeKey, pod: Footprint) -> Room {
        let id = self.id(node);
        self.fleet.nodes[id].free.plus(self.states[id].promised, 1).plus(pod.allocated, 1)
    }

    /// What the caller's pods may have of the node together, by the room that it began with.
    pub(crate) fn left_by_others(&self, node: NodeKey) -> Room {
        let id = self.id(node);
        let first = self.site.fleet.nodes.get(id).map_or(self.fleet.template(id).free, |node| node.free);
        let others = self.states[id].tenants.iter().filter(|it| it.kin != self.site.kin);
        others.fold(first, |left, it| left.minus(it.requests, it.count))
    }
}

impl Site {
    pub(crate) fn room<'a>(&self, berth: Berth, cluster: &'a Cluster) -> kubelet::room::Room<'a> {
        let list = |amounts: [i64; 2]| {
            let mut list = ResourceList::default();
            [CPU, MEMORY].into_iter().zip(amounts).for_each(|(name, it)| list.set(name, Room::quantity(name, it)));
            list
        };
        let node = &self.fleet.world.templates[berth.template];
        let mut machine = cluster.machine_labelled(node.name.as_ref(), &node.labels);
        if node.name.is_none() {
            machine.predicted = list([node.allocatable.cpu, node.allocatable.memory]);
        }
        kubelet::room::Room::holding(machine, list(berth.others))
    }
}
