//! A check or a diff as Markdown, for a review comment.

use podfit::api::change::{self, Line};
use podfit::api::{
    ChangeKind, CheckReport, DiffReport, Finding, Header, Pace, QuotaChange, WorkloadChange, WorkloadReport,
};

use super::inert::{code, prose, row, shell_block};
use super::text::check::{counts, readiness, size};
use super::text::{kind_and_name, release};

/// Forges limit a comment's length, and readers' patience is shorter.
const ROWS: usize = 40;
const LINES_IN_A_CELL: usize = 8;

pub(crate) fn check(report: &CheckReport) -> String {
    let mut workloads: Vec<_> = report.workloads.iter().collect();
    workloads.sort_by_key(|workload| workload.admitted);
    let titles = ["Workload", "Replicas", "QoS", "CPU request / limit", "Memory request / limit", "Resize", "Admitted"];
    let workloads = table(titles, workloads.into_iter().map(standing));
    let mut blocks = vec![format!("**podfit:** {}.\n", counts(report)), findings("Finding", &report.findings)];
    blocks.extend((!workloads.is_empty()).then(|| folded("Workloads", &workloads)));
    blocks.push(assumptions(&report.header));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn standing(workload: &WorkloadReport) -> [String; 7] {
    [
        format!("{} in {}", code(&kind_and_name(&workload.kind, &workload.name)), code(&workload.namespace)),
        workload.replicas.to_string(),
        workload.qos_class.map_or("?", |class| class.as_str()).to_owned(),
        prose(&size(workload, "cpu")),
        prose(&size(workload, "memory")),
        workload.resize.as_ref().map_or("?".to_owned(), readiness),
        match workload.admitted_replicas {
            _ if workload.admitted => "yes".to_owned(),
            some if 0 < some && some < workload.replicas => format!("**{some} of {}**", workload.replicas),
            _ => "**no**".to_owned(),
        },
    ]
}

pub(crate) fn diff(report: &DiffReport) -> String {
    let mut changes: Vec<_> = report.changes.iter().collect();
    changes.sort_by_key(|change| change.admitted != Some(false) && holdup(change).is_none());
    let shown = &changes[..changes.len().min(ROWS)];

    let mut blocks = vec![format!("**podfit:** {}\n", prose(&report.summary))];
    blocks.extend(report.warnings.iter().map(|warning| format!("> **Warning:** {}\n", prose(warning))));
    let titles = ["Workload", "What changes", "QoS", "Applying it", "In place instead", "Admitted"];
    blocks.push(table(titles, changes.iter().map(|change| workload(change))));
    blocks.push(shown.iter().flat_map(|change| notes(change)).collect());
    let titles = ["Quota", "Resource", "Hard", "Left before", "Left after", "Left at peak", "Rollout"];
    blocks.push(table(titles, report.quotas.iter().flat_map(quota)));
    blocks.push(findings("New finding", &report.findings));

    let commands: Vec<_> = shown.iter().filter_map(|change| change.in_place.as_ref()?.command.as_deref()).collect();
    if !commands.is_empty() {
        blocks
            .push(folded("To resize in place", &format!("{}\n{}\n", shell_block(&commands), change::IN_PLACE_CAVEAT)));
    }
    blocks.retain(|block| !block.is_empty());
    if blocks.len() > 1 {
        blocks.push(assumptions(&report.header));
    }
    blocks.join("\n")
}

fn table<const N: usize>(titles: [&str; N], mut rows: impl Iterator<Item = [String; N]>) -> String {
    let body: String = rows.by_ref().take(ROWS).map(row).collect();
    let rest = match rows.count() {
        0 => String::new(),
        rest => format!("\nAnd {rest} more, which the text and JSON reports show.\n"),
    };
    if body.is_empty() { body } else { format!("{}|{}\n{body}{rest}", row(titles), "---|".repeat(N)) }
}

fn folded(title: &str, body: &str) -> String {
    format!("<details><summary>{title}</summary>\n\n{body}\n</details>\n")
}

fn name(change: &WorkloadChange) -> String {
    format!("{} in {}", code(&kind_and_name(&change.kind, &change.name)), code(&change.namespace))
}

fn holdup(change: &WorkloadChange) -> Option<&podfit::api::RolloutReport> {
    change.rollout.as_ref().filter(|rollout| rollout.pace != Pace::Full)
}

fn workload(change: &WorkloadChange) -> [String; 6] {
    let lines = change::lines(change);
    let status = (change.change != ChangeKind::Changed).then(|| format!("**{}**", change::status(change)));
    let shown = lines
        .iter()
        .take(LINES_IN_A_CELL)
        .map(|Line { what, how, note }| format!("{} {}", code(what), prose(format!("{how} {note}").trim_end())));
    let rest = (lines.len() > LINES_IN_A_CELL).then(|| format!("and {} more", lines.len() - LINES_IN_A_CELL));
    let effect = change.apply.effect.describe();
    [
        name(change),
        status.into_iter().chain(shown).chain(rest).collect::<Vec<_>>().join("<br>"),
        change::qos(change),
        holdup(change)
            .map_or_else(|| effect.to_owned(), |rollout| format!("{effect}, and **{}**", rollout.pace.describe())),
        change.in_place.as_ref().map(|resize| prose(&change::in_place(resize))).unwrap_or_default(),
        change::admitted(change)
            .map(|text| if change.admitted == Some(true) { text } else { format!("**{text}**") })
            .unwrap_or_default(),
    ]
}

/// What a cell has no room for.
fn notes(change: &WorkloadChange) -> Option<String> {
    let stuck = holdup(change).map(|rollout| format!("The rollout {}. {}", rollout.pace.describe(), rollout.reason));
    let resize = change.in_place.as_ref().filter(|resize| resize.has_trouble());
    let sentences =
        [Some(change.apply.summary.clone()), stuck, resize.map(|resize| format!("In place: {}", resize.summary))];
    let text = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
    (change.change != ChangeKind::Added).then(|| format!("- {}: {}\n", name(change), prose(&text)))
}

fn quota(quota: &QuotaChange) -> impl Iterator<Item = [String; 7]> {
    quota.resources.iter().enumerate().map(|(index, headroom)| {
        let name = if index == 0 { code(&format!("{}/{}", quota.namespace, quota.name)) } else { String::new() };
        let [hard, before, after, peak] = change::figures(headroom).map(|figure| prose(&figure));
        [name, code(&headroom.resource), hard, before, after, peak, change::pace(headroom.pace).to_owned()]
    })
}

fn assumptions(header: &Header) -> String {
    let assumptions = header.assumptions.iter().cloned().chain([release(header)]);
    folded("Assumptions", &assumptions.map(|text| format!("- {}\n", prose(&text))).collect::<String>())
}

/// The gravest first.
fn findings(title: &str, findings: &[Finding]) -> String {
    let mut findings: Vec<_> = findings.iter().collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    table([title, "Where", "What", "Fix"], findings.into_iter().map(finding))
}

fn finding(finding: &Finding) -> [String; 4] {
    [
        format!("{} {}", finding.severity.as_str(), code(&finding.rule)),
        code(&format!("{}:{}", finding.file, finding.line)),
        prose(&finding.message),
        prose(&finding.fix),
    ]
}
