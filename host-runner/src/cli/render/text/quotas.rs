use podfit::api::QuotaReport;

use crate::render::page::{BAD, CAUTION, PLAIN, Page};
use crate::render::table::{Cell, titles};

pub(super) fn render(page: &mut Page, title: &str, quotas: &[QuotaReport]) {
    let rows: Vec<_> = quotas.iter().flat_map(rows).collect();
    if !rows.is_empty() {
        page.heading(title);
        page.table(2, [titles(["NAMESPACE", "QUOTA", "RESOURCE", "USED / HARD", "USE"])].into_iter().chain(rows));
    }
}

fn rows(quota: &QuotaReport) -> impl Iterator<Item = [Cell; 5]> {
    quota.hard.iter().enumerate().map(|(index, (resource, hard))| {
        let once = |text: &str| Cell::plain(if index == 0 { text } else { "" });
        let percent = quota.percent.get(resource);
        let style = match percent {
            Some(101..) => BAD,
            Some(90..) => CAUTION,
            _ => PLAIN,
        };
        [
            once(&quota.namespace),
            once(&quota.name),
            Cell::plain(resource),
            Cell::plain(format!("{} / {hard}", quota.used.get(resource).unwrap_or("0"))),
            Cell::styled(style, percent.map(|percent| format!("{percent:>3}%")).unwrap_or_default()),
        ]
    })
}
