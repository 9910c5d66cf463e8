//! The pods that a workload already has, and which of them are left once the input is applied.

use super::quota::{Bill, Ledger};
use super::{Fate, totals};
use crate::model::{ContainerRef, Pod, Release, Row};

pub(super) struct Standing<'a> {
    pub(super) row: &'a Row,
    pub(super) fate: &'a Fate,
    /// A pod of the dumped template that the row's overrides.
    pub(super) former: Option<&'a Pod>,
    pub(super) release: Release,
}

impl Standing<'_> {
    /// Charges the pods that stay, takes off those that go, and gives the number that stay.
    pub(super) fn enter_in(&self, ledger: &mut Ledger) -> u32 {
        let (row, existing) = (self.row, existing(self.row));
        let staying = match self.fate.pod.as_ref().filter(|_| self.fate.refusal.is_none()) {
            Some(new) if row.workload.replaces_pods && self.is_resized_to(new) => 0,
            Some(_) if row.is_scaled_down => existing.min(self.fate.replicas),
            _ => existing,
        };
        self.leave(staying, ledger);
        staying
    }

    /// The same, for a given number that stay.
    pub(super) fn leave(&self, staying: u32, ledger: &mut Ledger) {
        let (row, existing) = (self.row, existing(self.row));
        let unseen = self.former.or(self.fate.pod.as_ref()).map(|pod| (pod, existing - running(row).count() as u32));
        let mut going = existing - staying;
        for (pod, count) in unseen.into_iter().chain(row.stored_pods().iter().map(|stored| (&stored.pod, 1))) {
            let gone = if pod.is_finished() { 0 } else { going.min(count) };
            going -= gone;
            if count > 0 {
                let bill = Bill::new(pod, self.release);
                ledger.count_existing(&bill, count - gone);
                ledger.release(&bill, gone);
            }
        }
    }

    /// Stored pods are compared only for want of the template that made them, and only in the containers that the
    /// manifest has, since a webhook may have added others.
    fn is_resized_to(&self, new: &Pod) -> bool {
        if let Some(former) = self.former {
            return totals::effective(&former.spec) != totals::effective(&new.spec);
        }
        let differs = |stored: &Pod| {
            let is_same = |own: ContainerRef<'_>| {
                stored.spec.container(&own.name).is_some_and(|old| old.resources == own.resources)
            };
            stored.spec.pod_level() != new.spec.pod_level() || !new.spec.all_containers().all(is_same)
        };
        self.row.template.as_ref().is_some_and(|template| !template.is_dumped()) && running(self.row).any(differs)
    }
}

/// Its pods in the input that have not finished.
fn running(row: &Row) -> impl Iterator<Item = &Pod> {
    row.stored_pods().iter().map(|stored| &stored.pod).filter(|pod| !pod.is_finished())
}

/// Those, or as many as a status reports.
pub(super) fn existing(row: &Row) -> u32 {
    (running(row).count() as u32).max(row.existing)
}
