//! A ledger as a change sees it: pods that go as well as pods that come, and every key's figures side by side.

use super::{Bill, Ledger, Line};
use crate::admission::Refusal;
use crate::model::{Name, Quantity};

/// One key of one quota.
pub(crate) struct Balance {
    pub(crate) quota: Name,
    pub(crate) key: Name,
    pub(crate) hard: Quantity,
    pub(crate) used: Quantity,
}

impl Ledger {
    pub(crate) fn balances(&self) -> Vec<Balance> {
        let balances = self.accounts.iter().flat_map(|account| {
            account.lines.iter().map(|Line { name, hard, used, .. }| Balance {
                quota: account.quota.name().clone(),
                key: name.clone(),
                hard: *hard,
                used: *used,
            })
        });
        balances.collect()
    }

    /// What one pod adds to each of the [`balances`](Self::balances).
    pub(crate) fn charges(&self, bill: &Bill<'_>) -> Vec<Quantity> {
        let charges = self.accounts.iter().flat_map(|account| {
            let is_in_scope = bill.is_in_scope(&account.quota);
            account.lines.iter().map(move |line| bill.charge(&line.key).filter(|_| is_in_scope).unwrap_or_default())
        });
        charges.collect()
    }

    /// Charges pods whether or not they fit.
    pub(crate) fn charge(&mut self, bill: &Bill<'_>, count: u32) {
        self.add(bill, count, |_| true);
    }

    /// Gives back what pods were charged.
    pub(crate) fn refund(&mut self, bill: &Bill<'_>, count: u32) {
        self.subtract(bill, count, |_| true);
    }

    /// As [`admit`](Self::admit), for pods that were asked for earlier: a status has counted them already.
    pub(crate) fn admit_existing(&mut self, bill: &Bill<'_>, count: u32) -> (u32, Option<Refusal>) {
        if let refused @ (_, Some(_)) = self.admit(bill, 0) {
            return refused;
        }
        let mut summed = self.clone();
        summed.accounts.iter_mut().for_each(|account| account.lines.retain(|line| !line.is_reported));
        let (admitted, refusal) = summed.admit(bill, count);
        self.count_existing(bill, admitted);
        (admitted, refusal)
    }
}
