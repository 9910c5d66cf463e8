//! docs/rules.md.

use podfit::api::{RuleDoc, RulesReport};

const OPENING: &str = "\
# Rules

Every finding names one of these rules, and `podfit rules NAME` prints its section. An `error` is something that
Kubernetes will refuse or that cannot work.

<!-- This page is the output of `podfit rules -o markdown`. Edit the rules in policy-core. -->

| Rule | Severity | Finds |
|---|---|---|
";

pub(crate) fn rules(report: &RulesReport) -> String {
    let rows = report.rules.iter().map(|RuleDoc { name, severity, summary, .. }| {
        format!("| [`{name}`](#{name}) | {} | {} |\n", severity.as_str(), summary.replace('|', "\\|"))
    });
    let sections = report.rules.iter().map(|RuleDoc { name, severity, summary, text }| {
        format!("\n## {name}\n\nSeverity: {}. {summary}\n\n{}\n", severity.as_str(), text.trim())
    });
    [OPENING.to_owned()].into_iter().chain(rows).chain(sections).collect()
}
