//! Input that was read from a cluster: what it lacks, and how files overlay it.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Assumptions, Cluster, Head, Name, Release, name_at, names_at, optional_name_at};
use crate::manifest::Node;

/// The title of the list of pods that share nodes with the namespace's own.
pub(crate) const OTHER_PODS: &str = "pods of other namespaces";

/// A Scenario's `snapshot`.
#[derive(Clone, Debug)]
pub(crate) struct Snapshot {
    server_version: Name,
    /// The one that was read, and that of objects that name none.
    pub(super) namespace: Option<Name>,
    all_namespaces: bool,
    /// The pods of other namespaces were asked for too.
    other_pods: bool,
    not_found: Vec<Name>,
    forbidden: Vec<Name>,
    unavailable: Vec<Name>,
}

impl Snapshot {
    pub(super) fn read(node: Node<'_>) -> Self {
        Self {
            server_version: name_at(node, "serverVersion"),
            namespace: optional_name_at(node, "namespace"),
            all_namespaces: node.flag("allNamespaces"),
            other_pods: node.flag("otherPods"),
            not_found: names_at(node, "notFound"),
            forbidden: names_at(node, "forbidden"),
            unavailable: names_at(node, "unavailable"),
        }
    }

    fn only_namespace(&self) -> Option<&Name> {
        self.namespace.as_ref().filter(|_| !self.all_namespaces)
    }
}

impl Cluster {
    /// Whether it is a cluster's object that is there only for others' sake: one that a file overlays, or a pod of
    /// a namespace that was not asked for.
    pub(crate) fn is_backdrop(&self, head: &Head) -> bool {
        !self.backdrop.is_empty() && self.backdrop.contains(&std::ptr::from_ref(head))
    }

    pub(super) fn find_backdrop(&mut self) {
        let from_cluster = || self.sources.iter().filter(|source| source.is_from_cluster);
        let names: FxHashSet<_> = from_cluster().map(|source| Rc::clone(&source.name)).collect();
        let is_overlaid = |(head, winner): &mut (Rc<Head>, Rc<Head>)| {
            names.contains(&head.origin.piece.file) && head.origin.piece.file != winner.origin.piece.file
        };
        let snapshot = self.scenario.snapshot.as_ref().filter(|snapshot| snapshot.other_pods);
        if let Some(own) = snapshot.and_then(Snapshot::only_namespace) {
            let heads = from_cluster().flat_map(|source| &source.heads);
            let others = heads.filter(|head| head.meta.namespace.as_ref().is_some_and(|namespace| namespace != own));
            self.backdrop = others.map(Rc::as_ptr).collect();
        }
        self.backdrop.extend(self.overridden.extract_if(.., is_overlaid).map(|(head, _)| Rc::as_ptr(&head)));
    }

    /// What the snapshot in the input, if there is one, could not tell.
    pub(crate) fn assume_snapshot(&self, assumptions: &mut Assumptions) {
        let Some(snapshot) = &self.scenario.snapshot else { return };
        self.release.assume_for_server(&snapshot.server_version, assumptions);
        let gaps = [
            (&snapshot.not_found, "The cluster has no such resource, so there are none"),
            (&snapshot.forbidden, "Reading these from the cluster is forbidden, so there are taken to be none"),
            (&snapshot.unavailable, "The server of these does not answer, so there are taken to be none"),
        ];
        for (titles, lead) in gaps.into_iter().filter(|(titles, _)| !titles.is_empty()) {
            assumptions.add(format!("{lead}: {}.", titles.join(", ")));
        }
        let Some(own) = snapshot.only_namespace() else { return };
        if !snapshot.other_pods && !self.nodes.is_empty() {
            assumptions.add(format!("Only namespace {own} was read, so no other's pods take room on the nodes."));
        }
        let unread = self.heads().filter(|head| !self.is_backdrop(head)).map(|head| self.namespace_of(head));
        let unread: std::collections::BTreeSet<_> = unread.filter(|name| !name.is_empty() && name != own).collect();
        if !unread.is_empty() {
            assumptions.add(format!(
                "Only namespace {own} was read, so what is in {} is judged without the cluster's objects. -A reads all.",
                crate::prose::listed(unread)
            ));
        }
    }
}

impl Release {
    /// Says so if a server of that `gitVersion` is answered for as another release.
    pub(crate) fn assume_for_server(self, version: &str, assumptions: &mut Assumptions) {
        if !version.is_empty() && Self::minor_of(version) != Some(self.minor()) {
            let version = crate::prose::clipped(version);
            assumptions.add(format!("The cluster runs Kubernetes {version}, and is taken to behave as {self} does."));
        }
    }
}
