//! The ResourceQuota admission plugin (`CheckRequest`), for the keys that pods are charged to.

mod bill;
mod headroom;
mod validity;

pub(crate) use bill::Bill;
pub(crate) use headroom::Balance;
pub(super) use validity::faults;

use policy_api::QuotaReport;

use super::{Cause, Refusal, Step};
use crate::model::{Name, Object, Quantity, ResourceQuota};
use crate::prose::listed;
use bill::Key;

/// The quotas of one namespace, with what has been charged to them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger {
    accounts: Vec<Account>,
}

#[derive(Clone, Debug)]
pub(crate) struct Account {
    pub(crate) quota: Object<ResourceQuota>,
    lines: Vec<Line>,
}

#[derive(Clone, Debug)]
struct Line {
    name: Name,
    key: Key,
    hard: Quantity,
    used: Quantity,
    /// `used` starts from the quota's status, which already counts every stored pod.
    is_reported: bool,
}

impl Line {
    fn left(&self) -> Quantity {
        (self.hard - self.used).max(Quantity::default())
    }
}

/// The key of a quota that runs out first.
pub(crate) struct Tightest<'a> {
    pub(crate) quota: &'a Object<ResourceQuota>,
    pub(crate) key: &'a str,
    pub(crate) left: Quantity,
    pub(crate) each: Quantity,
    pub(crate) hard: Quantity,
    pub(crate) used: Quantity,
}

impl Tightest<'_> {
    pub(crate) fn room(&self) -> u32 {
        self.left.holds(self.each)
    }

    pub(crate) fn is_overdrawn(&self) -> bool {
        self.used > self.hard
    }
}

impl Ledger {
    pub(super) fn new(quotas: impl Iterator<Item = Object<ResourceQuota>>) -> Self {
        let account = |quota: Object<ResourceQuota>| {
            let line = |(name, hard): (&str, Quantity)| {
                let used = quota.used.get(name);
                Some(Line {
                    name: name.into(),
                    key: Key::parse(name)?,
                    hard,
                    used: used.unwrap_or_default(),
                    is_reported: used.is_some(),
                })
            };
            Account { lines: quota.hard.iter().filter_map(line).collect(), quota }
        };
        Self { accounts: quotas.map(account).filter(|account| !account.lines.is_empty()).collect() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.accounts.is_empty()
    }

    pub(crate) fn accounts(&self) -> &[Account] {
        &self.accounts
    }

    pub(crate) fn covering<'a>(&'a self, bill: &Bill<'_>) -> impl Iterator<Item = &'a Account> {
        self.accounts.iter().filter(|account| bill.is_in_scope(&account.quota))
    }

    /// Counts pods that exist, where no status has counted them.
    pub(crate) fn count_existing(&mut self, bill: &Bill<'_>, count: u32) {
        self.add(bill, count, |line| !line.is_reported);
    }

    /// Takes off pods that will go, where a status has counted them.
    pub(super) fn release(&mut self, bill: &Bill<'_>, count: u32) {
        self.subtract(bill, count, |line| line.is_reported);
    }

    /// A stale status may have counted less than is given back.
    fn subtract(&mut self, bill: &Bill<'_>, count: u32, applies: impl Fn(&Line) -> bool) {
        let accounts = self.accounts.iter_mut().filter(|account| count > 0 && bill.is_in_scope(&account.quota));
        for line in accounts.flat_map(|account| &mut account.lines).filter(|line| applies(line)) {
            let freed = bill.charge(&line.key).unwrap_or_default().times(count);
            line.used = (line.used - freed).max(Quantity::default());
        }
    }

    fn add(&mut self, bill: &Bill<'_>, count: u32, applies: impl Fn(&Line) -> bool) {
        let accounts = self.accounts.iter_mut().filter(|account| count > 0 && bill.is_in_scope(&account.quota));
        for line in accounts.flat_map(|account| &mut account.lines).filter(|line| applies(line)) {
            line.used = bill.charge(&line.key).map_or(line.used, |charge| line.used + charge.times(count));
        }
    }

    /// Charges as many of `count` like requests as fit. Gives their number, and the refusal of the next.
    pub(crate) fn admit(&mut self, bill: &Bill<'_>, count: u32) -> (u32, Option<Refusal>) {
        let unspecified = self.covering(bill).find_map(|account| account.unspecified(bill));
        if let Err(refusal) = Refusal::unless_empty(Step::QuotaValues, unspecified) {
            return (0, Some(refusal));
        }
        let admitted = self.tightest(bill).map_or(count, |tightest| tightest.room().min(count));
        self.add(bill, admitted, |_| true);
        let exceeded = self
            .covering(bill)
            .filter(|_| admitted < count)
            .find_map(|account| account.exceeded(bill, count - admitted));
        (admitted, Refusal::unless_empty(Step::Quota, exceeded).err())
    }

    pub(crate) fn tightest(&self, bill: &Bill<'_>) -> Option<Tightest<'_>> {
        let lines = self.covering(bill).flat_map(|account| account.lines.iter().map(|line| (&account.quota, line)));
        let charged = lines.filter_map(|(quota, line)| {
            Some(Tightest {
                quota,
                key: &line.name,
                left: line.left(),
                each: bill.charge(&line.key)?,
                hard: line.hard,
                used: line.used,
            })
        });
        charged.min_by_key(|line| (line.room(), !line.is_overdrawn()))
    }
}

impl Account {
    /// Whether any of its usage is summed from the input, for want of a status.
    pub(crate) fn is_summed(&self) -> bool {
        self.lines.iter().any(|line| !line.is_reported)
    }

    /// `Constraints`.
    fn unspecified(&self, bill: &Bill<'_>) -> Option<Cause> {
        let lacking: Vec<_> = self
            .lines
            .iter()
            .map(|line| (line, bill.lacking(&line.key)))
            .filter(|(_, containers)| !containers.is_empty())
            .collect();
        let (first_line, first_containers) = lacking.first()?;
        let clauses = lacking.iter().map(|(line, containers)| {
            let mut names: Vec<_> = containers.iter().map(|container| container.name.as_str()).collect();
            names.sort_unstable();
            format!("{} for: {}", line.name, names.join(","))
        });
        let quota = self.quota.name();
        let keys = listed(lacking.iter().map(|(line, _)| &line.name));
        let cause =
            Cause::plain(format!("failed quota: {quota}: must specify {}", clauses.collect::<Vec<_>>().join("; ")));
        Some(
            cause
                .bound_by(self.quota.head.to_string()).at(format!("{}.resources.{}", first_containers[0].path(), first_line.key.section_key()))
                .why(format!("ResourceQuota {quota} counts {keys}, so every container must have a value there, init containers too."))
                .fix("Set the missing values, or add a LimitRange with defaults to the namespace."),
        )
    }

    /// `waiting` is how many like requests are left out.
    fn exceeded(&self, bill: &Bill<'_>, waiting: u32) -> Option<Cause> {
        let charged = self.lines.iter().filter_map(|line| Some((line, bill.charge(&line.key)?)));
        let over: Vec<_> = charged.filter(|(line, charge)| *charge > line.left()).collect();
        let (first, _) = over.first()?;
        let column = |value: &dyn Fn(&Line, Quantity) -> Quantity| {
            over.iter()
                .map(|(line, charge)| format!("{}={}", line.name, value(line, *charge)))
                .collect::<Vec<_>>()
                .join(",")
        };
        let quota = self.quota.name();
        let (requested, used, limited) =
            (column(&|_, charge| charge), column(&|line, _| line.used), column(&|line, _| line.hard));
        let short = listed(over.iter().map(|(line, charge)| match line.left() {
            left if left.is_zero() => format!("no {} left where {charge} is needed", line.name),
            left => format!("only {left} of its {} left where {charge} is needed", line.name),
        }));
        let needed =
            listed(over.iter().map(|(line, charge)| format!("{} to {}", line.name, line.used + charge.times(waiting))));
        Some(
            Cause::plain(format!("exceeded quota: {quota}, requested: {requested}, used: {used}, limited: {limited}"))
                .bound_by(self.quota.head.to_string())
                .at(bill.largest_share(&first.key))
                .why(format!("ResourceQuota {quota} has {short}."))
                .fix(format!("Ask for less, or raise the quota's {needed}.")),
        )
    }

    pub(crate) fn report(&self, namespace: &str) -> QuotaReport {
        let column = |value: fn(&Line) -> Quantity| {
            self.lines.iter().map(|line| (line.name.as_str(), value(line).to_string())).collect()
        };
        let percent = |line: &Line| if line.hard.is_zero() { 100 } else { line.used.times(100).holds(line.hard) };
        QuotaReport {
            namespace: namespace.to_owned(),
            name: self.quota.name().to_string(),
            hard: column(|line| line.hard),
            used: column(|line| line.used),
            percent: self.lines.iter().map(|line| (line.name.to_string(), percent(line))).collect(),
        }
    }
}
