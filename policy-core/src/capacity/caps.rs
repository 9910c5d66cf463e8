//! CapacityQuotas, NodePools' limits and the cluster-wide limits: which are in force, and what a node costs each.

use std::ops::Range;

use policy_api::{QuotaLimit, Unanswerable};

use super::flags::Flags;
use super::{Room, Template, gke};
use crate::admission::{is_label_key, is_label_value};
use crate::model::capacity::{CapacityQuota, NodePool};
use crate::model::{Cluster, Labels, Name, Object, Quantity, ResourceList, Selector};
use crate::prose::{clipped, listed};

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

/// Why the autoscaler ignores a quota.
pub(crate) struct Inert {
    /// The field at fault.
    pub(crate) path: String,
    /// A clause.
    pub(crate) why: String,
    pub(crate) fix: &'static str,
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
        let is_karpenters = node.name.is_none() && node.labels.get(NodePool::LABEL).is_some();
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

/// A manifest has no status, so the `valid` condition is derived as the autoscaler's controller would.
fn inert(quota: &CapacityQuota, cluster: &Cluster, flags: &Flags, is_gke: bool) -> Option<Inert> {
    let inert = |path: &str, why: String, fix| Some(Inert { path: path.to_owned(), why, fix });
    let valid = quota.status.as_ref().map(|status| status.valid.as_ref());
    if valid.flatten().is_some_and(|(status, _)| status == "True") {
        return None;
    }
    if let Some((path, why)) = selector_fault(&quota.selector) {
        return inert(&path, format!("its selector is invalid: {why}"), "Mend the selector.");
    }
    let blocked = quota.selector.keys().filter(|key| gke::labels::INSTANCE_TYPES.contains(key));
    if let blocked = listed(blocked)
        && !blocked.is_empty()
        && (is_gke || quota.selector.keys().any(gke::labels::is_gkes))
    {
        let why = format!("GKE marks it invalid: selector contains blocklisted labels: {blocked}");
        return inert("spec.selector", why, "Select by cloud.google.com/machine-family instead.");
    }
    let stated = &cluster.scenario.capacity;
    let provisioning = &cluster.provisioning;
    let has_autoscaler = is_gke || !stated.node_groups.is_empty() || provisioning.expander_priorities.is_some();
    if !provisioning.node_pools.is_empty() && !has_autoscaler {
        let why = "Karpenter does not read CapacityQuotas".to_owned();
        return inert("kind", why, "Put the cap in the NodePool's spec.limits.");
    }
    if let Some(version) = stated.gke_version.as_ref().filter(|it| is_before(it, &[1, 36, 2, 2_064_000])) {
        let why = format!("GKE {version} does not read CapacityQuotas");
        return inert("kind", why, "Upgrade the cluster to 1.36.2-gke.2064000 or later.");
    }
    if let Some(version) = stated.autoscaler_version.as_ref().filter(|it| is_before(it, &[1, 35])) {
        let why = format!("Cluster Autoscaler {version} does not read CapacityQuotas");
        return inert("kind", why, "Upgrade the autoscaler to 1.35 or later.");
    }
    let (least, release) = (if is_gke { 36 } else { 35 }, cluster.release);
    if stated.gke_version.is_none() && stated.autoscaler_version.is_none() && !release.is_at_least(least) {
        let why = format!(
            "the autoscaler of {} {release} does not read CapacityQuotas",
            if is_gke { "GKE" } else { "Kubernetes" }
        );
        return inert("kind", why, "It needs GKE 1.36.2-gke.2064000, or Cluster Autoscaler 1.35.");
    }
    if flags.enforces_quotas == Some(false) && !is_gke {
        let why = "the autoscaler runs without --capacity-quotas-enabled".to_owned();
        return inert("kind", why, "Start the autoscaler with --capacity-quotas-enabled.");
    }
    match valid? {
        Some((status, message)) => {
            let why = format!("its `valid` condition is {status}: {}", message.trim_end_matches('.'));
            inert("status.conditions", why, "Mend what the condition names.")
        }
        None => {
            let why = "it has no `valid` condition, so no autoscaler has looked at it".to_owned();
            inert("status", why, "Check the autoscaler's version, and that it has --capacity-quotas-enabled.")
        }
    }
}

/// Compares as many numbers as the version gives, so that `1.36` is not before `1.36.2`.
fn is_before(version: &str, least: &[u32]) -> bool {
    let numbers = version.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse::<u32>().ok());
    numbers.zip(least).find(|(own, least)| own != *least).is_some_and(|(own, least)| own < *least)
}

/// `LabelSelectorAsSelector`. Gives the field and a clause.
fn selector_fault(selector: &Selector) -> Option<(String, String)> {
    let malformed = |key: &str, values: &mut dyn Iterator<Item = &str>| {
        if !is_label_key(key) {
            return Some(format!("{:?} is not a label key", clipped(key)));
        }
        values.filter(|value| !is_label_value(value)).map(|it| format!("{:?} is not a label value", clipped(it))).next()
    };
    let of_labels = selector.labels.iter().find_map(|(key, value)| malformed(key, &mut [value].into_iter()));
    of_labels.map(|why| ("spec.selector.matchLabels".to_owned(), why)).or_else(|| {
        selector.expressions.iter().enumerate().find_map(|(index, rule)| {
            let why = match (rule.operator.as_str(), rule.values.is_empty()) {
                ("In" | "NotIn", true) => format!("{} needs at least one value", rule.operator),
                ("Exists" | "DoesNotExist", false) => format!("{} takes no values", rule.operator),
                ("In" | "NotIn" | "Exists" | "DoesNotExist", _) => {
                    malformed(&rule.key, &mut rule.values.iter().map(Name::as_str))?
                }
                (other, _) => format!("{:?} is not a valid label selector operator", clipped(other)),
            };
            Some((format!("spec.selector.matchExpressions[{index}]"), why))
        })
    })
}
