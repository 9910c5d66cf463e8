//! Which CapacityQuotas the autoscaler ignores, and why.

use super::flags::Flags;
use super::gke;
use crate::admission::{is_label_key, is_label_value};
use crate::model::capacity::CapacityQuota;
use crate::model::{Cluster, Name, Selector};
use crate::prose::{clipped, listed};

pub(crate) struct Inert {
    /// The field at fault.
    pub(crate) path: String,
    /// A clause.
    pub(crate) why: String,
    pub(crate) fix: &'static str,
}

/// A manifest has no status, so the `valid` condition is derived as the autoscaler's controller would.
pub(super) fn inert(quota: &CapacityQuota, cluster: &Cluster, flags: &Flags, is_gke: bool) -> Option<Inert> {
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
