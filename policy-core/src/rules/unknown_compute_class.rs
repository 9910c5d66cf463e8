use std::collections::BTreeSet;

use policy_api::Severity;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Findings;
use crate::admission::Applied;
use crate::capacity::gke::BUILT_IN_CLASSES;
use crate::capacity::gke::labels::CLASS;
use crate::manifest::Templating;
use crate::model::Kind;
use crate::model::dns::is_subdomain;
use crate::prose::{clipped, closest, is_slip, listed};

rule! {
    /// A pod misspells its ComputeClass, or the label that selects it.
    ///
    /// No node has such a label and none is added for it, so the pod stays Pending. A class that is not in the input is
    /// taken to exist, unless its name is a slip away from one that is, or is one that no object can have. A name
    /// that is merely like another, as `prefer-n2` is like `prefer-n4`, is only noted.
    ///
    /// ```yaml
    /// apiVersion: cloud.google.com/v1
    /// kind: ComputeClass
    /// metadata: {name: prefer-n4}
    /// spec:
    ///   nodePoolAutoCreation: {enabled: true}
    ///   priorities: [{machineFamily: n4}]
    /// ---
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   nodeSelector: {cloud.google.com/compute-class: perfer-n4}
    ///   containers:
    ///   - {name: app, image: "web:1"}
    /// ```
    ///
    /// Mend the name, or add the class to the input.
    "unknown-compute-class", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let (cluster, survey) = (&applied.cluster, findings.survey());
    // Those that the server refuses have a finding of their own.
    let classes = cluster.sources.iter().flat_map(|source| &source.compute_classes);
    let known: Vec<_> = classes.map(|class| class.name().as_str()).chain(BUILT_IN_CLASSES).collect();
    let on_nodes = cluster.nodes.values().filter_map(|node| node.head.meta.labels.get(CLASS));
    let existing: FxHashSet<_> = known.iter().copied().chain(on_nodes).collect();
    let (mut slips, mut absent) = (FxHashMap::default(), BTreeSet::new());
    for (id, row) in cluster.rows.iter().enumerate() {
        let holder = row.template.as_ref().unwrap_or(&row.workload);
        let selector = &holder.pod.spec.node_selector;
        let chosen = survey.as_ref().and_then(|survey| survey.world().kins[id].class.as_deref());
        let misspelt = selector.iter().map(|(key, _)| key).find(|key| *key != CLASS && is_slip(key, CLASS));
        let name = selector.get(CLASS).or(chosen).filter(|name| !existing.contains(name));
        if (name.is_none() && misspelt.is_none())
            || row.is_overridden
            || holder.pod.spec.node_name.is_some()
            || !cluster.reports_on(&row.namespace)
        {
            continue;
        }
        let (head, path) = (row.head(), |field: &str| holder.head.kind.template_path(field));
        if let Some(key) = misspelt {
            let path = path(&format!("spec.nodeSelector[{key}]"));
            let draft = findings.add(holder.head.field(&path), format!("{head} selects the unknown label {key}"));
            draft.why("No node has that label and none is added for it, so the pods stay Pending.");
            draft.fix(format!("Did you mean {CLASS}?")).rename(path, CLASS);
        }
        let Some(name) = name else { continue };
        let is_possible = is_subdomain(name);
        // A class of one's own may be named `balanced`.
        let choices = || known.iter().copied().filter(|meant| !is_possible || !BUILT_IN_CLASSES.contains(meant));
        let guess = || choices().find(|meant| is_slip(name, meant)).or_else(|| closest(name, choices()));
        let meant = *slips.entry(name).or_insert_with(guess);
        if is_possible && meant.is_none() {
            absent.insert(name);
            continue;
        }
        let is_own = selector.get(CLASS).is_some();
        let path = path(&if is_own { format!("spec.nodeSelector[{CLASS}]") } else { "spec.affinity".to_owned() });
        let fault = if is_possible { "is not in the input" } else { "is no name that a class can have" };
        let draft = findings
            .add(holder.head.field(&path), format!("{head} selects ComputeClass {}, which {fault}", clipped(name)));
        let cause = if is_possible { "Unless it exists elsewhere, no" } else { "No" };
        let effect = if head.kind == Kind::DaemonSet { "it runs nowhere" } else { "the pods stay Pending" };
        draft.why(format!("{cause} node has that label and none is added for it, so {effect}."));
        match meant {
            Some(meant) if !is_slip(name, meant) => draft
                .severity(if is_possible { Severity::Info } else { Severity::Warning })
                .fix(format!("Did you mean {meant}? If not, add the class to the input.")),
            Some(meant) if is_own => draft.fix(format!("Did you mean {meant}?")).set(path, meant),
            Some(meant) => {
                draft.fix(format!("Did you mean {meant}, in its affinity or its namespace's default class?"))
            }
            None if Templating::of(name).is_some() => draft.fix("It is a variable or a placeholder. Fill it in first."),
            None => {
                draft.fix("Write the name of a class, which is in lower case. If this is a placeholder, fill it in.")
            }
        };
    }
    if !absent.is_empty() {
        findings.assume(format!("ComputeClasses that are not in the input are taken to exist: {}.", listed(absent)));
    }
}
