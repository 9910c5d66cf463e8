use super::Taint;
use crate::manifest::Node;
use crate::model::{Labels, Requirement, ResourceList};

/// Karpenter's description of the nodes that it may launch.
#[derive(Debug)]
pub(crate) struct NodePool {
    pub(crate) weight: i64,
    pub(crate) limits: ResourceList,
    pub(crate) requirements: Vec<Requirement>,
    pub(crate) labels: Labels,
    pub(crate) taints: Vec<Taint>,
    /// It keeps a set number of nodes, and adds none for a pod.
    pub(crate) is_static: bool,
    pub(crate) has_min_values: bool,
}

impl NodePool {
    /// On each of its nodes, with its name.
    pub(crate) const LABEL: &str = "karpenter.sh/nodepool";

    pub(in crate::model) fn read(object: Node<'_>) -> Self {
        let spec = object.get("spec").unwrap_or(object);
        let claim = spec.at(&["template", "spec"]);
        let requirements = || claim.into_iter().flat_map(|claim| claim.list("requirements"));
        Self {
            weight: spec.integer("weight").unwrap_or(0),
            limits: ResourceList::read(spec.get("limits")),
            requirements: requirements().map(|rule| Requirement::read(rule, "key")).collect(),
            labels: Labels::read(spec.at(&["template", "metadata", "labels"])),
            taints: claim.map(Taint::list).unwrap_or_default(),
            is_static: spec.get("replicas").is_some(),
            has_min_values: requirements().any(|rule| rule.get("minValues").is_some()),
        }
    }
}
