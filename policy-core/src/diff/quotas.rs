//! The change against each namespace's quotas: which new pods are let in, and the headroom.

use std::collections::BTreeMap;

use policy_api::{ChangeKind, Headroom, Pace, QuotaChange};

use super::Pair;
use super::pace::{self, Runner, Total};
use super::plan::{Growth, Plan};
use super::running::Running;
use crate::admission::quota::{Balance, Bill, Ledger};
use crate::admission::{Applied, Refusal};
use crate::model::{Name, Object, Quantity, Release, ResourceQuota};

/// A key that the change leaves below what stays charged to it, or further below.
pub(crate) struct Overdraft {
    pub(crate) quota: Object<ResourceQuota>,
    pub(crate) balance: Balance,
    /// With the pods that the change adds and it keeps out.
    pub(crate) at_rest: Quantity,
    /// The new side's rows whose pods are charged to it.
    pub(crate) rows: Vec<usize>,
}

/// A workload of the namespace, on its way through the quotas.
struct Entry<'a> {
    pair: usize,
    is_changed: bool,
    /// Its next pods differ from those that stay.
    drifts: bool,
    is_over: bool,
    plan: Plan<'a>,
    growth: Vec<Growth>,
    admitted: u32,
    refusal: Option<Refusal>,
}

/// Settles the new side's fates and ledgers, which come charged with the old side's pods.
pub(super) fn apply(
    pairs: &mut [Pair],
    running: &Running,
    old: &Applied,
    new: &mut Applied,
) -> (Vec<QuotaChange>, Vec<Overdraft>) {
    let mut namespaces = BTreeMap::<Name, Vec<usize>>::new();
    let with_policies = old.policies.keys().chain(new.policies.keys()).filter(|name| new.cluster.reports_on(name));
    namespaces.extend(with_policies.map(|name| (name.clone(), Vec::new())));
    for (place, pair) in pairs.iter().enumerate() {
        if let Some(version) = pair.versions(old, new).into_iter().flatten().next() {
            namespaces.entry(version.row.namespace.clone()).or_default().push(place);
        }
    }

    let (mut reports, mut overdrafts, release) = (Vec::new(), Vec::new(), new.cluster.release);
    for (namespace, places) in namespaces {
        let mut ledger = new.ledger(&namespace).cloned().unwrap_or_default();
        let balances = ledger.balances();
        let entry = |place: usize| {
            let (pair, versions) = (&pairs[place], pairs[place].versions(old, new));
            let plan = Plan::new(pair, pair.old.map_or(&[], |row| &running[row]), versions);
            Entry {
                pair: place,
                is_changed: pair.change != ChangeKind::Unchanged,
                drifts: pair.values.resizes(),
                is_over: versions[1].is_some_and(|after| after.row.is_over),
                growth: if ledger.is_empty() { Vec::new() } else { plan.growth(&ledger, balances.len(), release) },
                admitted: plan.stay.iter().chain(&plan.start_old).fold(0, |sum, (_, count)| sum.saturating_add(*count)),
                refusal: None,
                plan,
            }
        };
        let mut entries: Vec<_> = places.into_iter().map(entry).collect();
        admit(&mut entries, &mut ledger, balances.len(), release);

        let runners = entries.iter().map(|entry| Runner {
            growth: &entry.growth,
            rolls: entry.plan.course.is_some(),
            is_refused: entry.refusal.is_some(),
        });
        let (totals, holdups) = pace::race(balances, &runners.collect::<Vec<_>>());
        let before = old.ledger(&namespace).map(Ledger::balances).unwrap_or_default();
        for (key, balance) in ledger.balances().into_iter().enumerate().filter(|(_, is)| sinks(is, &before)) {
            let is_charged = |entry: &&Entry<'_>| {
                entry.plan.start.is_some_and(|(pod, _)| ledger.charges(&Bill::new(pod, release))[key].is_positive())
            };
            let rows = entries.iter().filter(is_charged).filter_map(|entry| pairs[entry.pair].new).collect();
            let account = ledger.accounts().iter().find(|account| *account.quota.name() == balance.quota);
            let at_rest = totals[key].at_rest.max(balance.used);
            overdrafts.extend(account.map(|account| Overdraft {
                quota: account.quota.clone(),
                balance,
                at_rest,
                rows,
            }));
        }
        let is_touched = entries.iter().any(|entry| entry.is_changed);
        let settled =
            entries.into_iter().zip(holdups).map(|(entry, holdup)| (entry.pair, holdup, entry.admitted, entry.refusal));
        for (place, holdup, admitted, refusal) in settled.collect::<Vec<_>>() {
            pairs[place].holdup = holdup;
            if let Some(fate) = pairs[place].new.map(|row| &mut new.fates[row]) {
                (fate.admitted, fate.refusal) = (admitted.min(fate.replicas), fate.refusal.take().or(refusal));
            }
        }
        let changes = report(&namespace, &before, &totals);
        if is_touched || changes.iter().any(|quota| quota.change != ChangeKind::Unchanged) {
            reports.extend(changes);
        }
        new.policies.entry(namespace).or_default().ledger = ledger;
    }
    (reports, overdrafts)
}

/// Whether a key is over its limit, and by more than it was.
fn sinks(is: &Balance, before: &[Balance]) -> bool {
    let was = before.iter().find(|was| was.quota == is.quota && was.key == is.key);
    is.used > is.hard && was.is_none_or(|was| is.used - is.hard > was.used - was.hard)
}

fn admit(entries: &mut [Entry<'_>], ledger: &mut Ledger, keys: usize, release: Release) {
    for Entry { plan, .. } in &*entries {
        plan.go.iter().for_each(|(pod, count)| ledger.refund(&Bill::new(pod, release), *count));
        plan.start_old.iter().for_each(|(pod, count)| ledger.charge(&Bill::new(pod, release), *count));
    }
    // A shortfall is laid to what grows, and pods that were already waiting get only what is left.
    entries.sort_by_key(|entry| (!entry.is_changed, entry.growth.iter().any(|growth| growth.at_rest.is_positive())));
    for entry in entries.iter_mut().filter(|entry| !entry.is_over) {
        let Some((pod, count)) = entry.plan.start.filter(|(pod, count)| pod.status.is_none() || *count > 0) else {
            continue;
        };
        let (admitted, refusal) = ledger.admit(&Bill::new(pod, release), count);
        (entry.admitted, entry.refusal) = (entry.admitted.saturating_add(admitted), refusal);
        if !entry.is_changed && admitted < count {
            entry.plan.start = Some((pod, admitted));
            entry.growth = entry.plan.growth(ledger, keys, release);
        }
    }

    // Pods that stay are replaced some day, by pods of the new size.
    let mut some_day = ledger.clone();
    for entry in
        entries.iter_mut().filter(|entry| entry.drifts && entry.refusal.is_none() && !entry.plan.stay.is_empty())
    {
        let Some((pod, _)) = entry.plan.start else { continue };
        entry.plan.stay.iter().for_each(|(pod, count)| some_day.refund(&Bill::new(pod, release), *count));
        let staying = entry.plan.stay.iter().map(|(_, count)| count).sum();
        entry.refusal = some_day.admit(&Bill::new(pod, release), staying).1;
    }
}

fn report(namespace: &str, before: &[Balance], after: &[Total]) -> Vec<QuotaChange> {
    let mut quotas = BTreeMap::<&str, BTreeMap<&str, (Option<&Balance>, Option<&Total>)>>::new();
    for was in before {
        quotas.entry(&was.quota).or_default().entry(&was.key).or_default().0 = Some(was);
    }
    for is in after {
        quotas.entry(&is.now.quota).or_default().entry(&is.now.key).or_default().1 = Some(is);
    }
    let reports = quotas.into_iter().map(|(name, keys)| {
        let change = match () {
            () if keys.values().all(|(was, _)| was.is_none()) => ChangeKind::Added,
            () if keys.values().all(|(_, is)| is.is_none()) => ChangeKind::Removed,
            () if keys.values().all(|(was, is)| was.map(|was| was.hard) == is.map(|is| is.now.hard)) => {
                ChangeKind::Unchanged
            }
            () => ChangeKind::Changed,
        };
        let resources = keys.into_iter().map(|(key, (was, is))| Headroom {
            resource: key.to_owned(),
            hard_before: was.map(|was| was.hard.to_string()),
            hard: is.map(|is| is.now.hard.to_string()),
            before: was.map(|was| (was.hard - was.used).to_string()),
            after: is.map(|is| (is.now.hard - is.at_rest).to_string()),
            peak: is.map(|is| (is.now.hard - is.at_peak.max(is.now.used)).to_string()),
            pace: is.map_or(Pace::Full, |is| is.pace),
        });
        QuotaChange { namespace: namespace.to_owned(), name: name.to_owned(), change, resources: resources.collect() }
    });
    reports.collect()
}
