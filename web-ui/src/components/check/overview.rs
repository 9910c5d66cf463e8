use std::rc::Rc;

use policy_api::{CheckReport, Finding, ReadinessCounts, Severity, WorkloadReport};
use yew::prelude::*;

use crate::components::parts::{Headline, Tone, counted, grouped, tally};

const MOST_KINDS: usize = 6;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) report: Rc<CheckReport>,
}

/// The report in a sentence, and its totals.
#[component]
pub(super) fn Overview(Props { report }: &Props) -> Html {
    let findings = tally(&report.findings);
    let refused: Vec<_> = report.workloads.iter().filter(|row| !row.admitted).collect();
    let tone = match findings.first() {
        _ if !refused.is_empty() => Tone::Bad,
        Some((severity @ (Severity::Error | Severity::Warning), _)) => Tone::from(*severity),
        _ if report.plugins.iter().any(|plugin| plugin.error.is_some()) => Tone::Warn,
        _ => Tone::Good,
    };
    let grave: Vec<_> = findings.iter().filter(|(severity, _)| *severity > Severity::Info).map(|it| &*it.1).collect();
    let grave = grave.join(" and ");
    let gist = sole_gist(&report.findings).filter(|_| refused.is_empty() && !report.workloads.is_empty());
    let mut lines = totals(report);
    if gist.is_some() {
        lines.insert(0, format!("{}.", admission(&report.workloads)));
    }
    let text = match (refused.as_slice(), report.workloads.as_slice()) {
        ([one], _) => refusal(one),
        ([_, _, ..], all) => {
            format!("{} of {} are not admitted.", grouped(refused.len()), counted(all.len(), "workload"))
        }
        (_, []) if grave.is_empty() => "There are no workloads here.".to_owned(),
        (_, []) => format!("There are no workloads here, and {grave} to look at."),
        (_, all) if grave.is_empty() => format!("{}.", admission(all)),
        (_, all) => format!("{}, with {grave} to look at.", admission(all)),
    };
    html! {
        <Headline {tone} text={gist.unwrap_or(text)}>
            for line in lines {
                <p class="small">{ line }</p>
            }
        </Headline>
    }
}

/// Where just one finding is more than a note, the first clause of its message, if that says enough by itself.
fn sole_gist(findings: &[Finding]) -> Option<String> {
    let mut grave = findings.iter().filter(|finding| finding.severity > Severity::Info);
    let sole = grave.next().filter(|_| grave.next().is_none())?;
    let clause = sole.message.split(": ").next()?.trim_end_matches('.');
    (30..120).contains(&clause.len()).then(|| format!("{clause}."))
}

fn admission(workloads: &[WorkloadReport]) -> String {
    match workloads {
        [WorkloadReport { kind, name, qos_class: Some(class), .. }] => format!("{kind} {name} is admitted as {class}"),
        [_] => "The workload is admitted".to_owned(),
        [_, _] => "Both workloads are admitted".to_owned(),
        all => format!("All {} are admitted", counted(all.len(), "workload")),
    }
}

fn refusal(WorkloadReport { kind, name, replicas, admitted_replicas, .. }: &WorkloadReport) -> String {
    match *admitted_replicas {
        _ if kind == "Pod" => format!("Pod {name} will be refused."),
        0 if *replicas > 0 => format!("{kind} {name} will get no pods."),
        some if some < *replicas => format!("{kind} {name} will get only {some} of its {replicas} pods."),
        _ => format!("{kind} {name} is not admitted."),
    }
}

fn totals(report: &CheckReport) -> Vec<String> {
    let mut lines = Vec::new();
    if report.workloads.len() > 2 {
        let classes = report.qos_classes.iter().map(|it| (it.workloads, it.qos_class.as_str()));
        let readiness = |ReadinessCounts { live, restart, impossible }| {
            counts([(live, "live"), (restart, "with a restart"), (impossible, "impossible")].into_iter())
        };
        let (cpu, memory) = (readiness(report.resize_readiness.cpu), readiness(report.resize_readiness.memory));
        if !cpu.is_empty() {
            lines.push(format!("{}. CPU resizes: {cpu}. Memory resizes: {memory}.", counts(classes)));
        }
    }
    let kinds = &report.input.passed_over;
    if !kinds.is_empty() {
        let listed = counts(kinds.iter().take(MOST_KINDS).map(|(kind, count)| (*count, kind.as_str())));
        let rest = kinds.len().saturating_sub(MOST_KINDS);
        let rest = if rest > 0 { format!(" and {}", counted(rest, "more kind")) } else { String::new() };
        lines.push(format!("Passed over: {listed}{rest}."));
    }
    lines
}

fn counts<'a>(entries: impl Iterator<Item = (u32, &'a str)>) -> String {
    let entries =
        entries.filter(|(count, _)| *count > 0).map(|(count, what)| format!("{} {what}", grouped(count as usize)));
    entries.collect::<Vec<_>>().join(", ")
}
