//! One file a request: each puts its report together.

mod amend;
mod check;
mod diff;
mod hpa;
mod numa;
mod resize;
mod rules;
mod session;
mod simulate;
mod spillover;
mod vpa;

pub use session::Session;

use policy_api::{Header, Options, SCHEMA_VERSION};

use crate::admission::Applied;
use crate::model::{Assumptions, Release};

fn header(release: Release, assumptions: Assumptions) -> Header {
    Header {
        schema_version: SCHEMA_VERSION,
        module: String::new(),
        kube_version: release.to_string(),
        basis: release.basis(),
        assumptions: assumptions.into_list(),
    }
}

/// What every answer about the input assumes.
fn assume_release(applied: &Applied, options: &Options, assumptions: &mut Assumptions) {
    let cluster = &applied.cluster;
    if options.kube_version.is_none() && cluster.scenario.kube_version.is_none() {
        assumptions
            .add(format!("No release was named, so the cluster is taken to run Kubernetes {}.", cluster.release));
    }
    cluster.assume_snapshot(assumptions);
    assumptions.add("The input holds every LimitRange and ResourceQuota, and no webhook or admission policy changes or refuses the pods.");
}

/// A mistyped field under `path` would leave a default in its place.
fn mind_scenario(cluster: &crate::model::Cluster, path: &str) -> Result<(), policy_api::Unanswerable> {
    let heads = cluster.sources.iter().flat_map(|source| &source.scenarios).map(|scenario| &scenario.head);
    let mut faults = heads.flat_map(|head| head.faults.iter().map(move |fault| (&head.origin, fault)));
    let Some((origin, fault)) = faults.find(|(_, fault)| fault.path.starts_with(path)) else { return Ok(()) };
    let advice = fault.suggestion().unwrap_or_else(|| "`podfit check` says why.".to_owned());
    let (file, path) = (&origin.piece.file, crate::prose::clipped(&fault.path));
    Err(policy_api::Unanswerable::new(format!(
        "{file}:{}: the Scenario's {path} is not understood. {advice}",
        origin.line
    )))
}

fn assume_quota_usage<'a>(
    accounts: impl Iterator<Item = (&'a str, &'a crate::admission::quota::Account)>,
    assumptions: &mut Assumptions,
) {
    let summed = accounts.filter(|(_, account)| account.is_summed());
    let summed =
        crate::prose::listed(summed.map(|(namespace, account)| format!("{namespace}/{}", account.quota.name())));
    if !summed.is_empty() {
        assumptions.add(format!("Quota usage is summed from the input alone where there is no status.used: {summed}."));
    }
}
