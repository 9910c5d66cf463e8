//! Charges new pods and resizes to the namespace's ResourceQuotas.

use std::rc::Rc;

use super::Pods;
use crate::admission::quota::Bill;
use crate::simulate::sizes::{Resized, SizeId, reason};

impl Pods {
    /// Asks the quotas for `count` new pods, or for a resize `from` another size. Gives how many are let in.
    pub(super) fn charge(&mut self, from: Option<SizeId>, size: SizeId, count: u32) -> (u32, Option<String>) {
        if self.quotas.is_empty() || count == 0 {
            return (count, None);
        }
        let (sizes, release) = (&self.sizes, self.release);
        let ledger = self.charged.get_or_insert_with(|| {
            let mut ledger = self.quotas.clone();
            self.cohorts
                .iter()
                .for_each(|cohort| ledger.charge(&Bill::new(&sizes[cohort.size].pod, release), cohort.count));
            ledger
        });
        let (admitted, refusal) = match from {
            // The server sees the new spec beside the old status.
            Some(from) => {
                let (old, spec) = (&sizes[from].pod, Rc::clone(&sizes[size].pod.spec));
                ledger.admit(&Bill::for_resize(old, &crate::model::Pod { spec, ..old.clone() }, release), count)
            }
            None => ledger.admit(&Bill::new(&sizes[size].pod, release), count),
        };
        if let Some(cause) = refusal.as_ref().and_then(|refusal| refusal.causes.first()).filter(|_| from.is_none()) {
            self.refused_by = Some(cause.binder());
        }
        (admitted, refusal.as_ref().map(reason))
    }

    pub(super) fn within_quota(&mut self, from: SizeId, resized: Resized) -> Resized {
        let known = self.over_quota.iter().find(|(to, refused)| *to == resized.size && refused.size == from);
        if let Some((_, refused)) = known {
            return refused.clone();
        }
        let (_, Some(why)) = self.charge(Some(from), resized.size, 1) else { return resized };
        self.over_quota.push((resized.size, Resized::refused(from, why.clone())));
        Resized::refused(from, why)
    }
}
