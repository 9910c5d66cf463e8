use podfit::api::{RuleDoc, RulesReport};

use super::severity_style;
use crate::render::page::{BOLD, PLAIN, Page};
use crate::render::table::{Cell, titles};

pub(crate) fn list(page: &mut Page, report: &RulesReport) {
    let row = |RuleDoc { name, severity, summary, .. }: &RuleDoc| {
        [Cell::plain(name), Cell::styled(severity_style(*severity), severity.as_str()), Cell::plain(summary)]
    };
    page.table(0, [titles(["RULE", "SEVERITY", "FINDS"])].into_iter().chain(report.rules.iter().map(row)));
    page.gap();
    page.paragraph(0, "`podfit rules NAME` explains one, with an example.");
}

pub(crate) fn explain(page: &mut Page, report: &RulesReport) {
    for RuleDoc { name, severity, summary, text } in &report.rules {
        page.gap();
        page.line(&[(BOLD, name), (PLAIN, " ("), (severity_style(*severity), severity.as_str()), (PLAIN, ")")]);
        page.paragraph(0, summary);
        markdown(page, text);
    }
}

/// Fills paragraphs to the page's width, and indents code in place of its fences.
fn markdown(page: &mut Page, text: &str) {
    for (index, part) in text.split("```").enumerate() {
        if index % 2 == 1 {
            page.gap();
            part.lines().skip(1).for_each(|line| page.line(&[(PLAIN, "    "), (PLAIN, line)]));
            continue;
        }
        for block in part.split("\n\n").map(str::trim).filter(|block| !block.is_empty()) {
            page.gap();
            block.split("\n- ").enumerate().for_each(|(index, item)| {
                let filled = item.split_whitespace().collect::<Vec<_>>().join(" ");
                match filled.strip_prefix("- ").or((index > 0).then_some(&filled)) {
                    Some(item) => page.hanging(&[(PLAIN, "  - ")], item),
                    None => page.paragraph(0, &filled),
                }
            });
        }
    }
}
