//! The two sides of a change, each laid over the context that they share.

use std::rc::Rc;

use policy_api::{Options, Unanswerable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ownership::Identity;
use super::{Cluster, Head, Kind, Object, ResourceQuota, Row, Source};

/// Gives the cluster before and after. What the old side has and the new lacks is deleted, the context's copy too.
pub(crate) fn overlay(
    context: &[Rc<Source>],
    [old, new]: [&[Rc<Source>]; 2],
    options: &Options,
) -> Result<(Cluster, Cluster), Unanswerable> {
    let (mut old, mut new) = (Side::new(context, old, options)?, Side::new(context, new, options)?);
    old.adopt_context();
    old.drop_overlaid();
    new.drop_overlaid();
    new.follow_workloads(&old.cluster);
    new.follow_policies(&old.cluster);
    Ok((old.cluster, new.cluster))
}

struct Side {
    cluster: Cluster,
    /// The names of the sources that are only context.
    context: FxHashSet<Rc<str>>,
}

impl Side {
    fn new(context: &[Rc<Source>], own: &[Rc<Source>], options: &Options) -> Result<Self, Unanswerable> {
        let names: FxHashSet<_> = own.iter().map(|source| &source.name).collect();
        let context = || context.iter().filter(|source| !names.contains(&source.name));
        let cluster = Cluster::new(&context().chain(own).cloned().collect::<Vec<_>>(), options)?;
        Ok(Self { cluster, context: context().map(|source| Rc::clone(&source.name)).collect() })
    }

    /// A bare pod takes its status, and a quota its usage, from the context's copy.
    fn adopt_context(&mut self) {
        let Self { cluster, context } = self;
        let is_context = |head: &Head| context.contains(&head.origin.piece.file);
        let overlaid = cluster.rows.iter().filter(|row| row.is_overridden && is_context(row.head()));
        let twins: FxHashMap<_, _> = overlaid.map(|row| (row.identity(), row.workload.clone())).collect();
        for row in cluster.rows.iter_mut().filter(|row| !row.is_overridden && !row.workload.is_dumped()) {
            row.pods.extend(twins.get(&row.identity()).filter(|twin| twin.pod.status.is_some()).cloned());
        }

        let quotas = cluster.sources.iter().flat_map(|source| &source.quotas);
        let reported = quotas.filter(|quota| is_context(&quota.head) && !quota.used.is_empty());
        let twins: FxHashMap<_, _> = reported.map(|quota| (identity(cluster, &quota.head), quota.clone())).collect();
        for (name, namespace) in &mut cluster.namespaces {
            for quota in namespace.quotas.iter_mut().filter(|quota| quota.used.is_empty()) {
                if let Some(twin) = twins.get(&(Kind::ResourceQuota, name.clone(), quota.name().clone())) {
                    take_usage(quota, twin);
                }
            }
        }
    }

    /// Overlaying the context is what a side is for, and no duplicate.
    fn drop_overlaid(&mut self) {
        let is_context = |head: &Head| self.context.contains(&head.origin.piece.file);
        self.cluster.retain_rows(&|row| !(row.is_overridden && is_context(row.head())));
        self.cluster.overridden.retain(|(head, _)| !is_context(head));
    }

    fn follow_workloads(&mut self, old: &Cluster) {
        let in_force: FxHashSet<_> = old.rows.iter().map(|row| Rc::as_ptr(&row.workload.head)).collect();
        self.cluster.retain_rows(&|row| {
            !self.context.contains(&row.head().origin.piece.file) || in_force.contains(&Rc::as_ptr(&row.workload.head))
        });

        let current = old.rows.iter().filter(|row| !row.is_overridden);
        let earlier: FxHashMap<_, _> = current.map(|row| (row.identity(), row)).collect();
        for row in self.cluster.rows.iter_mut().filter(|row| !row.is_overridden && !row.workload.is_dumped()) {
            match earlier.get(&row.identity()) {
                Some(before) if before.workload.is_dumped() && !row.is_scaled_down => row.succeed(&before.workload),
                Some(before) if row.drops_count_of(before) => row.replicas = row.workload.replicas,
                _ => {}
            }
        }
    }

    fn follow_policies(&mut self, old: &Cluster) {
        let Self { cluster, context } = self;
        let undecodable = cluster.heads().filter(|head| head.is_undecodable(cluster.release));
        let refused: FxHashSet<_> = undecodable.map(|head| identity(cluster, head)).collect();
        let is_refused = |head: &Head| refused.contains(&identity(old, head));
        for (name, before) in &old.namespaces {
            let after = cluster.namespaces.entry(name.clone()).or_default();
            follow(&mut after.limit_ranges, &before.limit_ranges, context, is_refused);
            follow(&mut after.quotas, &before.quotas, context, is_refused);
            let twins: FxHashMap<_, _> = before.quotas.iter().rev().map(|twin| (twin.name(), twin)).collect();
            for quota in &mut after.quotas {
                if let Some(twin) = twins.get(quota.name()) {
                    take_usage(quota, twin);
                }
            }
        }
    }
}

/// Drops the context's copy of a policy that the change deletes, and keeps one whose new version is refused.
fn follow<T>(
    after: &mut Vec<Object<T>>,
    before: &[Object<T>],
    context: &FxHashSet<Rc<str>>,
    is_refused: impl Fn(&Head) -> bool,
) {
    let in_force: FxHashSet<_> = before.iter().map(|policy| Rc::as_ptr(&policy.head)).collect();
    after.retain(|policy| {
        !context.contains(&policy.head.origin.piece.file) || in_force.contains(&Rc::as_ptr(&policy.head))
    });
    let mut names: FxHashSet<_> = after.iter().map(|policy| policy.name().clone()).collect();
    after.extend(
        before.iter().filter(|policy| is_refused(&policy.head) && names.insert(policy.name().clone())).cloned(),
    );
}

fn take_usage(quota: &mut Object<ResourceQuota>, from: &ResourceQuota) {
    let body = ResourceQuota { used: from.used.clone(), ..(**quota).clone() };
    *quota = Object::new(Rc::clone(&quota.head), body);
}

fn identity(cluster: &Cluster, head: &Head) -> Identity {
    (head.kind, cluster.namespace_of(head).into(), head.meta.name.clone())
}

impl Row {
    /// Applying removes a field that the last manifest had, so the count goes back to its default.
    pub(crate) fn drops_count_of(&self, before: &Self) -> bool {
        self.workload.omits_replicas && !before.workload.omits_replicas && !before.workload.is_dumped()
    }
}
