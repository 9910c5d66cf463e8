//! The cached objects that can change what the rules say of one object.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::cache::{Cache, Shelf};
use crate::capacity::gke::{self, labels::CLASS};
use crate::model::{Kind, Object, Source, Workload};
use crate::prose::closest;

/// Workloads whose pods another's selector takes in. One is enough for the finding.
const OVERLAPPING: usize = 4;

/// Without the cached copy of the object itself. `versions` are the object as it is to be and, if any, as it was.
pub(super) fn of<'a>(cache: &'a Cache, versions: &[&'a Rc<Source>]) -> Vec<Rc<Source>> {
    let head = versions[0].head();
    let namespace = head.meta.namespace.as_deref().filter(|_| head.kind.is_namespaced());
    let mut kin = Kin { cache, members: versions.to_vec(), seen: FxHashSet::default() };
    kin.seen.insert((head.kind, head.meta.name.as_str()));

    if let Some(namespace) = namespace {
        kin.add(cache.get(Kind::Namespace, namespace));
        // A pod has been through its LimitRanges and classes by now, and the server asks its quotas next.
        if let Some(shelf) = cache.shelf(namespace).filter(|_| head.kind != Kind::Pod) {
            kin.add_targets(shelf);
            kin.add_overlapping(shelf);
            kin.add_budgets(shelf);
            kin.add(shelf.all(Kind::LimitRange).chain(shelf.all(Kind::ResourceQuota)));
        }
        if head.kind != Kind::Pod {
            kin.add_classes();
        }
        kin.add_ladders(namespace);
    } else {
        let kinds = [Kind::ComputeClass, Kind::CapacityQuota, Kind::NodePool];
        kin.add(kinds.into_iter().flat_map(|kind| cache.all(kind)));
    }
    if kin.has(|kind| kind.is_capacity_object() || kind == Kind::VerticalPodAutoscaler) {
        kin.add(cache.node_of_each_shape());
    }
    kin.members[versions.len()..].iter().map(|source| Rc::clone(source)).collect()
}

struct Kin<'a> {
    cache: &'a Cache,
    members: Vec<&'a Rc<Source>>,
    seen: FxHashSet<(Kind, &'a str)>,
}

impl<'a> Kin<'a> {
    fn add(&mut self, sources: impl IntoIterator<Item = &'a Rc<Source>>) {
        for source in sources {
            if self.seen.insert((source.head().kind, source.head().meta.name.as_str())) {
                self.members.push(source);
            }
        }
    }

    fn has(&self, is_wanted: impl Fn(Kind) -> bool) -> bool {
        self.members.iter().any(|member| is_wanted(member.head().kind))
    }

    fn workloads(&self) -> Vec<&'a Object<Workload>> {
        self.members.iter().filter_map(|member| member.workload()).collect()
    }

    /// The workloads of a name, and their autoscalers.
    fn add_named(&mut self, shelf: &'a Shelf, name: &str) {
        self.add(Kind::all().filter(|kind| kind.is_workload()).filter_map(|kind| shelf.get(kind, name)));
        self.add(shelf.scalers_of(name));
    }

    fn add_targets(&mut self, shelf: &'a Shelf) {
        for version in self.members.clone() {
            let name = version.scaled_name().unwrap_or(&version.head().meta.name);
            self.add_named(shelf, name);
            if self.workloads().iter().all(|workload| workload.name() != name) {
                let names = shelf.workloads().map(|workload| workload.head().meta.name.as_str());
                closest(name, names).into_iter().for_each(|meant| self.add_named(shelf, meant));
            }
        }
        let templates = self.workloads().into_iter().filter_map(|workload| workload.workload_ref.as_ref());
        self.add(templates.filter_map(|(kind, name)| shelf.get(Kind::named(kind)?, name)));
    }

    /// An HPA counts every pod that its target's selector matches.
    fn add_overlapping(&mut self, shelf: &'a Shelf) {
        let is_scaled = self.has(|kind| matches!(kind, Kind::HorizontalPodAutoscaler | Kind::ScaledObject));
        if !is_scaled && !shelf.has_scalers() {
            return;
        }
        let own = self.workloads();
        let selects = |one: &Workload, other: &Workload| {
            one.selector.as_ref().is_some_and(|selector| selector.matches(&other.pod.labels))
        };
        let overlaps = |other: &&'a Object<Workload>| {
            own.iter()
                .any(|own| own.name() != other.name() && ((is_scaled && selects(own, other)) || selects(other, own)))
        };
        for other in shelf.workloads().filter_map(|source| source.workload()).filter(overlaps).take(OVERLAPPING) {
            self.add_named(shelf, other.name());
        }
    }

    fn add_budgets(&mut self, shelf: &'a Shelf) {
        if self.has(|kind| kind == Kind::VerticalPodAutoscaler) {
            let own = self.workloads();
            self.add(shelf.all(Kind::PodDisruptionBudget).filter(|source| {
                let selector = source.pdb().and_then(|pdb| pdb.selector.as_ref());
                selector.is_some_and(|selector| own.iter().any(|workload| selector.matches(&workload.pod.labels)))
            }));
        }
    }

    fn add_classes(&mut self) {
        let cache = self.cache;
        for spec in self.workloads().into_iter().map(|workload| &workload.pod.spec) {
            self.add(spec.priority_class_name.as_ref().and_then(|name| cache.get(Kind::PriorityClass, name)));
            self.add(spec.runtime_class_name.as_ref().and_then(|name| cache.get(Kind::RuntimeClass, name)));
        }
        let is_default = |source: &&Rc<Source>| source.priority_class().is_some_and(|class| class.is_global_default);
        self.add(cache.all(Kind::PriorityClass).filter(is_default));
    }

    /// The ComputeClass that a workload asks for by its selector or its namespace, or every class if it is not found.
    fn add_ladders(&mut self, namespace: &str) {
        let cache = self.cache;
        let labels = cache.get(Kind::Namespace, namespace).map(|source| &source.head().meta.labels);
        for workload in self.workloads() {
            let of_namespace = || gke::namespace_class(labels?, workload.head.kind == Kind::DaemonSet);
            let Some(name) = workload.pod.spec.node_selector.get(CLASS).or_else(of_namespace) else { continue };
            match cache.get(Kind::ComputeClass, name) {
                Some(class) => self.add([class].into_iter().chain(cache.all(Kind::CapacityQuota))),
                None if gke::BUILT_IN_CLASSES.contains(&name) => {}
                None => self.add(cache.all(Kind::ComputeClass)),
            }
        }
    }
}
