use std::rc::Rc;

use policy_api::plugin::{Resolved, Review};
use policy_api::{
    ApplyEffect, ChangeKind, DiffReport, FieldChange, Options, Pace, RolloutReport, Severity, Unanswerable,
    WorkloadChange,
};

use crate::admission::{Applied, qos};
use crate::diff::{Comparison, InPlace, Pair, Version, is_in_template};
use crate::model::{Kind, Name, Source, overlay};
use crate::plugins::{self, Vetted};
use crate::prose::{counted, listed};

type Sources = [Rc<Source>];

pub(super) fn resolve(
    context: &Sources,
    old: &Sources,
    new: &Sources,
    options: &Options,
) -> Result<Resolved, Unanswerable> {
    let (before, after) = overlay(context, [old, new], options)?;
    let comparison = Comparison::new(before, after);
    Ok(plugins::resolve(&[&comparison.old, &comparison.new]))
}

pub(super) fn answer(
    context: &Sources,
    old: &Sources,
    new: &Sources,
    options: &Options,
    reviews: Vec<Review>,
) -> Result<DiffReport, Unanswerable> {
    if is_empty(old) && is_empty(new) {
        let broken = [new, old].map(unreadable).into_iter().find(|places| !places.is_empty());
        let hint = broken.map(|places| format!("; a document cannot be read at {places}")).unwrap_or_default();
        return Err(Unanswerable::new(format!("found no Kubernetes object on either side{hint}")));
    }
    crate::rules::validate(options)?;
    let (before, after) = overlay(context, [old, new], options)?;
    let mut comparison = Comparison::new(before, after);
    let Vetted { runs: plugins, remarks } = plugins::vet(reviews, &[&comparison.old, &comparison.new]);
    let crate::rules::Sifted { findings, silenced } = crate::rules::introduced(&comparison, &remarks);
    comparison.apply_policies();

    let mut in_place = InPlace::new(&comparison);
    let changed = comparison.pairs.iter().filter(|pair| pair.change != ChangeKind::Unchanged);
    let mut changes: Vec<_> = changed.filter_map(|pair| change(pair, &comparison, &mut in_place)).collect();
    let mut warnings = doubts(&mut changes, ChangeKind::Added, "OLD", old, new);
    warnings.extend(doubts(&mut changes, ChangeKind::Removed, "NEW", new, old));
    if let places = unreadable(context)
        && !places.is_empty()
    {
        warnings.push(format!("The context has a document that cannot be read, at {places}."));
    }

    let Comparison { new: applied, quotas, assumptions, .. } = &comparison;
    let mut assumptions = assumptions.clone();
    super::assume_release(applied, options, &mut assumptions);
    if !changes.is_empty() {
        assumptions.add("OLD is applied and running, and NEW is applied all at once.");
    }
    if changes.iter().any(|change| change.in_place.as_ref().is_some_and(|resize| resize.outcome.lands())) {
        assumptions.add("A node that is not in the input has room for a resize in place, and can make it.");
    }
    if in_place.assumes_memory_use {
        assumptions.add("Memory use that is not in the input is below a limit that is lowered in place.");
    }
    let accounts = || {
        quotas.iter().filter_map(|quota| {
            applied
                .ledger(&quota.namespace)?
                .accounts()
                .iter()
                .find(|account| *account.quota.name() == quota.name)
                .map(|account| (quota.namespace.as_str(), account))
        })
    };
    super::assume_quota_usage(accounts(), &mut assumptions);
    if accounts().any(|(_, account)| !account.quota.used.is_empty()) {
        assumptions.add("A quota's status.used counts the pods of OLD.");
    }
    if !quotas.is_empty() && changes.iter().any(|change| change.rollout.is_some()) {
        assumptions.add("A pod frees its quota as soon as it is told to stop, and every new pod becomes ready.");
    }

    let header = super::header(applied.cluster.release, assumptions);
    let mut report = DiffReport {
        header,
        summary: String::new(),
        warnings,
        plugins,
        changes,
        quotas: quotas.clone(),
        findings,
        silenced,
    };
    report.summary = summary(&report);
    report.warnings.extend(report.plugins.iter().filter_map(|plugin| plugin.failure()));
    Ok(report)
}

fn is_empty(side: &Sources) -> bool {
    side.iter().all(|source| source.heads.is_empty() && source.passed_over.is_empty())
}

/// The places of the documents that cannot be read.
fn unreadable(side: &Sources) -> String {
    let fatal = side.iter().flat_map(|source| &source.problems).filter(|(_, problem)| problem.trouble.is_fatal());
    listed(fatal.map(|(piece, _)| format!("{}:{}", piece.file, piece.start.line)))
}

/// Marks the workloads that `side` seems to lack if it may hold them after all, and says why.
fn doubts(
    changes: &mut [WorkloadChange],
    lacking: ChangeKind,
    name: &str,
    side: &Sources,
    other: &Sources,
) -> Vec<String> {
    let foreign = |side: &Sources| side.iter().map(|source| u64::from(source.foreign)).sum::<u64>();
    let (places, verb) = (unreadable(side), lacking.as_str());
    let mut warnings = Vec::new();
    if !places.is_empty() {
        warnings.push(format!(
            "{name} has a document that cannot be read, at {places}. What it holds is not compared, or shows as {verb}."
        ));
    }
    if foreign(side) > foreign(other) && changes.iter().any(|change| change.change == lacking) {
        let files = listed(side.iter().filter(|source| source.foreign > 0).map(|source| &source.name));
        warnings.push(format!(
            "{name} has a document with no kind, in {files}. If that is a workload, it shows as {verb}."
        ));
    }
    for change in changes.iter_mut().filter(|change| change.change == lacking) {
        change.uncertain = !warnings.is_empty();
    }
    if is_empty(side) && warnings.is_empty() {
        warnings.push(format!("{name} has no Kubernetes object."));
    }
    warnings
}

fn change(pair: &Pair, comparison: &Comparison, in_place: &mut InPlace<'_>) -> Option<WorkloadChange> {
    let [before, after] = pair.versions(&comparison.old, &comparison.new);
    let row = after.or(before)?.row;
    let (head, values) = (row.head(), &pair.values);
    let class =
        |version: Option<Version<'_>>, side: &Applied| Some(qos::of(version?.fate.pod.as_ref()?, side.cluster.release));
    let names = |names: &[Name]| names.iter().map(Name::to_string).collect();
    let refusal = after.and_then(|after| after.fate.refusal.as_ref());
    let rollout = (pair.apply.effect == ApplyEffect::Rolls).then(|| match (&pair.holdup, refusal) {
        (Some(holdup), _) => RolloutReport { pace: holdup.pace, reason: holdup.why.clone() },
        (None, Some(_))
            if after.is_some_and(|after| after.fate.admitted < after.fate.replicas) || !is_quota(refusal) =>
        {
            RolloutReport { pace: Pace::Stalls, reason: "Its new pods are refused.".to_owned() }
        }
        (None, _) => RolloutReport { pace: Pace::Full, reason: String::new() },
    });
    Some(WorkloadChange {
        kind: head.kind.to_string(),
        namespace: row.namespace.to_string(),
        name: head.meta.name.to_string(),
        file: head.origin.piece.file.to_string(),
        line: head.origin.line,
        change: pair.change,
        uncertain: false,
        replicas_before: before.map(|before| before.fate.replicas),
        replicas: after.map(|after| after.fate.replicas),
        qos_class_before: class(before, &comparison.old),
        qos_class: class(after, &comparison.new),
        containers_added: names(&values.added),
        containers_removed: names(&values.removed),
        values: values.sizes.iter().map(|size| size.report()).chain(values.policies.iter().cloned()).collect(),
        other: other(pair, head.kind),
        apply: pair.apply.clone(),
        rollout,
        in_place: in_place.resize(pair),
        admitted: after.map(|_| refusal.is_none()),
        admitted_replicas: after.map_or(0, |after| after.fate.admitted),
        over_quota: is_quota(refusal),
        messages: refusal.map(|refusal| refusal.messages()).unwrap_or_default(),
    })
}

/// Pods below a partition may be refused some day, and hold no rollout up.
fn is_quota(refusal: Option<&crate::admission::Refusal>) -> bool {
    refusal.is_some_and(|refusal| refusal.step == crate::admission::Step::Quota)
}

fn other(pair: &Pair, kind: Kind) -> Vec<FieldChange> {
    let fields = pair.others(kind).map(|difference| {
        let in_template = is_in_template(difference, kind);
        let shown =
            |value: &Option<String>| value.clone().filter(|_| !in_template || difference.path.ends_with("].image"));
        FieldChange {
            path: difference.path.clone(),
            in_template,
            before: shown(&difference.before),
            after: shown(&difference.after),
        }
    });
    fields.collect()
}

fn summary(report: &DiffReport) -> String {
    let workloads = |is: &dyn Fn(&WorkloadChange) -> bool| report.changes.iter().filter(|change| is(change)).count();
    let mut parts = Vec::new();
    let mut part = |count: usize, noun: &str, what: &str| {
        parts.extend((count > 0).then(|| format!("{} {what}", counted(count, noun)).trim_end().to_owned()));
    };
    for kind in [ChangeKind::Changed, ChangeKind::Added, ChangeKind::Removed] {
        part(workloads(&|change| change.change == kind && !change.uncertain), "workload", kind.as_str());
    }
    part(workloads(&|change| change.uncertain), "workload", "unaccounted for");
    part(report.quotas.iter().filter(|quota| quota.change != ChangeKind::Unchanged).count(), "quota", "changed");
    for (pace, what) in [(Pace::Stalls, "will stall"), (Pace::MayStall, "may stall"), (Pace::Slowed, "slowed")] {
        part(workloads(&|change| change.rollout.as_ref().is_some_and(|rollout| rollout.pace == pace)), "rollout", what);
    }
    let has_changes =
        !report.changes.is_empty() || report.quotas.iter().any(|quota| quota.change != ChangeKind::Unchanged);
    for (severity, noun) in
        [(Severity::Error, "new error"), (Severity::Warning, "new warning"), (Severity::Info, "new note")]
    {
        part(report.findings.iter().filter(|finding| finding.severity == severity).count(), noun, "");
    }
    part(report.silenced.len(), "new finding", "silenced");
    if !has_changes {
        let scope = if report.warnings.is_empty() { "" } else { " in what could be read" };
        parts.insert(0, format!("No changes to workloads or quotas{scope}"));
    }
    format!("{}.", parts.join(", "))
}
