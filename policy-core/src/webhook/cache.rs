//! The cluster's objects, each a source of its own, so that any few of them make a cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use policy_api::{CacheEvent, CacheUpdate, Unanswerable};
use rustc_hash::FxHashMap;

use super::pods::Pods;
use crate::capacity::gke::labels;
use crate::manifest;
use crate::model::{Kind, Name, RESIZABLE, Source};

#[derive(Default)]
pub(super) struct Cache {
    /// By namespace. The one with no name has the objects that have none.
    shelves: FxHashMap<Name, Shelf>,
    /// The names of the nodes that are alike, so that one can stand for all.
    node_shapes: BTreeMap<String, BTreeSet<Name>>,
    pub(super) pods: Pods,
    /// How many times each kind has been listed.
    listings: FxHashMap<Kind, u32>,
}

/// In order, so that every replica gives the same answer.
#[derive(Default)]
pub(super) struct Shelf {
    objects: BTreeMap<(Kind, Name), Entry>,
    /// The autoscalers, by the name of their target.
    scalers: FxHashMap<Name, BTreeSet<(Kind, Name)>>,
}

struct Entry {
    source: Rc<Source>,
    /// The last listing that had it.
    listing: u32,
}

impl Cache {
    pub(super) fn update(&mut self, CacheUpdate { kind, event }: &CacheUpdate) -> Result<(), Unanswerable> {
        let kind = Kind::named(kind).ok_or_else(|| Unanswerable::new(format!("podfit does not read {kind}")))?;
        let listing = self.listings.entry(kind).or_default();
        *listing = listing.wrapping_add((*event == CacheEvent::Listing).into());
        let listing = *listing;
        match event {
            CacheEvent::Listing => {}
            CacheEvent::Listed if kind == Kind::Pod => self.pods.keep_only(listing),
            CacheEvent::Listed => self.keep_only(kind, listing),
            CacheEvent::Delete { namespace, name } if kind == Kind::Pod => self.pods.remove(namespace, name),
            CacheEvent::Delete { namespace, name } => self.remove(namespace, &(kind, name.into())),
            CacheEvent::Put(text) => {
                let tree = manifest::parse_json(text);
                let object = tree.as_ref().and_then(|tree| tree.root()).filter(|root| root.is_map());
                let object = object.ok_or_else(|| Unanswerable::new(format!("a {kind} is not a JSON object")))?;
                let source = Rc::new(Source::stored(kind, object));
                if kind == Kind::Pod { self.pods.put(source, listing) } else { self.put(source, listing) }
            }
        }
        Ok(())
    }

    pub(super) fn shelf(&self, namespace: &str) -> Option<&Shelf> {
        self.shelves.get(namespace)
    }

    /// Of a kind that has no namespace.
    pub(super) fn get(&self, kind: Kind, name: &str) -> Option<&Rc<Source>> {
        self.shelf("")?.get(kind, name)
    }

    /// Of a kind that has no namespace.
    pub(super) fn all(&self, kind: Kind) -> impl Iterator<Item = &Rc<Source>> {
        self.shelf("").into_iter().flat_map(move |shelf| shelf.all(kind))
    }

    pub(super) fn node_of_each_shape(&self) -> impl Iterator<Item = &Rc<Source>> {
        self.node_shapes.values().filter_map(|names| self.get(Kind::Node, names.first()?))
    }

    pub(super) fn counts(&self) -> BTreeMap<Kind, u32> {
        let mut counts: BTreeMap<_, _> = self.listings.keys().map(|kind| (*kind, 0)).collect();
        counts.insert(Kind::Pod, self.pods.len());
        for (kind, _) in self.shelves.values().flat_map(|shelf| shelf.objects.keys()) {
            *counts.entry(*kind).or_default() += 1;
        }
        counts
    }

    fn put(&mut self, source: Rc<Source>, listing: u32) {
        let head = source.head();
        let (namespace, key) = (head.meta.namespace.clone().unwrap_or_default(), (head.kind, head.meta.name.clone()));
        self.remove(&namespace, &key);
        if let Some(shape) = shape(&source) {
            self.node_shapes.entry(shape).or_default().insert(key.1.clone());
        }
        let shelf = self.shelves.entry(namespace).or_default();
        if let Some(target) = source.scaled_name() {
            shelf.scalers.entry(target.clone()).or_default().insert(key.clone());
        }
        shelf.objects.insert(key, Entry { source, listing });
    }

    fn remove(&mut self, namespace: &str, key: &(Kind, Name)) {
        let Some(shelf) = self.shelves.get_mut(namespace) else { return };
        let Some(Entry { source, .. }) = shelf.objects.remove(key) else { return };
        if let Some(target) = source.scaled_name()
            && shelf.scalers.get_mut(target).is_some_and(|scalers| scalers.remove(key) && scalers.is_empty())
        {
            shelf.scalers.remove(target);
        }
        if let Some(shape) = shape(&source)
            && self.node_shapes.get_mut(&shape).is_some_and(|names| names.remove(&key.1) && names.is_empty())
        {
            self.node_shapes.remove(&shape);
        }
        if shelf.objects.is_empty() {
            self.shelves.remove(namespace);
        }
    }

    fn keep_only(&mut self, kind: Kind, listing: u32) {
        let gone = self.shelves.iter().flat_map(|(namespace, shelf)| {
            let stale = shelf.entries(kind).filter(move |(_, entry)| entry.listing != listing);
            stale.map(move |(key, _)| (namespace.clone(), key.clone()))
        });
        for (namespace, key) in gone.collect::<Vec<_>>() {
            self.remove(&namespace, &key);
        }
    }
}

impl Shelf {
    pub(super) fn get(&self, kind: Kind, name: &str) -> Option<&Rc<Source>> {
        self.objects.get(&(kind, name.into())).map(|entry| &entry.source)
    }

    pub(super) fn all(&self, kind: Kind) -> impl Iterator<Item = &Rc<Source>> {
        self.entries(kind).map(|(_, entry)| &entry.source)
    }

    pub(super) fn workloads(&self) -> impl Iterator<Item = &Rc<Source>> {
        self.objects.iter().take_while(|((kind, _), _)| kind.is_workload()).map(|(_, entry)| &entry.source)
    }

    pub(super) fn has_scalers(&self) -> bool {
        !self.scalers.is_empty()
    }

    /// Whatever kind they take it to be.
    pub(super) fn scalers_of(&self, target: &str) -> impl Iterator<Item = &Rc<Source>> + use<'_> {
        self.scalers.get(target).into_iter().flatten().map(|key| &self.objects[key].source)
    }

    fn entries(&self, kind: Kind) -> impl Iterator<Item = (&(Kind, Name), &Entry)> {
        self.objects.range((kind, Name::default())..).take_while(move |((own, _), _)| *own == kind)
    }
}

/// What tells one node from another, as far as the pods that it could hold go.
fn shape(source: &Source) -> Option<String> {
    let node = source.node()?;
    let keys = [labels::CLASS, labels::POOL, labels::SPOT, labels::ARCH, labels::INSTANCE_TYPES[0], labels::ZONES[0]];
    // Nodes of one type differ by a few pages of memory.
    let [cpu, memory] = RESIZABLE.map(|resource| node.allocatable.get(resource).map_or(0, |size| size.value()));
    Some(format!("{cpu} {} {:?}", memory >> 28, keys.map(|key| node.head.meta.labels.get(key))))
}
