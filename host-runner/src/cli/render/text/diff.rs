use podfit::api::change::{self, Line};
use podfit::api::{DiffReport, Pace, QuotaChange, Severity, WorkloadChange};

use super::{finding, kind_and_name, release, severity_style};
use crate::render::page::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, Page};
use crate::render::table::{Cell, titles};

pub(crate) fn render(page: &mut Page, report: &DiffReport) {
    for change in &report.changes {
        workload(page, change);
    }
    quotas(page, &report.quotas);
    commands(page, &report.changes);
    for finding in &report.findings {
        finding::render(page, finding);
    }
    page.bullets("Warnings", &report.warnings);
    if !report.changes.is_empty() || !report.quotas.is_empty() || !report.findings.is_empty() {
        page.bullets("Assumptions", &report.header.assumptions);
    }
    let worst = report.findings.iter().map(|finding| finding.severity).max().filter(|worst| *worst > Severity::Info);
    let style = worst.map_or(if report.warnings.is_empty() { GOOD } else { CAUTION }, severity_style);
    page.gap();
    // Never wrapped, so that `tail -1` gives all of it.
    page.line(&[(style, &report.summary), (PLAIN, " "), (PLAIN, &release(&report.header))]);
}

fn workload(page: &mut Page, change: &WorkloadChange) {
    page.gap();
    let place = format!(" in {}: {}", change.namespace, change::status(change));
    page.line(&[(BOLD, &kind_and_name(&change.kind, &change.name)), (PLAIN, &place)]);
    let row = |Line { what, how, note }| [Cell::plain(what), Cell::plain(format!("{how} {note}").trim_end())];
    page.table(4, change::lines(change).into_iter().map(row));

    let mut say = |label: &str, style, text: &str| page.hanging(&[(style, &format!("  {label:10}"))], text);
    say("QoS", DIM, &change::qos(change));
    say("Applying", DIM, &change.apply.summary);
    if let Some(rollout) = change.rollout.as_ref().filter(|rollout| rollout.pace != Pace::Full) {
        let style = if rollout.pace == Pace::Stalls { BAD } else { CAUTION };
        say("Rollout", style, &format!("It {}. {}", rollout.pace.describe(), rollout.reason));
    }
    if let Some(resize) = &change.in_place {
        let reason = if resize.has_trouble() { format!(". {}", resize.summary) } else { String::new() };
        let style = if resize.oom_risks.is_empty() { DIM } else { CAUTION };
        say("In place", style, &format!("{}{reason}", change::in_place(resize)));
    }
    if let Some(admitted) = change::admitted(change) {
        say("Admitted", if change.messages.is_empty() { DIM } else { BAD }, &admitted);
        change.messages.iter().for_each(|message| say("", PLAIN, message));
    }
}

fn quotas(page: &mut Page, quotas: &[QuotaChange]) {
    if quotas.is_empty() {
        return;
    }
    let rows = quotas.iter().flat_map(|quota| {
        quota.resources.iter().enumerate().map(|(index, headroom)| {
            let name = if index == 0 { format!("{}/{}", quota.namespace, quota.name) } else { String::new() };
            let [hard, before, after, peak] = change::figures(headroom).map(Cell::plain);
            let pace =
                Cell::styled(if headroom.pace == Pace::Stalls { BAD } else { CAUTION }, change::pace(headroom.pace));
            [Cell::plain(name), Cell::plain(&headroom.resource), hard, before, after, peak, pace]
        })
    });
    page.heading("Quota headroom");
    page.table(
        2,
        [titles(["QUOTA", "RESOURCE", "HARD", "BEFORE", "AFTER", "AT PEAK", "ROLLOUT"])].into_iter().chain(rows),
    );
}

fn commands(page: &mut Page, changes: &[WorkloadChange]) {
    let commands: Vec<_> = changes.iter().filter_map(|change| change.in_place.as_ref()?.command.as_deref()).collect();
    if !commands.is_empty() {
        page.heading("To resize in place");
        commands.iter().for_each(|command| page.line(&[(PLAIN, "  "), (PLAIN, command)]));
        page.paragraph(2, change::IN_PLACE_CAVEAT);
    }
}
