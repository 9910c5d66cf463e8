//! The old side as a cluster that runs: which pods exist, and what the quotas have counted.

use crate::admission::Applied;
use crate::admission::quota::Bill;
use crate::model::{Kind, Pod};

/// Like pods of one workload.
pub(super) struct Group {
    pub(super) pod: Pod,
    pub(super) count: u32,
    /// They are yet to be made, so no quota's status counts them.
    is_pending: bool,
}

/// The pods of each of the old side's rows, finished ones included.
pub(super) type Running = Vec<Vec<Group>>;

pub(super) fn unfinished(groups: &[Group]) -> impl Iterator<Item = &Group> {
    groups.iter().filter(|group| group.count > 0 && !group.pod.is_finished())
}

pub(super) fn count(groups: &[Group]) -> u32 {
    unfinished(groups).fold(0, |sum, group| sum.saturating_add(group.count))
}

/// A workload of which the input shows no pod and no status is taken to run as many as the quotas let in.
pub(super) fn charge(old: &mut Applied) -> Running {
    let Applied { cluster, fates, policies, .. } = old;
    let mut running = Running::new();
    for (row, fate) in cluster.rows.iter().zip(&*fates) {
        let stored =
            row.stored_pods().iter().map(|stored| Group { pod: stored.pod.clone(), count: 1, is_pending: false });
        let mut groups: Vec<_> = stored.collect();
        let unseen = row.existing.saturating_sub(count(&groups));
        groups.extend(fate.pod.clone().filter(|_| unseen > 0).map(|pod| Group {
            pod,
            count: unseen,
            is_pending: false,
        }));
        groups.retain(|_| !row.is_overridden);
        if let Some(policies) = policies.get_mut(&row.namespace).filter(|policies| !policies.ledger.is_empty()) {
            groups
                .iter()
                .for_each(|group| policies.ledger.count_existing(&Bill::new(&group.pod, cluster.release), group.count));
        }
        running.push(groups);
    }

    for ((row, fate), groups) in cluster.rows.iter().zip(fates).zip(&mut running) {
        let template = fate.pod.as_ref().filter(|pod| pod.status.is_none() && fate.refusal.is_none());
        let Some(pod) = template.filter(|_| !row.is_overridden) else { continue };
        let present = count(groups).min(fate.replicas);
        let is_pending = row.workload.is_dumped() || !groups.is_empty() || row.head().kind == Kind::CronJob;
        let (missing, ledger) =
            (fate.replicas - present, &mut policies.entry(row.namespace.clone()).or_default().ledger);
        let (count, refusal) = match () {
            () if ledger.is_empty() || row.is_over => (missing, None),
            () if is_pending => ledger.admit(&Bill::new(pod, cluster.release), missing),
            () => ledger.admit_existing(&Bill::new(pod, cluster.release), missing),
        };
        groups.push(Group { pod: pod.clone(), count, is_pending });
        (fate.admitted, fate.refusal) = (present + count, refusal);
    }
    running
}

/// Charges the old side's pods to the new side's quotas.
pub(super) fn carry_over(running: &Running, old: &Applied, new: &mut Applied) {
    for (row, groups) in old.cluster.rows.iter().zip(running) {
        let policies = new.policies.get_mut(&row.namespace).filter(|policies| !policies.ledger.is_empty());
        let Some(ledger) = policies.map(|policies| &mut policies.ledger) else { continue };
        for Group { pod, count, is_pending } in groups {
            let bill = Bill::new(pod, new.cluster.release);
            if *is_pending { ledger.charge(&bill, *count) } else { ledger.count_existing(&bill, *count) }
        }
    }
}
