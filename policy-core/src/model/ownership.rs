//! Folds what a controller owns into its row, so that a Deployment, its ReplicaSets and its pods count once.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cluster, Head, Kind, Name, Object, Selector, Workload};

/// Kind, namespace and name.
pub(super) type Identity = (Kind, Name, Name);

/// A workload that nothing else in the input controls.
pub(crate) struct Row {
    pub(crate) workload: Object<Workload>,
    pub(crate) namespace: Name,
    /// What holds the template: itself, or the target of its `workloadRef` if that is in the input.
    pub(crate) template: Option<Object<Workload>>,
    /// The stored pods that it controls.
    pub(crate) pods: Vec<Object<Workload>>,
    /// Another object of the same name takes its place.
    pub(crate) is_overridden: bool,
    /// How many pods it wants at once, in the light of the dumped object that it overrides.
    pub(crate) replicas: Option<i32>,
    /// How many it has, by its status, that object's, or those of its ReplicaSets and Jobs.
    pub(crate) existing: u32,
    /// A Job that will make no more pods.
    pub(crate) is_over: bool,
    /// The input lowers its count, so that any pods above it go.
    pub(crate) is_scaled_down: bool,
    /// The row of the dumped object that its template overrides.
    pub(crate) former_template: Option<usize>,
}

impl Row {
    /// Takes over the state of the dumped object that it is applied to.
    pub(super) fn succeed(&mut self, dumped: &Workload) {
        self.existing = self.existing.max(dumped.existing());
        self.is_over = dumped.progress.is_some_and(|progress| progress.is_over);
        let wanted = dumped.progress.and_then(|progress| progress.wanted);
        self.replicas = match self.head().kind {
            Kind::Pod | Kind::CronJob => return,
            Kind::Job => self.replicas.map(|own| own.min(wanted.unwrap_or(own))),
            Kind::DaemonSet => wanted.filter(|_| dumped.pod.spec.node_selector == self.workload.pod.spec.node_selector),
            _ if self.workload.omits_replicas => dumped.replicas,
            _ => self.replicas,
        };
        self.is_scaled_down = self.replicas.is_some() && self.replicas < dumped.replicas;
    }

    pub(crate) fn head(&self) -> &Head {
        &self.workload.head
    }

    /// A Rollout that has none takes that of its `workloadRef`.
    pub(crate) fn selector(&self) -> Option<&Selector> {
        self.workload.selector.as_ref().or_else(|| self.template.as_ref()?.selector.as_ref())
    }

    pub(crate) fn identity(&self) -> Identity {
        (self.head().kind, self.namespace.clone(), self.workload.name().clone())
    }

    /// The pods of the input that it stands for: its own self, or those that it controls.
    pub(crate) fn stored_pods(&self) -> &[Object<Workload>] {
        if self.workload.pod.status.is_some() { std::slice::from_ref(&self.workload) } else { &self.pods }
    }
}

struct Controllers<'a> {
    cluster: &'a Cluster,
    by_identity: FxHashMap<(Kind, &'a str, &'a str), &'a Object<Workload>>,
}

pub(super) fn rows(cluster: &Cluster, is_current: &dyn Fn(&Rc<Head>) -> bool) -> Vec<Row> {
    let workloads = || cluster.sources.iter().flat_map(|source| &source.workloads);
    let controllers = workloads().filter(|workload| workload.head.kind != Kind::Pod && is_current(&workload.head));
    let by_identity = controllers.map(|workload| (cluster.identity(&workload.head), workload)).collect();
    let controllers = Controllers { cluster, by_identity };

    let mut rows = Vec::new();
    let mut pods = FxHashMap::<_, Vec<_>>::default();
    let mut reported = FxHashMap::<_, u32>::default();
    for workload in workloads() {
        match controllers.topmost(workload) {
            Some(owner) if workload.head.kind == Kind::Pod && is_current(&workload.head) => {
                pods.entry(Rc::as_ptr(&owner.head)).or_default().push(workload.clone());
            }
            Some(owner) if is_current(&workload.head) => {
                let sum = reported.entry(Rc::as_ptr(&owner.head)).or_default();
                *sum = sum.saturating_add(workload.existing());
            }
            Some(_) => {}
            None => rows.push(Row {
                workload: workload.clone(),
                namespace: cluster.namespace_of(&workload.head).into(),
                template: controllers.template(workload).cloned(),
                pods: Vec::new(),
                is_overridden: !is_current(&workload.head),
                replicas: workload.replicas,
                existing: workload.existing(),
                is_over: workload.progress.is_some_and(|progress| progress.is_over),
                is_scaled_down: false,
                former_template: None,
            }),
        }
    }
    for row in &mut rows {
        row.pods = pods.remove(&Rc::as_ptr(&row.workload.head)).unwrap_or_default();
        row.existing = row.existing.max(reported.remove(&Rc::as_ptr(&row.workload.head)).unwrap_or(0));
    }
    apply_over_dump(&mut rows, cluster);
    hand_over_to_rollouts(&mut rows);
    rows
}

fn apply_over_dump(rows: &mut [Row], cluster: &Cluster) {
    let dumped = rows.iter().enumerate().filter(|(_, row)| row.is_overridden && row.workload.is_dumped());
    let dumped: Vec<_> = dumped.map(|(index, row)| (index, row.workload.clone())).collect();
    let by_identity: FxHashMap<_, _> = dumped.iter().map(|entry| (cluster.identity(&entry.1.head), entry)).collect();
    for row in rows.iter_mut().filter(|row| !by_identity.is_empty() && !row.is_overridden) {
        let former = |object: &Object<Workload>| {
            by_identity.get(&cluster.identity(&object.head)).copied().filter(|_| !object.is_dumped())
        };
        row.former_template = row.template.as_ref().and_then(former).map(|(index, _)| *index);
        if let Some((_, dumped)) = former(&row.workload) {
            row.succeed(dumped);
        }
    }
}

fn hand_over_to_rollouts(rows: &mut [Row]) {
    let rollouts = rows.iter().filter(|row| row.workload.scales_down_target && !row.is_overridden);
    let targets = rollouts.filter_map(|row| row.template.as_ref().filter(|target| !target.is(&row.workload)));
    let targets: FxHashSet<_> = targets.map(|target| Rc::as_ptr(&target.head)).collect();
    for row in rows.iter_mut().filter(|row| targets.contains(&Rc::as_ptr(&row.workload.head))) {
        (row.replicas, row.is_scaled_down) = (Some(0), true);
    }
}

impl<'a> Controllers<'a> {
    fn find(&self, kind: Kind, beside: &'a Head, name: &'a str) -> Option<&'a Object<Workload>> {
        self.by_identity.get(&(kind, self.cluster.namespace_of(beside), name)).copied()
    }

    fn template(&self, workload: &'a Object<Workload>) -> Option<&'a Object<Workload>> {
        match &workload.workload_ref {
            Some((kind, name)) if workload.pod.spec.containers.is_empty() => {
                self.find(Kind::named(kind)?, &workload.head, name)
            }
            _ => Some(workload),
        }
    }

    fn topmost(&self, workload: &'a Object<Workload>) -> Option<&'a Object<Workload>> {
        let (kind, name) = workload.head.meta.owner.as_ref()?;
        let head = &*workload.head;
        match (head.kind, kind) {
            (Kind::ReplicaSet, Kind::Deployment | Kind::Rollout) | (Kind::Job, Kind::CronJob) => {
                self.find(*kind, head, name)
            }
            (Kind::Pod, _) if workload.pod.status.is_some() => match self.find(*kind, head, name) {
                Some(owner) => Some(self.topmost(owner).unwrap_or(owner)),
                None => self.grandparent(workload, *kind, name),
            },
            _ => None,
        }
    }

    /// Dumps often leave out ReplicaSets and Jobs. Their names are their controller's with a suffix.
    fn grandparent(&self, pod: &'a Object<Workload>, owner: Kind, name: &'a str) -> Option<&'a Object<Workload>> {
        let (stem, suffix) = name.rsplit_once('-')?;
        let selects = |owner: &&Object<Workload>| {
            owner.selector.as_ref().is_none_or(|selector| selector.matches(&pod.pod.labels))
        };
        let kind = match owner {
            Kind::ReplicaSet if pod.pod.labels.get("rollouts-pod-template-hash").is_some() => Kind::Rollout,
            Kind::ReplicaSet => Kind::Deployment,
            Kind::Job if suffix.bytes().all(|byte| byte.is_ascii_digit()) => Kind::CronJob,
            _ => return None,
        };
        self.find(kind, &pod.head, stem).filter(selects)
    }
}
