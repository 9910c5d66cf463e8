//! What the pods of one workload ask of a node: the scheduler's NodeAffinity and TaintToleration filters.

use std::rc::Rc;

use super::ladder::LadderId;
use super::neighbours::Neighbours;
use super::room::{GPU, TPU};
use super::{Room, Template, gke};
use crate::admission::{Fate, totals};
use crate::model::capacity::{NodeTerm, Taint, Toleration};
use crate::model::{Cluster, Kind, Labels, Name, PodSpec, Requirement, Row};

/// Indexes the cluster's rows too.
pub(crate) type KinId = usize;

/// The pods of one row.
#[derive(Default)]
pub(crate) struct Kin {
    pub(crate) labels: Labels,
    pub(crate) needs: Rc<Needs>,
    /// Kin of equal needs have the same.
    pub(crate) profile: usize,
    pub(crate) requests: Room,
    pub(crate) class: Option<Name>,
    pub(crate) route: Route,
    /// A second autoscaler, which sees the pods that the first leaves Pending.
    pub(super) next_ladder: Option<LadderId>,
    pub(super) is_daemon: bool,
    /// It may have pods to place, unlike a DaemonSet, a bound pod or a workload that is over.
    pub(crate) is_movable: bool,
    pub(crate) neighbours: Neighbours,
}

/// Who adds a node for a pod.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Route {
    Ladder(LadderId),
    /// Nobody: it has the input's nodes.
    Fixed,
    /// Something that the input does not show, given as a sentence.
    Undecided(String),
    /// Nothing in the input is for it.
    #[default]
    Elsewhere,
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Needs {
    pub(crate) selector: Labels,
    pub(crate) required: Option<Vec<NodeTerm>>,
    /// With those that admission adds.
    pub(crate) tolerations: Vec<Toleration>,
}

/// Why a pod cannot run on a node, however empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Misfit {
    /// With the label at fault.
    Affinity(Name),
    Taint(Taint),
    Insufficient(&'static str),
    /// A DaemonSet holds it.
    HostPort,
    /// Anti-affinity or a spread constraint.
    Neighbours,
}

impl Kin {
    pub(super) fn new(row: &Row, fate: &Fate, cluster: &Cluster) -> Self {
        let Some(pod) = fate.pod.as_ref().filter(|_| !row.is_overridden) else { return Self::default() };
        let is_daemon = row.head().kind == Kind::DaemonSet;
        let requests = Room::of_pod(&totals::billed(pod, cluster.release).requests);
        let mut needs = Needs::of(&pod.spec);
        let class = gke::choose_class(&mut needs, &row.namespace, is_daemon, cluster);
        // The ExtendedResourceToleration plugin, and the DaemonSet controller.
        let implied =
            [(GPU, requests.gpus > 0), (TPU, requests.tpus > 0), ("node.kubernetes.io/unschedulable", is_daemon)];
        implied.into_iter().filter(|(_, applies)| *applies).for_each(|(key, _)| needs.tolerate(key, None));
        Self {
            labels: pod.labels.clone(),
            needs: Rc::new(needs),
            requests,
            class,
            is_daemon,
            is_movable: !is_daemon && !row.is_over && !pod.is_finished() && pod.spec.node_name.is_none(),
            ..Self::default()
        }
    }

    /// A label that it selects beside a class of the user's, for which GKE refuses it.
    pub(crate) fn label_beside_class(&self) -> Option<&str> {
        let class = self.needs.selector.get(gke::labels::CLASS)?;
        let is_own = !gke::BUILT_IN_CLASSES.contains(&class);
        self.needs.selector.iter().map(|(key, _)| key).find(|key| is_own && gke::labels::is_set_by_class(key))
    }
}

impl Needs {
    /// As the spec has them.
    pub(crate) fn of(spec: &PodSpec) -> Self {
        let steering = spec.steering.as_deref();
        Self {
            selector: spec.node_selector.clone(),
            required: steering.and_then(|it| it.required.clone()),
            tolerations: steering.map(|it| it.tolerations.clone()).unwrap_or_default(),
        }
    }

    /// With no value, any.
    pub(super) fn tolerate(&mut self, key: &str, value: Option<&str>) {
        let operator = if value.is_some() { "Equal" } else { "Exists" }.into();
        self.tolerations.push(Toleration { taint: Taint::no_schedule(key, value.unwrap_or_default()), operator });
    }

    /// The one value that it requires of a label.
    pub(crate) fn only_value(&self, key: &str) -> Option<&str> {
        self.selector.get(key).or_else(|| {
            let mut values = self.required.as_ref()?.iter().map(|term| {
                let rule = term.expressions.iter().find(|rule| rule.key == key && rule.operator == "In")?;
                rule.values.first().filter(|_| rule.values.len() == 1)
            });
            let first = values.next()??;
            values.all(|value| value == Some(first)).then_some(first.as_str())
        })
    }

    /// The labels that it tests.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.selector.iter().map(|(key, _)| key).chain(self.rules().map(|rule| rule.key.as_str()))
    }

    /// Those on labels, of every term of its required affinity.
    pub(super) fn rules(&self) -> impl Iterator<Item = &Requirement> {
        self.required.iter().flatten().flat_map(|term| &term.expressions)
    }

    /// A label that podfit cannot predict, and that a predicted node is taken to have as the pod wishes. Auto-creation
    /// also makes a pool for a label that a pod both selects and tolerates.
    pub(super) fn is_granted(&self, key: &str) -> bool {
        gke::labels::is_unpredicted(key)
            || (!gke::labels::is_reserved(key) && self.tolerations.iter().any(|it| it.taint.key == key))
    }

    pub(crate) fn misfit(&self, node: &Template) -> Option<Misfit> {
        let untolerated = || self.untolerated(node).cloned().map(Misfit::Taint);
        self.unmet_label(node).map(|key| Misfit::Affinity(key.into())).or_else(untolerated)
    }

    pub(super) fn unmet_label(&self, node: &Template) -> Option<&str> {
        let is_granted = |key: &str| node.is_predicted && node.labels.get(key).is_none() && self.is_granted(key);
        let mut selected = self.selector.iter();
        if let Some((key, _)) = selected.find(|(key, value)| node.labels.get(key) != Some(value) && !is_granted(key)) {
            return Some(key);
        }
        let mut first = None;
        for term in self.required.as_ref()? {
            let labels = term.expressions.iter().filter(|rule| !is_granted(&rule.key));
            let mut rules = labels
                .map(|rule| (rule, node.labels.get(&rule.key)))
                .chain(term.fields.iter().map(|rule| (rule, node.name.as_deref())));
            match rules.find(|(rule, value)| !accepts(rule, *value)) {
                Some((rule, _)) => first = first.or(Some(rule.key.as_str())),
                // An empty term matches no node.
                None if term.expressions.is_empty() && term.fields.is_empty() => {}
                None => return None,
            }
        }
        first.or(Some("nodeSelectorTerms"))
    }

    pub(super) fn untolerated<'a>(&self, node: &'a Template) -> Option<&'a Taint> {
        let tolerates = |Toleration { taint: own, operator }: &Toleration, taint: &Taint| {
            (own.effect.is_empty() || own.effect == taint.effect)
                && (own.key.is_empty() || own.key == taint.key)
                && (operator == "Exists" || own.value == taint.value)
        };
        let mut hard = node.taints.iter().filter(|it| it.effect != "PreferNoSchedule" && !it.is_tolerated_by_default());
        hard.find(|taint| !self.tolerations.iter().any(|toleration| tolerates(toleration, taint)))
    }
}

/// A `NodeSelectorRequirement`, which may also compare numbers.
pub(super) fn accepts(rule: &Requirement, value: Option<&str>) -> bool {
    let order = || Some(value?.parse::<i64>().ok()?.cmp(&rule.values.first()?.parse().ok()?));
    match rule.operator.as_str() {
        "Gt" => order().is_some_and(|order| order.is_gt()),
        "Lt" => order().is_some_and(|order| order.is_lt()),
        _ => rule.accepts(value),
    }
}

impl Misfit {
    /// In the scheduler's words.
    pub(crate) fn reason(&self) -> String {
        match self {
            Self::Affinity(_) => "node(s) didn't match Pod's node affinity/selector".to_owned(),
            Self::Taint(_) => "node(s) had untolerated taint(s)".to_owned(),
            Self::Insufficient("pods") => "Too many pods".to_owned(),
            Self::Insufficient(resource) => format!("Insufficient {resource}"),
            Self::HostPort => "node(s) didn't have free ports for the requested pod ports".to_owned(),
            Self::Neighbours => {
                "node(s) didn't match pod anti-affinity rules or topology spread constraints".to_owned()
            }
        }
    }

    /// A clause about a rung's nodes.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Affinity(key) => format!("its nodes do not meet the pod's rule on {key}"),
            Self::Taint(Taint { key, value, effect }) => {
                format!("the pod does not tolerate its taint {key}={value}:{effect}")
            }
            Self::Insufficient(resource) => format!("its largest node has too little {resource} for one pod"),
            Self::HostPort => "a DaemonSet holds one of the pod's host ports on each of its nodes".to_owned(),
            Self::Neighbours => "the pod's anti-affinity or spread constraint allows no more in its zones".to_owned(),
        }
    }
}
