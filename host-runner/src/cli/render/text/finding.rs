//! A finding, with the lines that it is about.

use std::ops::Range;

use annotate_snippets::renderer::DEFAULT_LINE_NUM_STYLE;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use podfit::api::{Excerpt, Finding, Severity};

use super::severity_style;
use crate::render::page::{BOLD, PLAIN, Page, wrap};
use crate::render::visible::{visible, visible_lines};

pub(super) fn render(page: &mut Page, finding: &Finding) {
    page.gap();
    title(page, finding);

    let margin = finding.excerpt.as_ref().map_or(finding.line, last_line).max(1).ilog10() as usize + 1;
    // annotate-snippets would count the column in the excerpt, which may start in the middle of a long line.
    let place = format!("{}:{}:{}", finding.file, finding.line, finding.column);
    page.line(&[(PLAIN, &" ".repeat(margin)), (DEFAULT_LINE_NUM_STYLE, "--> "), (PLAIN, &place)]);
    if let Some(snippet) = snippet(finding) {
        let renderer = if page.colour { Renderer::styled() } else { Renderer::plain() };
        page.push(PLAIN, &renderer.term_width(page.width).render(&[snippet]));
        page.end_line();
    }

    for (name, text) in [("why: ", &finding.why), ("fix: ", &finding.fix)] {
        if !text.is_empty() {
            page.hanging(&[(PLAIN, &" ".repeat(margin + 1)), (BOLD, name)], text);
        }
    }
}

/// Wrapped here, because annotate-snippets leaves a title on one line however long it is.
fn title(page: &mut Page, finding: &Finding) {
    let title = format!("{}[{}]: {}", finding.severity.as_str(), finding.rule, finding.message);
    for (index, line) in wrap(&visible(&title), page.width - 2).iter().enumerate() {
        match line.split_once(':').filter(|_| index == 0) {
            Some((label, rest)) => {
                page.line(&[(severity_style(finding.severity).bold(), label), (BOLD, ":"), (BOLD, rest)])
            }
            None => page.line(&[(PLAIN, "  "), (BOLD, line)]),
        }
    }
}

fn snippet(finding: &Finding) -> Option<Group<'_>> {
    let excerpt = finding.excerpt.as_ref()?;
    let (text, marked) = marked_text(excerpt)?;
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let snippet = Snippet::source(text).line_start(excerpt.first_line as usize).fold(false);
    Some(Group::with_level(level).element(snippet.annotation(AnnotationKind::Primary.span(marked))))
}

fn last_line(excerpt: &Excerpt) -> u32 {
    excerpt.first_line.saturating_add(excerpt.text.lines().skip(1).count() as u32)
}

/// The excerpt made visible, and where its mark then lies.
fn marked_text(excerpt: &Excerpt) -> Option<(String, Range<usize>)> {
    let (start, end) = (usize::try_from(excerpt.marked.start).ok()?, usize::try_from(excerpt.marked.end).ok()?);
    let pieces = [excerpt.text.get(..start)?, excerpt.text.get(start..end)?, excerpt.text.get(end..)?];
    let [before, marked, after] = pieces.map(|piece| visible_lines(&piece.replace("\r\n", "\n")).into_owned());
    Some((format!("{before}{marked}{after}"), before.len()..before.len() + marked.len()))
}
