use podfit::api::{AutoscalerSync, HpaReport};

use super::release;
use crate::render::page::{BAD, BOLD, DIM, PLAIN, Page};
use crate::render::table::{Cell, titles};

pub(crate) fn render(page: &mut Page, report: &HpaReport) {
    let has_namespaces = report.autoscalers.windows(2).any(|pair| pair[0].namespace != pair[1].namespace);
    for sync in &report.autoscalers {
        let kind = if sync.kind == "ScaledObject" { "scaledobject" } else { "hpa" };
        let namespace = if has_namespaces { format!(" in {}", sync.namespace) } else { String::new() };
        page.gap();
        page.hanging(&[(BOLD, &format!("{kind}/{}{namespace}", sync.name)), (PLAIN, ": ")], &sync.summary);
        refusals(page, sync);
        page.gap();
        page.table(
            2,
            sync.steps
                .iter()
                .map(|step| [Cell::styled(DIM, &step.name), Cell::plain(&step.detail)])
                .chain(conditions(sync)),
        );
        metrics(page, sync);
    }
    page.bullets("Assumptions", &report.header.assumptions);
    page.gap();
    page.paragraph(0, &release(&report.header));
}

fn refusals(page: &mut Page, sync: &AutoscalerSync) {
    for cause in &sync.refusals {
        page.gap();
        page.hanging(&[(BAD, "  error: ")], &cause.message);
        for (lead, text) in [("    why: ", &cause.why), ("    fix: ", &cause.fix)] {
            if !text.is_empty() {
                page.hanging(&[(DIM, lead)], text);
            }
        }
    }
}

fn conditions(sync: &AutoscalerSync) -> Option<[Cell; 2]> {
    let reasons: Vec<_> = sync.conditions.iter().map(|(kind, reason)| format!("{kind}={reason}")).collect();
    (!reasons.is_empty()).then(|| [Cell::styled(DIM, "status"), Cell::plain(reasons.join(" "))])
}

fn metrics(page: &mut Page, sync: &AutoscalerSync) {
    if sync.current_metrics.is_empty() {
        return;
    }
    let rows = sync.current_metrics.iter().map(|metric| {
        let name =
            metric.container.as_ref().map_or(metric.name.clone(), |container| format!("{container}/{}", metric.name));
        let [up, down] = [&metric.scales_up_at, &metric.scales_down_at].map(|level| level.as_deref().unwrap_or("-"));
        [&name, metric.reads.as_str(), &metric.target, up, down].map(Cell::plain)
    });
    page.gap();
    page.table(2, [titles(["METRIC", "READS", "TARGET", "SCALES UP AT", "SCALES DOWN AT"])].into_iter().chain(rows));
}
