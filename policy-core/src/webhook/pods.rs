//! Pods far outnumber all else, so only what each holds of its node is kept, and the few with a resize under way.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::kubelet::room::allocated_requests;
use crate::model::{Name, Quantity, RESIZABLE, ResourceList, Source};

/// A namespace and a name.
type Key = (Name, Name);

#[derive(Default)]
pub(super) struct Pods {
    tenants: FxHashMap<Key, Tenant>,
    nodes: FxHashMap<Name, Held>,
    resizing: BTreeMap<Key, Rc<Source>>,
}

struct Tenant {
    node: Name,
    requests: [Quantity; 2],
    /// The last listing that had it.
    listing: u32,
}

#[derive(Default)]
struct Held {
    pods: u32,
    requests: ResourceList,
}

impl Tenant {
    fn requests(&self) -> ResourceList {
        let mut list = ResourceList::default();
        RESIZABLE.into_iter().zip(self.requests).for_each(|(resource, size)| list.set(resource, size));
        list
    }
}

impl Pods {
    pub(super) fn put(&mut self, source: Rc<Source>, listing: u32) {
        let Some(object) = source.workload() else { return };
        let (pod, key) = (&object.pod, (object.head.meta.namespace.clone().unwrap_or_default(), object.name().clone()));
        self.remove(&key.0, &key.1);
        let Some(node) = pod.spec.node_name.clone().filter(|_| !pod.is_finished()) else { return };

        let requests = allocated_requests(pod);
        let tenant = Tenant { node, requests: RESIZABLE.map(|it| requests.get(it).unwrap_or_default()), listing };
        let held = self.nodes.entry(tenant.node.clone()).or_default();
        held.pods += 1;
        held.requests.add(&tenant.requests());
        self.tenants.insert(key.clone(), tenant);
        if pod.status.as_ref().is_some_and(|it| it.resize_pending.is_some() || it.resize_in_progress.is_some()) {
            self.resizing.insert(key, source);
        }
    }

    pub(super) fn remove(&mut self, namespace: &str, name: &str) {
        let key = (namespace.into(), name.into());
        self.resizing.remove(&key);
        let Some(tenant) = self.tenants.remove(&key) else { return };
        let Some(held) = self.nodes.get_mut(&tenant.node) else { return };
        held.pods -= 1;
        held.requests.subtract(&tenant.requests());
        if held.pods == 0 {
            self.nodes.remove(&tenant.node);
        }
    }

    pub(super) fn keep_only(&mut self, listing: u32) {
        let gone = self.tenants.iter().filter(|(_, tenant)| tenant.listing != listing).map(|(key, _)| key.clone());
        for (namespace, name) in gone.collect::<Vec<_>>() {
            self.remove(&namespace, &name);
        }
    }

    /// Those that hold room on a node.
    pub(super) fn len(&self) -> u32 {
        self.tenants.len() as u32
    }

    /// What the other pods of a node hold, unless it has none.
    pub(super) fn held_beside(&self, node: &str, namespace: &str, name: &str) -> Option<ResourceList> {
        let held = self.nodes.get(node)?;
        let own = self.tenants.get(&(namespace.into(), name.into())).filter(|own| own.node == node);
        let mut others = held.requests.clone();
        own.into_iter().for_each(|own| others.subtract(&own.requests()));
        (held.pods > u32::from(own.is_some())).then_some(others)
    }

    pub(super) fn resizing(&self) -> impl Iterator<Item = &Rc<Source>> {
        self.resizing.values()
    }
}
