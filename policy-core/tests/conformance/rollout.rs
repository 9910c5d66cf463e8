//! Rollouts under a ResourceQuota, as kube-controller-manager played them.

use std::collections::BTreeMap;

use policy_api::{DiffReport, DiffRequest, Headroom, Options, Pace, WorkloadChange};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::harness::{Differences, as_list};
use crate::releases;
use crate::sizes::{ByValue, List};
use crate::support::{Podfit, rules};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Case {
    id: String,
    kube_version: String,
    quota: Value,
    nodes: Vec<Value>,
    old: Vec<Value>,
    new: Vec<Value>,
    #[serde(default)]
    dump: Vec<Value>,
    expect: Expect,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Expect {
    workloads: BTreeMap<String, Played>,
    used_before: List<String>,
    used_at_peak: List<ByValue>,
    used_after: List<ByValue>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Played {
    finishes: bool,
    held_up: bool,
}

impl Played {
    fn pace(self) -> Pace {
        match self {
            Self { finishes: false, .. } => Pace::Stalls,
            Self { held_up: true, .. } => Pace::Slowed,
            _ => Pace::Full,
        }
    }
}

pub(crate) fn compare(case: Case, differences: &mut Differences) {
    let mut dumped = case.quota.clone();
    dumped["status"] = json!({"used": case.expect.used_before});
    // Manifests cannot say that more pods run than the quota allows.
    let typed = Some(&case.quota).filter(|_| !case.id.starts_with("over-quota/"));
    for quota in typed.into_iter().chain([&dumped]) {
        let report = case.diff(quota);
        match &report.changes[..] {
            [only] if case.old.len() == 1 => compare_alone(&case, only, &report, differences),
            several => compare_together(&case, several, differences),
        }
    }
    // `check` speaks of the next rollout at the same size.
    if case.id.starts_with("image/") {
        compare_check(&case, case.old.iter().chain([&case.quota]), differences);
    }
    if !case.dump.is_empty() {
        compare_check(&case, case.dump.iter(), differences);
    }
}

fn compare_check<'a>(case: &'a Case, objects: impl Iterator<Item = &'a Value>, differences: &mut Differences) {
    let report = Podfit::with(as_list(objects.chain(&case.nodes))).check(case.options());
    let paces = [("rollout-stalls", Pace::Stalls), ("rollout-slowed", Pace::Slowed)];
    let found = paces.into_iter().find(|(rule, _)| rules(&report).contains(rule));
    let played = case.expect.workloads["web"].pace();
    differences.compare("the pace that check finds", played, found.map_or(Pace::Full, |(_, pace)| pace));
}

fn pace(change: &WorkloadChange) -> Pace {
    let rolling = change.rollout.as_ref().map_or(Pace::Full, |rollout| rollout.pace);
    if change.admitted == Some(false) { Pace::Stalls } else { rolling }
}

fn compare_alone(case: &Case, change: &WorkloadChange, report: &DiffReport, differences: &mut Differences) {
    let (expect, keys) = (&case.expect, &report.quotas[0].resources);
    let played = expect.workloads[&change.name];
    differences.compare("pace", played.pace(), pace(change));
    let used = |left: fn(&Headroom) -> &Option<String>| -> List<ByValue> {
        let value = |text: &Option<String>| ByValue::from(text.clone().unwrap_or_default());
        keys.iter().map(|key| (key.resource.clone(), value(&key.hard).minus(&value(left(key))))).collect()
    };
    if played.finishes {
        differences.compare("usedAfter", &expect.used_after, &used(|key| &key.after));
    }
    if played.pace() == Pace::Full {
        differences.compare("usedAtPeak", &expect.used_at_peak, &used(|key| &key.peak));
    }
}

/// Which rollout gets the room is a race, so podfit gives the worst of any order, and says `Stalls` only of every order.
/// It lays a shortfall at rest to one workload, where the controllers may leave either short.
fn compare_together(case: &Case, changes: &[WorkloadChange], differences: &mut Differences) {
    let played = case.expect.workloads.values().map(|played| played.pace()).max();
    let said = changes.iter().map(pace).max();
    let is_borne_out = match said {
        Some(Pace::Stalls) => played == said,
        Some(Pace::MayStall) => true,
        _ => played <= said,
    };
    if !is_borne_out || changes.len() != case.old.len() {
        differences.add("paces", &case.expect.workloads, changes.iter().map(pace).collect::<Vec<_>>());
    }
}

impl Case {
    fn options(&self) -> Options {
        releases::options(&self.kube_version, BTreeMap::new())
    }

    fn diff(&self, quota: &Value) -> DiffReport {
        let mut podfit = Podfit::default();
        podfit.load("context", as_list(self.nodes.iter().chain([quota])));
        podfit.load("old", as_list(&self.old)).load("new", as_list(&self.new));
        let [context, old, new] = ["context", "old", "new"].map(|name| vec![name.to_owned()]);
        podfit.ask(DiffRequest { options: self.options(), context, old, new }).unwrap()
    }
}
