use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::capacity::Survey;
use crate::capacity::gke::labels::{self, CLASS, FAMILY, SPOT};
use crate::model::capacity::CapacityQuota;
use crate::model::{Object, Selector};
use crate::prose::{clipped, is_slip, listed};

rule! {
    /// A CapacityQuota's selector matches no node that the autoscaler would add.
    ///
    /// A misspelt label, class or family is accepted and matches nothing. So does `cloud.google.com/gke-spot: "false"`:
    /// an on-demand node lacks that label. Where the selector names no class, and so may be meant for nodes that are
    /// not in the input, matching no rung is only noted.
    ///
    /// ```yaml
    /// apiVersion: cloud.google.com/v1
    /// kind: ComputeClass
    /// metadata: {name: prefer-n4}
    /// spec:
    ///   nodePoolAutoCreation: {enabled: true}
    ///   priorities: [{machineFamily: n4}, {machineFamily: c4}]
    /// ---
    /// apiVersion: autoscaling.x-k8s.io/v1beta1
    /// kind: CapacityQuota
    /// metadata: {name: n4}
    /// spec:
    ///   selector:
    ///     matchLabels:
    ///       cloud.google.com/compute-class: prefer-n4
    ///       cloud.google.com/machine-family: N4
    ///   limits:
    ///     resources: {cpu: 100}
    /// ```
    ///
    /// Select labels that a rung's nodes have. `podfit spillover` lists the rungs that each quota covers.
    "capacity-quota-covers-nothing", Warning
}

/// A value that the selector asks a label to have.
struct Term<'a> {
    key: &'a str,
    value: &'a str,
    /// Of the value.
    path: String,
    /// Of the key, where that is itself a value.
    key_path: Option<String>,
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    for (quota, _) in survey.quotas().filter(|(_, cap)| cap.inert.is_none()) {
        let terms = terms(&quota.selector);
        if terms.iter().filter(|term| add_slip(findings, &survey, quota, term)).count() == 0 {
            add_unmatched(findings, &survey, quota, &terms);
        }
    }
}

fn terms(selector: &Selector) -> Vec<Term<'_>> {
    let of_labels = selector.labels.iter().map(|(key, value)| Term {
        key,
        value,
        path: format!("spec.selector.matchLabels[{key}]"),
        key_path: None,
    });
    let lists = selector.expressions.iter().enumerate().filter(|(_, rule)| rule.operator == "In");
    let of_lists = lists.flat_map(|(index, rule)| {
        let path = format!("spec.selector.matchExpressions[{index}]");
        rule.values.iter().enumerate().map(move |(place, value)| Term {
            key: &rule.key,
            value,
            path: format!("{path}.values[{place}]"),
            key_path: (place == 0).then(|| format!("{path}.key")),
        })
    });
    of_labels.chain(of_lists).collect()
}

/// Says whether there was one.
fn add_slip(findings: &mut Findings<'_>, survey: &Survey<'_>, quota: &Object<CapacityQuota>, term: &Term<'_>) -> bool {
    let (world, head, Term { key, value, path, key_path }) = (survey.world(), &quota.head, term);
    if world.templates.iter().any(|node| node.labels.get(key) == Some(value)) {
        return false;
    }
    let message = format!("{head} selects {}={}, which no node has", clipped(key), clipped(value));
    let mut add = |why: &str, fix: String, meant: Option<&str>| {
        let draft = findings.add(head.field(path), &message).why(why).fix(fix);
        meant.into_iter().for_each(|meant| _ = draft.set(path, meant));
        true
    };
    let has_family = |family: &str| world.catalogue.all().any(|machine| machine.family == family);
    match *key {
        SPOT if *value != "true" => add(
            "Spot nodes have this label set to true. On-demand nodes do not have it at all.",
            format!("For on-demand nodes, use matchExpressions: [{{key: {SPOT}, operator: DoesNotExist}}]"),
            None,
        ),
        FAMILY if !has_family(value) => {
            let why =
                "The label holds a machine series in lower case, such as n4, and the catalogue has no such series.";
            match value.split('-').next().map(str::to_ascii_lowercase).filter(|family| has_family(family)) {
                Some(meant) => add(why, format!("Did you mean {meant}?"), Some(&meant)),
                None => {
                    add(why, "Mend the name, or add a new series to a Scenario's capacity.machineTypes.".into(), None)
                }
            }
        }
        CLASS => {
            let names = || survey.classes().map(|(class, ..)| class.name().as_str());
            let meant = names().find(|name| is_slip(value, name)).filter(|_| names().all(|name| name != *value));
            meant.is_some_and(|meant| {
                add("The input has no ComputeClass of that name.", format!("Did you mean {meant}?"), Some(meant))
            })
        }
        _ => labels::misspelt(key).is_some_and(|meant| {
            let is_a_key = path.starts_with("spec.selector.matchLabels");
            if is_a_key || key_path.is_some() {
                let draft = findings.add(head.field(key_path.as_ref().unwrap_or(path)), &message);
                draft.why("GKE gives its nodes no label of that name.").fix(format!("Did you mean {meant}?"));
                match key_path {
                    Some(key_path) => draft.set(key_path, meant),
                    None => draft.rename(path, meant),
                };
            }
            true
        }),
    }
}

fn add_unmatched(findings: &mut Findings<'_>, survey: &Survey<'_>, quota: &Object<CapacityQuota>, terms: &[Term<'_>]) {
    let (world, head, selector) = (survey.world(), &quota.head, &quota.selector);
    let named: Vec<_> = terms.iter().filter(|term| term.key == CLASS).map(|term| term.value).collect();
    let is_meant = |name: &str| named.is_empty() || named.contains(&name);
    let ladders: Vec<_> = survey.classes().map(|(.., ladder)| ladder).filter(|it| is_meant(&it.name)).collect();
    let rungs = || ladders.iter().flat_map(|ladder| &ladder.rungs);
    let is_in_use = quota.status.as_ref().is_some_and(|status| status.used.iter().any(|(_, used)| used.is_positive()));
    if ladders.len() < named.len().max(1)
        || is_in_use
        || rungs().any(|rung| rung.defect.is_some())
        || world.templates.iter().any(|node| selector.matches(&node.labels))
    {
        return;
    }
    let is_sure = !named.is_empty() && selector.keys().all(labels::follows_from_rung);
    let elsewhere = if is_sure { "" } else { " It may be meant for nodes that the input does not show." };
    findings
        .add(
            head.field("spec.selector"),
            format!("{head} covers no rung of {}", listed(ladders.iter().map(|ladder| &ladder.name))),
        )
        .severity(if is_sure { Severity::Warning } else { Severity::Info })
        .why(format!("It selects {selector}, and the rungs are {}.{elsewhere}", listed(rungs().map(|rung| &rung.name))))
        .fix("Select the labels of a rung's nodes, or add a rung that has these.");
}
