use podfit::api::RuntimeReport;

use crate::render::page::{BAD, PLAIN, Page};
use crate::render::table::{Cell, titles};

/// Whether one container's process can use the resize.
pub(super) fn render(page: &mut Page, report: &RuntimeReport) {
    page.heading(&format!("Inside {} ({})", report.container, report.runtime.describe()));
    let ceilings = report.ceilings();
    if !ceilings.is_empty() {
        let later = if report.after_restart.is_some() { "AFTER A RESTART" } else { "" };
        let rows = ceilings.into_iter().map(|(name, before, after, later)| {
            let later = later.map(ToString::to_string).unwrap_or_default();
            [name.to_owned(), before.to_string(), "→".to_owned(), after.to_string(), later].map(Cell::plain)
        });
        page.table(2, [titles(["CEILING", "BEFORE", "", "AFTER", later])].into_iter().chain(rows));
        page.gap();
    }
    let stale = report.stale_variables.join(", ");
    let stale = (!stale.is_empty()).then(|| format!("{stale}, until the container restarts"));
    let lines = [
        (PLAIN, "memory", &report.memory),
        (PLAIN, "cpu", &report.cpu),
        (PLAIN, "stale", &stale),
        (BAD, "risk", &report.risk),
        (PLAIN, "from", &report.hint),
    ];
    for (style, label, text) in lines {
        if let Some(text) = text {
            page.hanging(&[(style, &format!("{label:>8}: "))], text);
        }
    }
}
