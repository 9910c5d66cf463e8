//! The nodes that the input says a pod may run on.

use std::collections::BTreeSet;

use super::{Cluster, Labels, Machine, Name, PodSpec};

impl Cluster {
    /// Those of the Nodes and those that the Scenario names, sorted.
    pub(crate) fn node_names(&self) -> BTreeSet<&Name> {
        self.nodes.keys().chain(self.scenario.nodes.iter().filter_map(|stated| stated.name.as_ref())).collect()
    }

    /// Its own node; else the named nodes that its `nodeSelector` allows; else one unnamed node with those labels.
    /// Affinity and taints are not read.
    pub(crate) fn candidates(&self, spec: &PodSpec) -> Vec<Machine<'_>> {
        let selector = &spec.node_selector;
        let is_allowed =
            |name: &&Name| self.nodes.get(*name).is_none_or(|node| node.head.meta.labels.includes(selector));
        let mut names: Vec<_> = match &spec.node_name {
            Some(name) => vec![Some(name)],
            None => self.node_names().into_iter().filter(is_allowed).map(Some).collect(),
        };
        names.extend(names.is_empty().then_some(None));
        names.into_iter().map(|name| self.machine_labelled(name, selector)).collect()
    }

    /// Every node that the input describes, by name or by selector. Without Nodes, that includes one that is unnamed.
    pub(crate) fn machines(&self) -> impl Iterator<Item = Machine<'_>> {
        let named = self.node_names().into_iter().map(|name| self.machine(Some(name)));
        let selected = self.scenario.nodes.iter().filter(|stated| stated.name.is_none());
        let labels = selected.map(|stated| stated.selector.labels.clone()).chain([Labels::default()]);
        named.chain(labels.filter(|_| self.nodes.is_empty()).map(|labels| self.machine_labelled(None, &labels)))
    }
}
