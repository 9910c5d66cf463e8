use super::caps::{LimitId, NODES};
use super::kin::KinId;
use super::{Room, gke};
use crate::model::capacity::{NodePool, Taint};
use crate::model::{Cluster, Labels, Name, Node, Object};

/// Indexes [`super::World::templates`].
pub(crate) type TemplateId = usize;
/// Indexes [`super::World::zones`].
pub(crate) type ZoneId = usize;

/// Each is the start of a taint's key that comes of one node's state (`SanitizeTaints`, and Karpenter's own).
const PASSING_TAINTS: [&str; 10] = [
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "ignore-taint.cluster-autoscaler.kubernetes.io/",
    "startup-taint.cluster-autoscaler.kubernetes.io/",
    "status-taint.cluster-autoscaler.kubernetes.io/",
    "ToBeDeletedByClusterAutoscaler",
    "DeletionCandidateOfClusterAutoscaler",
    "cloud.google.com/impending-node-termination",
    "NodeWithImpairedVolumes",
    "karpenter.sh/",
];

/// A node of the input, or what each node of a group will be.
#[derive(Clone, Debug, Default)]
pub(crate) struct Template {
    /// Of a node of the input.
    pub(crate) name: Option<Name>,
    pub(crate) labels: Labels,
    pub(crate) taints: Vec<Taint>,
    pub(crate) capacity: Room,
    pub(crate) allocatable: Room,
    /// USD an hour.
    pub(crate) price: Option<f64>,
    /// Its labels are podfit's prediction, which leaves some out.
    pub(crate) is_predicted: bool,
    /// The rest is filled in as the world takes it.
    pub(crate) zone: Option<ZoneId>,
    /// Once its DaemonSets and system pods run.
    pub(crate) free: Room,
    /// The DaemonSets on it that some pod's constraints count.
    pub(crate) daemons: Vec<(KinId, u32)>,
    pub(crate) charges: Vec<(LimitId, i64)>,
}

impl Template {
    pub(super) const POOL_LABELS: [&str; 6] = [
        gke::labels::POOL,
        "eks.amazonaws.com/nodegroup",
        "alpha.eksctl.io/nodegroup-name",
        "kubernetes.azure.com/agentpool",
        "agentpool",
        "kops.k8s.io/instancegroup",
    ];

    pub(crate) fn of_node(node: &Object<Node>, cluster: &Cluster) -> Self {
        let machine = cluster.machine(Some(node.name()));
        let cordon = node.is_cordoned.then(|| Taint::no_schedule("node.kubernetes.io/unschedulable", ""));
        Self {
            name: Some(node.name().clone()),
            labels: node.head.meta.labels.clone(),
            taints: node.taints.iter().cloned().chain(cordon).collect(),
            capacity: Room::of_node(|name| machine.capacity(name).or_else(|| machine.allocatable(name))),
            allocatable: Room::of_node(|name| machine.allocatable(name)),
            ..Self::default()
        }
    }

    /// The next node of this one's group, without the taints that its own state brought (`sanitizeNode`).
    pub(super) fn sibling(&self) -> Self {
        let is_passing = |key: &str| PASSING_TAINTS.iter().any(|start| key.starts_with(start));
        Self {
            name: None,
            labels: self.labels.with([(gke::labels::HOSTNAME, "")]),
            taints: self.taints.iter().filter(|taint| !is_passing(&taint.key)).cloned().collect(),
            ..self.clone()
        }
    }

    /// Whether it is a node that Karpenter would launch.
    pub(super) fn is_karpenters(&self) -> bool {
        self.name.is_none() && self.labels.get(NodePool::LABEL).is_some()
    }

    pub(crate) fn machine_type(&self) -> &str {
        gke::labels::INSTANCE_TYPES.into_iter().find_map(|key| self.labels.get(key)).unwrap_or("node")
    }

    /// `n4` of `n4-standard-8`, and `m5` of `m5.xlarge`.
    pub(crate) fn family(&self) -> Option<&str> {
        self.labels.get(gke::labels::FAMILY).or_else(|| Some(self.machine_type().split_once(['-', '.'])?.0))
    }

    pub(crate) fn is_spot(&self) -> bool {
        const MARKS: [(&str, &str); 4] = [
            (gke::labels::SPOT, "true"),
            ("karpenter.sh/capacity-type", "spot"),
            ("eks.amazonaws.com/capacityType", "SPOT"),
            ("kubernetes.azure.com/scalesetpriority", "spot"),
        ];
        MARKS.into_iter().any(|(key, value)| self.labels.get(key) == Some(value))
    }

    /// The node group that its labels name.
    pub(crate) fn pool(&self) -> Option<&str> {
        Self::POOL_LABELS.into_iter().find_map(|key| self.labels.get(key))
    }

    /// What it adds to a limit. Accelerators count under their resource's name, and under their model's.
    pub(crate) fn cost(&self, resource: &str) -> i64 {
        let is_model = |key| self.labels.get(key) == Some(resource);
        match self.capacity.get(resource) {
            Some(amount) => amount,
            None if resource == NODES => 1,
            None if is_model(gke::labels::GPU) => self.capacity.gpus,
            None if is_model(gke::labels::TPU) => self.capacity.tpus,
            None => 0,
        }
    }
}
