//! An HPA or a ScaledObject, with the target and the pods that it meets in the input.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::inventory::Inventory;
use crate::admission::{Applied, Cause};
use crate::autoscale::hpa::{self, ScalingActive, Selection};
use crate::autoscale::keda::{self, Keda};
use crate::model::strict::FaultKind;
use crate::model::{CrossVersionRef, Head, HpaSpec, HpaStatus, Object, ScaledObject, Workload};

pub(super) struct Subject<'a> {
    pub(super) head: &'a Head,
    pub(super) target: &'a CrossVersionRef,
    /// Defaulted. Absent if it is too faulty to run.
    pub(super) spec: Option<HpaSpec>,
    /// As typed, for an HPA.
    pub(super) typed_spec: Option<&'a HpaSpec>,
    pub(super) keda: Option<(&'a ScaledObject, Keda)>,
    /// Of the HPA, which for a ScaledObject is the one that KEDA made.
    pub(super) status: Option<&'a HpaStatus>,
    pub(super) refusals: Vec<Cause>,
    /// A trigger that podfit cannot read, though KEDA may.
    pub(super) unread: Option<Cause>,
    /// The target's place among the rows, if the controller would find it.
    pub(super) row: Option<usize>,
    pub(super) pods: Vec<&'a Object<Workload>>,
    pub(super) selector_fault: Option<ScalingActive>,
}

/// HPAs first, each in input order. One that KEDA made is told as part of its ScaledObject.
pub(super) fn all<'a>(applied: &'a Applied, inventory: &Inventory<'a>, now: i64) -> Vec<Subject<'a>> {
    let (cluster, release) = (&applied.cluster, applied.cluster.release);
    let scalers = &cluster.scalers;
    let made = scalers.scaled_objects.iter().filter_map(|scaled| keda::own_hpa(scaled, cluster));
    let made: FxHashSet<_> = made.map(|hpa| Rc::as_ptr(&hpa.head)).collect();

    let mut subjects = Vec::new();
    for hpa in scalers.hpas.iter().filter(|hpa| !made.contains(&Rc::as_ptr(&hpa.head))) {
        let refusals = hpa::refusals(hpa, release);
        // A removed beta is refused, and still worth explaining.
        let mut faults = hpa.head.faults_in(release).filter(|fault| fault.refuses());
        let is_only_old = || {
            faults.all(|fault| matches!(fault.kind, FaultKind::NoSuchKind { .. }))
                && hpa::faults(&hpa.spec, release).is_empty()
        };
        let spec = (refusals.is_empty() || { is_only_old }()).then(|| hpa::defaulted(&hpa.spec, release));
        subjects.push(Subject {
            spec,
            typed_spec: Some(&hpa.spec),
            status: Some(&hpa.status),
            refusals,
            ..Subject::new(&hpa.head, &hpa.spec.target, applied, inventory)
        });
    }
    for scaled in &scalers.scaled_objects {
        let mut refusals = keda::refusals(scaled, applied);
        let (mut keda, mut unread) = (None, None);
        match Keda::new(scaled, now) {
            _ if !refusals.is_empty() => {}
            Ok(built) => keda = Some(built),
            Err(cause) if scaled.triggers.iter().all(keda::is_known) => refusals.push(cause),
            Err(cause) => unread = Some(cause),
        }
        refusals.extend(keda.iter().flat_map(|keda| keda.hpa_faults(release)));
        let keda = keda.filter(|_| refusals.is_empty());
        subjects.push(Subject {
            spec: keda.as_ref().map(|keda| hpa::defaulted(keda.hpa(), release)),
            unread,
            keda: keda.map(|keda| (&**scaled, keda)),
            status: keda::own_hpa(scaled, cluster).map(|hpa| &hpa.status),
            refusals,
            ..Subject::new(&scaled.head, &scaled.target, applied, inventory)
        });
    }
    let selections: Vec<_> = subjects.iter().map(|subject| subject.selection(applied, inventory)).collect();
    let faults = hpa::selector_faults(&selections);
    subjects.iter_mut().zip(faults).for_each(|(subject, fault)| subject.selector_fault = fault);
    subjects
}

impl<'a> Subject<'a> {
    fn new(head: &'a Head, target: &'a CrossVersionRef, applied: &'a Applied, inventory: &Inventory<'a>) -> Self {
        let index = applied.cluster.target_index(head, target).filter(|_| hpa::why_no_scale(target).is_none());
        let row = index.map(|index| &applied.cluster.rows[index]);
        let pods = row.map(|row| match hpa::open_selector(row) {
            Some(selector) => inventory.pods.selected(&row.namespace, selector),
            None => row.pods.iter().collect(),
        });
        Self {
            head,
            target,
            spec: None,
            typed_spec: None,
            keda: None,
            status: None,
            refusals: Vec::new(),
            unread: None,
            row: index,
            pods: pods.unwrap_or_default(),
            selector_fault: None,
        }
    }

    fn selection(&self, applied: &'a Applied, inventory: &Inventory<'a>) -> Option<Selection<'a>> {
        let has_hpa = self.refusals.is_empty() && !self.keda.as_ref().is_some_and(|(_, keda)| keda.is_paused());
        let (row, fate) = (&applied.cluster.rows[self.row?], &applied.fates[self.row?]);
        let target = &row.workload;
        let selector = hpa::selector_in_use(row, fate);
        let templates = selector.into_iter().flat_map(|it| inventory.templates.selected(&row.namespace, it));
        let others = templates.filter(|other| !other.is(target));
        Some(Selection { target, matched: self.pods.iter().copied().chain(others).collect(), has_hpa })
    }

    /// The names under which `--usage` takes a metric, the most exact first.
    pub(super) fn names_of(&self, index: usize) -> Vec<String> {
        let Some(metric) = self.spec.as_ref().map(|spec| &spec.metrics[index]) else { return Vec::new() };
        let trigger = self.keda.as_ref().and_then(|(scaled, keda)| scaled.triggers.get(keda.scalers()[index].trigger?));
        let contained = metric.container.as_ref().map(|container| format!("{container}/{}", metric.name));
        let own = trigger.and_then(|trigger| trigger.name.as_ref()).into_iter().chain([&metric.name]);
        let names = own.chain(trigger.filter(|trigger| !trigger.is_resource()).map(|trigger| &trigger.kind));
        contained.into_iter().chain(names.map(ToString::to_string)).collect()
    }
}
