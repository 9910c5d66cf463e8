//! What applying one version of the manifests does to a cluster that runs another.

mod caveats;
mod effect;
mod fields;
mod in_place;
mod pace;
mod plan;
mod quotas;
mod running;
mod values;

pub(crate) use in_place::InPlace;
pub(crate) use pace::Holdup;
pub(crate) use quotas::Overdraft;

use std::collections::VecDeque;

use policy_api::{ApplyEffect, ApplyReport, ChangeKind, QuotaChange};
use rustc_hash::FxHashMap;

use crate::admission::{Applied, Fate, Policies, Refusal, Step, update};
use crate::manifest::Rereader;
use crate::model::{Assumptions, Cluster, ContainerRef, Gate, Kind, Name, Row, Section};
use fields::Difference;
use values::Values;

pub(crate) struct Comparison {
    /// Taken to be running.
    pub(crate) old: Applied,
    /// Applied over that.
    pub(crate) new: Applied,
    /// Every workload of either side, changed or not.
    pub(crate) pairs: Vec<Pair>,
    pub(crate) quotas: Vec<QuotaChange>,
    pub(crate) overdrafts: Vec<Overdraft>,
    pub(crate) assumptions: Assumptions,
    /// The new side's policies, charged with the old side's pods.
    interim: FxHashMap<Name, Policies>,
}

/// A workload, by its row on each side that has it.
pub(crate) struct Pair {
    pub(crate) old: Option<usize>,
    pub(crate) new: Option<usize>,
    pub(crate) change: ChangeKind,
    pub(crate) values: Values,
    /// All but `spec.replicas`.
    differences: Vec<Difference>,
    pub(crate) apply: ApplyReport,
    pub(crate) holdup: Option<Holdup>,
}

/// A workload on one side.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub(crate) row: &'a Row,
    pub(crate) fate: &'a Fate,
}

impl<'a> Version<'a> {
    pub(crate) fn of(applied: &'a Applied, place: usize) -> Self {
        Self { row: &applied.cluster.rows[place], fate: &applied.fates[place] }
    }

    /// Whether the server refuses the object itself, and not only its pods.
    fn is_refused(self) -> bool {
        self.fate.refusal.as_ref().is_some_and(|refusal| refusal.step <= Step::Template)
    }

    /// On the old side: it cannot have been created.
    fn never_existed(self) -> bool {
        self.fate.admitted == 0
            && (self.is_refused() || (self.row.head().kind == Kind::Pod && self.fate.refusal.is_some()))
    }
}

impl Comparison {
    pub(crate) fn new(old: Cluster, new: Cluster) -> Self {
        let (mut old, mut new) = (Applied::before_quota(old), Applied::before_quota(new));
        let running = running::charge(&mut old);
        let mut assumptions = new.assumptions.clone();

        let mut readers = Default::default();
        let pairs = matched(&old.cluster, &new.cluster).into_iter();
        let mut pairs: Vec<_> =
            pairs.map(|places| Pair::new(places, [&old, &new], &mut readers, &mut assumptions)).collect();
        drop(readers);
        for pair in pairs.iter_mut().filter(|pair| pair.change != ChangeKind::Unchanged) {
            pair.validate_update(&old, &mut new);
            pair.apply = effect::of(pair, &old, &new);
        }

        running::carry_over(&running, &old, &mut new);
        let interim = new.policies.clone();
        let (quotas, overdrafts) = quotas::apply(&mut pairs, &running, &old, &mut new);
        Self { old, new, pairs, quotas, overdrafts, assumptions, interim }
    }
}

/// Pairs rows by kind, namespace and name; those whose names are generated, in order.
fn matched(old: &Cluster, new: &Cluster) -> Vec<[Option<usize>; 2]> {
    fn current(cluster: &Cluster) -> impl Iterator<Item = (usize, &Row)> {
        cluster.rows.iter().enumerate().filter(|(_, row)| !row.is_overridden && cluster.reports_on(&row.namespace))
    }
    let mut waiting = FxHashMap::<_, VecDeque<_>>::default();
    current(old).for_each(|(place, row)| waiting.entry(row.identity()).or_default().push_back(place));
    let mut pairs: Vec<_> = current(new)
        .map(|(place, row)| [waiting.get_mut(&row.identity()).and_then(VecDeque::pop_front), Some(place)])
        .collect();

    // A pod of the context whose controller the new side adds has only lost its own row.
    let adopted: rustc_hash::FxHashSet<_> =
        new.rows.iter().flat_map(|row| &row.pods).map(|pod| std::rc::Rc::as_ptr(&pod.head)).collect();
    let mut removed: Vec<_> = waiting.into_values().flatten().collect();
    removed.retain(|place| !adopted.contains(&std::rc::Rc::as_ptr(&old.rows[*place].workload.head)));
    removed.sort_unstable();
    pairs.extend(removed.into_iter().map(|place| [Some(place), None]));
    pairs
}

impl Pair {
    fn new<'a>(
        [old, new]: [Option<usize>; 2],
        sides: [&'a Applied; 2],
        readers: &mut [Rereader<'a>; 2],
        assumptions: &mut Assumptions,
    ) -> Self {
        let (before, after) = (old.map(|at| Version::of(sides[0], at)), new.map(|at| Version::of(sides[1], at)));
        let values = after.map(|after| Values::new(before.map(|before| before.fate), after.fate)).unwrap_or_default();
        let apply = ApplyReport { effect: ApplyEffect::NoPodChange, summary: String::new() };
        let change = if after.is_some() { ChangeKind::Added } else { ChangeKind::Removed };
        let mut pair = Self { old, new, change, values, differences: Vec::new(), apply, holdup: None };
        let Some((before, after)) = before.zip(after) else { return pair };

        pair.differences = differences(before.row, after.row, readers, assumptions);
        let kind = after.row.head().kind;
        let (spec, pod_level) = (kind.template_path("spec"), kind.template_path("spec.resources"));
        // A pod is stored with its defaults, whereas a template that spells one out is a new template.
        let is_spelt_out = kind == Kind::Pod && after.fate.pod.is_some() && pair.values.sizes.is_empty();
        let is_dropped = !sides[1].cluster.release.has(Gate::PodLevelResources);
        pair.differences.retain(|difference| {
            let edit = difference.edit();
            let is_unseen = (is_spelt_out && edit.is_size(&spec)) || (is_dropped && edit.is_under(&pod_level));
            edit.route != "spec.replicas" && !is_unseen
        });
        let is_same =
            pair.differences.is_empty() && !pair.values.resizes() && before.fate.replicas == after.fate.replicas;
        pair.change = if is_same { ChangeKind::Unchanged } else { ChangeKind::Changed };
        pair
    }

    pub(crate) fn versions<'a>(&self, old: &'a Applied, new: &'a Applied) -> [Option<Version<'a>>; 2] {
        [self.old.map(|place| Version::of(old, place)), self.new.map(|place| Version::of(new, place))]
    }

    fn validate_update(&self, old: &Applied, new: &mut Applied) {
        let ([Some(before), Some(after)], Some(place)) = (self.versions(old, new), self.new) else { return };
        let is_excerpt = [before, after].iter().any(|version| version.row.head().filled_in.is_some());
        if is_excerpt || before.never_existed() || after.is_refused() {
            return;
        }
        let edits: Vec<_> = self.differences.iter().map(Difference::edit).collect();
        let (kind, release) = (after.row.head().kind, new.cluster.release);
        let causes = update::causes(kind, &before.row.workload, &after.row.workload, &edits, release);
        if let Err(refusal) = Refusal::unless_empty(Step::Template, causes) {
            new.fates[place].refusal = Some(refusal);
        }
    }

    fn changes_template(&self, kind: Kind) -> bool {
        self.differences.iter().any(|difference| is_in_template(difference, kind))
    }

    /// The differences that [`Values`] does not show.
    pub(crate) fn others(&self, kind: Kind) -> impl Iterator<Item = &Difference> {
        let spec = kind.template_path("spec");
        self.differences.iter().filter(move |difference| {
            let (edit, values) = (difference.edit(), &self.values);
            let rest = edit.route.strip_prefix(&spec).unwrap_or_default();
            let is_shown = match rest {
                ".containers" | ".initContainers" => !(values.added.is_empty() && values.removed.is_empty()),
                _ if rest.contains("ontainers.resizePolicy") => !values.policies.is_empty(),
                _ => edit.is_size(&spec) && !values.sizes.is_empty(),
            };
            !is_shown
        })
    }
}

pub(crate) fn is_in_template(difference: &Difference, kind: Kind) -> bool {
    kind == Kind::Pod || difference.edit().is_under(&kind.template_keys().join("."))
}

fn differences<'a>(
    old: &'a Row,
    new: &'a Row,
    readers: &mut [Rereader<'a>; 2],
    assumptions: &mut Assumptions,
) -> Vec<Difference> {
    let (head, kind) = (new.head(), new.head().kind);
    let Some(mut found) = fields::differences([&old.workload, &new.workload], readers) else {
        assumptions
            .add(format!("The text of {head} was too much to keep, so little but its images and sizes is compared."));
        let (before, after) = (&old.workload.pod.spec, &new.workload.pod.spec);
        let path = kind.template_path("spec");
        let whole = Difference { route: path.clone(), path, is_addition: false, before: None, after: None };
        return Vec::from_iter((before != after).then_some(whole));
    };
    // A Rollout may borrow its template.
    if let Some((before, after)) = old.template.as_ref().zip(new.template.as_ref())
        && !(before.is(&old.workload) && after.is(&new.workload))
    {
        found.retain(|difference| !is_in_template(difference, kind));
        let borrowed = fields::differences([before, after], readers).unwrap_or_default();
        found.extend(borrowed.into_iter().filter(|difference| is_in_template(difference, kind)));
    }
    if old.workload.is_dumped() && !new.workload.is_dumped() {
        assumptions
            .add("Where a manifest is compared with a live object, the fields that it does not name stay as they are.");
        found.extend(dropped_sizes(old, new));
    }
    found
}

/// Nothing but the manifest puts sizes in a template, so one that only the live object has is taken away.
fn dropped_sizes(old: &Row, new: &Row) -> Option<Difference> {
    let (kind, before, after) = (new.head().kind, &old.workload.pod.spec, &new.workload.pod.spec);
    let is_dropped = |container: ContainerRef<'_>| {
        after.container(&container.name).is_none_or(|kept| {
            let has = |section| container.resources[section].names().all(|name| kept.resources[section].has(name));
            !Section::BOTH.into_iter().all(has)
        })
    };
    let path = kind.template_path("spec.containers.resources");
    (kind != Kind::Pod && before.all_containers().any(is_dropped)).then(|| Difference {
        route: path.clone(),
        path,
        is_addition: false,
        before: None,
        after: None,
    })
}
