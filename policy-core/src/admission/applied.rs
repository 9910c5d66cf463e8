//! The whole input, applied: policies first, then what is already running, then the rest in input order.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::placement::Placement;
use super::quota::{Bill, Ledger};
use super::standing::{Standing, existing};
use super::{Cause, Defaulted, Refusal, Server, Step, create, limit_range, quota, validation};
use crate::model::{Assumptions, Cluster, Head, LimitRange, Name, Object, Pod, Row, strict};

pub(crate) struct Applied {
    pub(crate) cluster: Cluster,
    /// One for each of the cluster's rows.
    pub(crate) fates: Vec<Fate>,
    pub(crate) policies: FxHashMap<Name, Policies>,
    /// LimitRanges and quotas that the server would refuse.
    pub(crate) invalid: Vec<(Rc<Head>, Vec<Cause>)>,
    /// Of the namespaces that are reported on.
    pub(crate) assumptions: Assumptions,
    pub(super) placement: OnceCell<Placement>,
}

/// What is in force in a namespace.
#[derive(Clone, Default)]
pub(crate) struct Policies {
    pub(crate) limit_ranges: Vec<Object<LimitRange>>,
    pub(crate) ledger: Ledger,
}

/// What becomes of a workload.
pub(crate) struct Fate {
    /// One of its pods, as stored. Absent if its size cannot be known.
    pub(crate) pod: Option<Pod>,
    pub(crate) defaults: Vec<Defaulted>,
    pub(crate) replicas: u32,
    /// How many exist or are let in.
    pub(crate) admitted: u32,
    pub(crate) refusal: Option<Refusal>,
}

impl Applied {
    pub(crate) fn new(cluster: Cluster) -> Self {
        let mut applied = Self::before_quota(cluster);
        applied.charge_quotas();
        applied
    }

    /// With no pod charged to a quota, or refused by one.
    pub(crate) fn before_quota(cluster: Cluster) -> Self {
        let (policies, fates, invalid) = Default::default();
        let mut applied =
            Self { cluster, fates, policies, invalid, assumptions: Assumptions::default(), placement: OnceCell::new() };
        applied.store_policies();

        let (mut assumptions, mut unshown) = Default::default();
        let judge = |row: &Row| {
            applied.judge(row, if applied.cluster.reports_on(&row.namespace) { &mut assumptions } else { &mut unshown })
        };
        applied.fates = applied.cluster.rows.iter().map(judge).collect();
        applied.assumptions = assumptions;
        applied
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = (&Row, &Fate)> {
        let is_shown = |row: &Row| self.cluster.reports_on(&row.namespace) && !self.cluster.is_backdrop(row.head());
        self.cluster.rows.iter().zip(&self.fates).filter(move |(row, _)| is_shown(row))
    }

    pub(crate) fn server<'a>(&'a self, namespace: &'a str) -> Server<'a> {
        let limit_ranges = self.policies.get(namespace).map_or(&[][..], |policies| &policies.limit_ranges);
        Server { cluster: &self.cluster, namespace, limit_ranges }
    }

    pub(crate) fn ledger(&self, namespace: &str) -> Option<&Ledger> {
        self.policies.get(namespace).map(|policies| &policies.ledger).filter(|ledger| !ledger.is_empty())
    }

    /// The quotas of a row's namespace, with none of that row's pods charged.
    pub(crate) fn ledger_without(&self, own: &Row) -> Ledger {
        let Some(full) = self.ledger(&own.namespace) else { return Ledger::default() };
        let (mut ledger, release) =
            (Ledger::new(full.accounts().iter().map(|account| account.quota.clone())), self.cluster.release);
        let rows = self.cluster.rows.iter().zip(&self.fates);
        for (row, fate) in rows.filter(|(row, _)| row.namespace == own.namespace && !row.is_overridden) {
            let former = row.former_template.and_then(|index| self.fates[index].pod.as_ref());
            let standing = Standing { row, fate, former, release };
            if std::ptr::eq(row, own) {
                standing.leave(0, &mut ledger);
                continue;
            }
            let added = fate.admitted.saturating_sub(standing.enter_in(&mut ledger));
            if let Some(pod) = fate.pod.as_ref().filter(|pod| pod.status.is_none() && !row.is_over) {
                ledger.charge(&Bill::new(pod, release), added);
            }
        }
        ledger
    }

    /// What judging one row assumes.
    pub(crate) fn assumptions_of(&self, row: &Row) -> Assumptions {
        let mut assumptions = Assumptions::default();
        self.judge(row, &mut assumptions);
        assumptions
    }

    fn store_policies(&mut self) {
        for (name, namespace) in &self.cluster.namespaces {
            let mut is_valid = |head: &Rc<Head>, faults: Vec<Cause>| {
                let faults = validation::with_metadata(head, faults);
                let Err(refusal) = Refusal::unless_empty(Step::Validation, faults) else { return true };
                self.invalid.push((Rc::clone(head), refusal.causes));
                false
            };
            let limit_ranges = namespace
                .limit_ranges
                .iter()
                .filter(|range| is_valid(&range.head, limit_range::faults(range, self.cluster.release)))
                .cloned()
                .collect();
            let quotas = namespace
                .quotas
                .iter()
                .filter(|quota| is_valid(&quota.head, quota::faults(quota, self.cluster.release)));
            self.policies.insert(name.clone(), Policies { limit_ranges, ledger: Ledger::new(quotas.cloned()) });
        }
    }

    /// Every step but quota.
    fn judge(&self, row: &Row, assumptions: &mut Assumptions) -> Fate {
        let (head, release) = (row.head(), self.cluster.release);
        let replicas = self.replicas(row, assumptions);
        let undecodable = strict::refusal(head.kind, head.faults_in(release)).map(Cause::plain);
        let own = Refusal::unless_empty(Step::Decode, undecodable)
            .and_then(|()| Refusal::unless_empty(Step::Template, validation::controller(&row.workload, release)));
        let mut fate = Fate { pod: None, defaults: Vec::new(), replicas, admitted: 0, refusal: own.err() };

        match &row.template {
            None => {
                assumptions.add(format!("The workloadRef of {head} is not in the input, so its pods are not judged."))
            }
            Some(template) if template.head.faults.iter().any(strict::Fault::hides_size) => {}
            Some(stored) if stored.pod.status.is_some() => fate.pod = Some(stored.pod.clone()),
            // The stand-in for its containers says nothing of its class, bounds or quota.
            Some(template) if template.lacks_containers => {
                let refusal = create::create(&template.pod, self.server(&row.namespace), assumptions).refusal;
                fate.refusal = fate.refusal.or(refusal.filter(|refusal| refusal.step <= Step::Validation));
            }
            Some(template) => {
                let created = create::create(&template.pod, self.server(&row.namespace), assumptions);
                fate = Fate {
                    pod: Some(created.pod),
                    defaults: created.defaults,
                    refusal: fate.refusal.or(created.refusal.filter(|_| !row.is_over)),
                    ..fate
                };
            }
        }
        fate.admitted = if fate.refusal.is_some() { existing(row).min(replicas) } else { replicas };
        fate
    }

    fn replicas(&self, row: &Row, assumptions: &mut Assumptions) -> u32 {
        if let Some(replicas) = row.replicas {
            return replicas.try_into().unwrap_or(0);
        }
        let selector = &row.workload.pod.spec.node_selector;
        if self.cluster.nodes.is_empty() {
            assumptions.add("No Node is in the input, so a DaemonSet is counted as one pod.");
            return existing(row).max(1);
        }
        assumptions.add("A DaemonSet without a status is counted once for each Node that its nodeSelector matches.");
        self.cluster.nodes.values().filter(|node| node.head.meta.labels.includes(selector)).count() as u32
    }

    fn charge_quotas(&mut self) {
        let (rows, release) = (&self.cluster.rows, self.cluster.release);
        let mut staying = vec![0; rows.len()];
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_overridden) {
            if let Some(ledger) = ledger_mut(&mut self.policies, row) {
                let former = row.former_template.and_then(|index| self.fates[index].pod.as_ref());
                staying[index] = Standing { row, fate: &self.fates[index], former, release }.enter_in(ledger);
            }
        }
        for ((row, fate), staying) in rows.iter().zip(&mut self.fates).zip(staying) {
            let makes_pods = fate.refusal.is_none() && !row.is_overridden && !row.is_over;
            let template = fate.pod.as_ref().filter(|pod| makes_pods && pod.status.is_none());
            if let Some((pod, ledger)) = template.zip(ledger_mut(&mut self.policies, row)) {
                let present = staying.min(fate.replicas);
                let (admitted, refusal) = ledger.admit(&Bill::new(pod, release), fate.replicas - present);
                (fate.admitted, fate.refusal) = (present + admitted, refusal);
            }
        }
    }
}

fn ledger_mut<'a>(policies: &'a mut FxHashMap<Name, Policies>, row: &Row) -> Option<&'a mut Ledger> {
    policies.get_mut(&row.namespace).map(|policies| &mut policies.ledger).filter(|ledger| !ledger.is_empty())
}
