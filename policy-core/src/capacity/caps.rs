//! CapacityQuotas, NodePools' limits and the cluster-wide limits: what they allow, and what a node costs each.

use std::ops::Range;

use policy_api::{QuotaLimit, Unanswerable};

use super::flags::Flags;
use super::inert::{Inert, inert};
use super::{Room, Template, gke};
use crate::model::capacity::{CapacityQuota, NodePool};
use crate::model::{Cluster, Labels, Name, Object, Quantity, ResourceList, Selector};
use crate::prose::clipped;

/// Indexes [`Caps::limits`].
pub(crate) type LimitId = usize;

pub(crate) const NODES: &str = "nodes";

#[derive(Default)]
pub(crate) struct Caps {
    pub(crate) all: Vec<Cap>,
    pub(crate) limits: Vec<Limit>,
}

pub(crate) struct Cap {
    pub(crate) source: CapSource,
    pub(crate) selector: Selector,
    pub(crate) limits: Range<LimitId>,
    pub(crate) inert: Option<Inert>,
}

pub(crate) enum CapSource {
    Quota(Object<CapacityQuota>),
    NodePool(Name),
    ClusterWide,
}

pub(crate) struct Limit {
    pub(crate) cap: usize,
    pub(crate) resource: Name,
    /// In the units of [`Room`].
    pub(crate) most: i64,
}

impl Caps {
    pub(super) fn new(cluster: &Cluster, flags: &Flags, what_ifs: &[QuotaLimit]) -> Result<Self, Unanswerable> {
        let quotas = &cluster.provisioning.quotas;
        let of_quotas = quotas.iter().map(|quota| (quota.name(), quota.limits.clone()));
        let of_node_pools = cluster.provisioning.node_pools.iter().map(|pool| (pool.name(), pool.limits.clone()));
        let mut limits: Vec<_> = of_quotas.chain(of_node_pools).collect();
        for what_if in what_ifs {
            let (index, limit) = other_limit(&limits, what_if)?;
            limits[index].1.set(&what_if.resource, limit);
        }
        let amounts = |limits: &ResourceList| -> Vec<(Name, i64)> {
            limits.iter().map(|(name, limit)| (name.into(), Room::amount(name, limit))).collect()
        };
        let mut caps = Self::default();
        let is_gke = !quotas.is_empty() && gke::is_in_use(cluster);
        for (quota, (_, limits)) in quotas.iter().zip(&limits) {
            let inert = inert(quota, cluster, flags, is_gke);
            caps.add(CapSource::Quota(quota.clone()), quota.selector.clone(), amounts(limits), inert);
        }
        for (name, limits) in limits[quotas.len()..].iter().filter(|(_, limits)| !limits.is_empty()) {
            let selector = Labels::single(NodePool::LABEL, name).into();
            caps.add(CapSource::NodePool((*name).clone()), selector, amounts(limits), None);
        }
        if !flags.totals.is_empty() {
            caps.add(CapSource::ClusterWide, Selector::default(), flags.totals.clone(), None);
        }
        Ok(caps)
    }

    fn add(&mut self, source: CapSource, selector: Selector, limits: Vec<(Name, i64)>, inert: Option<Inert>) {
        let (cap, first) = (self.all.len(), self.limits.len());
        self.limits.extend(limits.into_iter().map(|(resource, most)| Limit { cap, resource, most }));
        self.all.push(Cap { source, selector, limits: first..self.limits.len(), inert });
    }

    /// A node costs its capacity, never its allocatable. An inert quota is charged too, for the report.
    pub(super) fn charges(&self, node: &Template) -> Vec<(LimitId, i64)> {
        let is_karpenters = node.is_karpenters();
        let applies = |cap: &&Cap| !is_karpenters || matches!(cap.source, CapSource::NodePool(_));
        let covering = self.all.iter().filter(applies).filter(|cap| cap.selector.matches(&node.labels));
        let charges = covering.flat_map(|cap| cap.limits.clone()).map(|id| (id, node.cost(&self.limits[id].resource)));
        charges.filter(|(_, cost)| *cost > 0).collect()
    }

    pub(crate) fn of(&self, limit: LimitId) -> &Cap {
        &self.all[self.limits[limit].cap]
    }

    /// What its quota's status says is in use.
    pub(crate) fn reported(&self, id: LimitId) -> i64 {
        let (CapSource::Quota(quota), resource) = (&self.of(id).source, &self.limits[id].resource) else { return 0 };
        let used = quota.status.as_ref().and_then(|status| status.used.get(resource));
        used.map_or(0, |used| Room::amount(resource, used))
    }

    /// `quota n4-quota (cpu: 8)`.
    pub(crate) fn describe(&self, id: LimitId) -> String {
        let Limit { resource, most, .. } = &self.limits[id];
        let limit = Room::quantity(resource, *most);
        match &self.of(id).source {
            CapSource::Quota(quota) => format!("quota {} ({resource}: {limit})", quota.name()),
            CapSource::NodePool(name) => format!("the limit of NodePool {name} ({resource}: {limit})"),
            CapSource::ClusterWide => format!("the cluster-wide limit ({resource}: {limit})"),
        }
    }
}

impl Cap {
    /// As the autoscaler's events name it.
    pub(crate) fn id(&self) -> String {
        match &self.source {
            CapSource::Quota(quota) => format!("CapacityQuota/{}", quota.name()),
            CapSource::NodePool(name) => format!("NodePool/{name}"),
            CapSource::ClusterWide => "cluster-wide".to_owned(),
        }
    }
}

fn other_limit(quotas: &[(&Name, ResourceList)], what_if: &QuotaLimit) -> Result<(usize, Quantity), Unanswerable> {
    let QuotaLimit { quota: name, resource, limit } = what_if;
    let is_meant = |(own, _): &(&Name, _)| *own == name || (name.is_empty() && quotas.len() == 1);
    let index = quotas.iter().position(is_meant).ok_or_else(|| {
        let message = match () {
            () if quotas.is_empty() => "the input has no CapacityQuota or NodePool to give another limit".to_owned(),
            () if name.is_empty() => "name the CapacityQuota or NodePool whose limit is to change".to_owned(),
            () => format!("there is no CapacityQuota or NodePool {:?} in the input", clipped(name)),
        };
        Unanswerable::new(message).with_choices(quotas.iter().map(|(own, _)| own.as_str()))
    })?;
    if !quotas[index].1.has(resource) && resource != NODES && !Room::NAMES.contains(&resource.as_str()) {
        let choices = Room::NAMES.into_iter().chain([NODES]);
        return Err(Unanswerable::new(format!("no node has a resource {:?}", clipped(resource))).with_choices(choices));
    }
    let parsed = limit.parse().ok().filter(|limit: &Quantity| limit.is_whole() && !limit.is_negative());
    let refusal =
        || format!("the limit {:?} for {resource} is not a whole quantity, such as 8 or 128Gi", clipped(limit));
    Ok((index, parsed.ok_or_else(|| Unanswerable::new(refusal()))?))
}
