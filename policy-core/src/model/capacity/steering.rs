//! What a pod asks of its node and its neighbours, beyond `nodeSelector`.

use crate::manifest::Node;
use crate::model::{Name, Requirement, Selector, name_at, names_at};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

const TOLERATED_BY_DEFAULT: [&str; 2] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Steering {
    /// A node must meet one of them.
    pub(crate) required: Option<Vec<NodeTerm>>,
    /// With their weights.
    pub(crate) preferred: Vec<(i64, NodeTerm)>,
    pub(crate) tolerations: Vec<Toleration>,
    /// A wider toleration keeps admission from adding one of its two, which the pod does not list itself.
    pub(crate) forgoes_default_toleration: bool,
    /// The required terms.
    pub(crate) anti_affinity: Vec<PodTerm>,
    /// Those with `DoNotSchedule`.
    pub(crate) spreads: Vec<Spread>,
    pub(crate) host_ports: Vec<HostPort>,
    /// What else keeps it off nodes.
    pub(crate) unmodelled: Vec<&'static str>,
}

/// `NodeSelectorTerm`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeTerm {
    pub(crate) expressions: Vec<Requirement>,
    pub(crate) fields: Vec<Requirement>,
}

/// `PodAffinityTerm`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PodTerm {
    /// An absent one matches no pod.
    pub(crate) selector: Option<Selector>,
    pub(crate) namespaces: Vec<Name>,
    pub(crate) namespace_selector: Option<Selector>,
    pub(crate) topology_key: Name,
    /// The labels whose values another pod must share with this one, and those that it must not.
    pub(crate) match_label_keys: Vec<Name>,
    pub(crate) mismatch_label_keys: Vec<Name>,
}

/// `TopologySpreadConstraint`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spread {
    pub(crate) term: PodTerm,
    pub(crate) max_skew: u32,
    pub(crate) min_domains: u32,
    /// Only nodes that its selector and affinity allow count as domains.
    pub(crate) honours_affinity: bool,
    /// The same for nodes whose taints it tolerates.
    pub(crate) honours_taints: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HostPort {
    pub(crate) number: i64,
    pub(crate) protocol: Name,
    /// Absent where it is bound on all of the node's addresses.
    pub(crate) ip: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Taint {
    pub(crate) key: Name,
    pub(crate) value: Name,
    pub(crate) effect: Name,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Toleration {
    pub(crate) taint: Taint,
    pub(crate) operator: Name,
}

impl Steering {
    /// Nothing for a pod that asks for nothing, as most do.
    pub(in crate::model) fn read(spec: Node<'_>) -> Option<Self> {
        let affinity = spec.get("affinity");
        let terms = |kind, when| affinity.and_then(|all| all.get(kind)).into_iter().flat_map(move |it| it.list(when));
        let required = affinity.and_then(|all| all.at(&["nodeAffinity", REQUIRED]));
        let weighted = |it: Node<'_>| Some((it.integer("weight")?, NodeTerm::read(it.get("preference")?)));
        let is_hard = |it: &Node<'_>| it.text("whenUnsatisfiable") == Some("DoNotSchedule");
        let is_claim = |it: Node<'_>| it.get("persistentVolumeClaim").or(it.get("ephemeral")).is_some();
        let unmodelled = [
            ("required pod affinity", terms("podAffinity", REQUIRED).next().is_some()),
            ("the zones and limits of persistent volumes", spec.list("volumes").any(is_claim)),
            ("resourceClaims", spec.list("resourceClaims").len() > 0),
            ("schedulingGates", spec.list("schedulingGates").len() > 0),
            ("another scheduler", spec.text("schedulerName").is_some_and(|name| name != "default-scheduler")),
        ];
        let steering = Self {
            required: required.map(|it| it.list("nodeSelectorTerms").map(NodeTerm::read).collect()),
            preferred: terms("nodeAffinity", PREFERRED).filter_map(weighted).collect(),
            tolerations: spec.list("tolerations").filter_map(Toleration::read).collect(),
            forgoes_default_toleration: forgoes_default_toleration(spec),
            anti_affinity: terms("podAntiAffinity", REQUIRED).map(PodTerm::read).collect(),
            spreads: spec.list("topologySpreadConstraints").filter(is_hard).map(Spread::read).collect(),
            host_ports: host_ports(spec),
            unmodelled: unmodelled.into_iter().filter(|(_, has)| *has).map(|(name, _)| name).collect(),
        };
        (steering != Self::default()).then_some(steering)
    }
}

fn forgoes_default_toleration(spec: Node<'_>) -> bool {
    let own = || spec.list("tolerations").map(|it| (Taint::read(it), it.text("operator")));
    TOLERATED_BY_DEFAULT.into_iter().any(|key| {
        own().any(|(it, _)| ["", key].contains(&it.key.as_str()) && ["", "NoExecute"].contains(&it.effect.as_str()))
            && !own().any(|(it, operator)| it.key == key && it.is_tolerated_by_default() && operator == Some("Exists"))
    })
}

/// On the host's network, defaulting makes every container port a host port.
fn host_ports(spec: Node<'_>) -> Vec<HostPort> {
    let key = if spec.flag("hostNetwork") { "containerPort" } else { "hostPort" };
    let sidecars = spec.list("initContainers").filter(|init| init.text("restartPolicy") == Some("Always"));
    let ports = spec.list("containers").chain(sidecars).flat_map(|container| container.list("ports"));
    let read = |port: Node<'_>| {
        Some(HostPort {
            number: port.integer(key).filter(|number| *number > 0)?,
            protocol: port.text("protocol").filter(|protocol| !protocol.is_empty()).unwrap_or("TCP").into(),
            ip: port.text("hostIP").filter(|ip| !matches!(*ip, "" | "0.0.0.0")).map(Name::new),
        })
    };
    ports.filter_map(read).collect()
}

impl NodeTerm {
    fn read(node: Node<'_>) -> Self {
        let list = |key| node.list(key).map(|item| Requirement::read(item, "key")).collect();
        Self { expressions: list("matchExpressions"), fields: list("matchFields") }
    }
}

impl PodTerm {
    fn read(node: Node<'_>) -> Self {
        Self {
            selector: node.get("labelSelector").map(Selector::read),
            namespaces: names_at(node, "namespaces"),
            namespace_selector: node.get("namespaceSelector").map(Selector::read),
            topology_key: name_at(node, "topologyKey"),
            match_label_keys: names_at(node, "matchLabelKeys"),
            mismatch_label_keys: names_at(node, "mismatchLabelKeys"),
        }
    }
}

impl Spread {
    fn read(node: Node<'_>) -> Self {
        let count = |key| node.integer(key).and_then(|count| count.try_into().ok()).unwrap_or(1).max(1);
        Self {
            term: PodTerm::read(node),
            max_skew: count("maxSkew"),
            min_domains: count("minDomains"),
            honours_affinity: node.text("nodeAffinityPolicy") != Some("Ignore"),
            honours_taints: node.text("nodeTaintsPolicy") == Some("Honor"),
        }
    }
}

impl Taint {
    pub(crate) fn no_schedule(key: &str, value: &str) -> Self {
        Self { key: key.into(), value: value.into(), effect: "NoSchedule".into() }
    }

    /// The DefaultTolerationSeconds plugin. Such a node also has the taint with `NoSchedule`, which keeps most pods off.
    pub(crate) fn is_tolerated_by_default(&self) -> bool {
        self.effect == "NoExecute" && TOLERATED_BY_DEFAULT.contains(&self.key.as_str())
    }

    pub(crate) fn read(node: Node<'_>) -> Self {
        Self { key: name_at(node, "key"), value: name_at(node, "value"), effect: name_at(node, "effect") }
    }

    /// The `taints` of a node, a pool or a rung.
    pub(in crate::model) fn list(holder: Node<'_>) -> Vec<Self> {
        holder.list("taints").map(Self::read).collect()
    }
}

impl Toleration {
    /// Leaves out the two that admission gives every pod, which let no pod onto a node.
    fn read(node: Node<'_>) -> Option<Self> {
        let taint = Taint::read(node);
        (!taint.is_tolerated_by_default()).then(|| Self { taint, operator: name_at(node, "operator") })
    }
}
