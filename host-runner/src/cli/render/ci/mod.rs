//! Findings for CI systems, from either `check` or `diff`.

pub(crate) mod github;
pub(crate) mod junit;
pub(crate) mod sarif;

use std::collections::HashMap;
use std::ops::Range;

use podfit::api::{CheckReport, DiffReport, Finding, Header, ObjectName};

use super::visible::visible;

/// What these formats take from a report.
pub(crate) struct Digest<'a> {
    header: &'a Header,
    summary: String,
    /// Why the answer may be incomplete.
    warnings: Vec<String>,
    /// Every plugin ran to its end.
    is_whole: bool,
    workloads: Vec<ObjectName>,
    pub(crate) findings: &'a [Finding],
}

impl<'a> From<&'a CheckReport> for Digest<'a> {
    fn from(report: &'a CheckReport) -> Self {
        let workloads = report.workloads.iter().map(|it| object(&it.kind, &it.namespace, &it.name)).collect();
        let summary = format!("{}.", super::text::check::counts(report));
        let warnings: Vec<_> = report.plugins.iter().filter_map(|plugin| plugin.failure()).collect();
        Self {
            header: &report.header,
            summary,
            is_whole: warnings.is_empty(),
            warnings,
            workloads,
            findings: &report.findings,
        }
    }
}

impl<'a> From<&'a DiffReport> for Digest<'a> {
    fn from(report: &'a DiffReport) -> Self {
        let workloads = report.changes.iter().map(|it| object(&it.kind, &it.namespace, &it.name)).collect();
        let DiffReport { header, summary, warnings, findings, .. } = report;
        let is_whole = report.plugins.iter().all(|plugin| plugin.error.is_none());
        Self { header, summary: summary.clone(), warnings: warnings.clone(), is_whole, workloads, findings }
    }
}

fn object(kind: &str, namespace: &str, name: &str) -> ObjectName {
    ObjectName { kind: kind.to_owned(), namespace: namespace.to_owned(), name: name.to_owned() }
}

/// `shop/deployment/web`.
fn qualified(ObjectName { kind, namespace, name }: &ObjectName) -> String {
    let name = super::text::kind_and_name(kind, name);
    if namespace.is_empty() { name } else { format!("{namespace}/{name}") }
}

/// Where a source's findings are shown. A path is from the top of the repository, or absolute if it is outside.
pub(crate) enum Site {
    File(String),
    /// The findings' lines are those of what was rendered from this file.
    Rendered(String),
    Stream,
}

/// By the source's name, for each source that has a finding.
pub(crate) type Sites<'a> = HashMap<&'a str, Site>;

/// The columns that a finding marks on its first line.
fn columns(finding: &Finding) -> Range<u32> {
    let marked = finding.excerpt.as_ref().and_then(|it| it.text.get(it.marked.start as usize..it.marked.end as usize));
    finding.column..finding.column.saturating_add(marked.unwrap_or_default().chars().count() as u32)
}

/// What happens, why, and the fix, a line each. Where `site` cannot show the finding's own line, that is quoted.
fn explanation(finding: &Finding, site: &Site) -> String {
    let place = match site {
        Site::File(_) => String::new(),
        _ => format!("{}:{}: {}", finding.file, finding.line, finding.marked_line()),
    };
    let parts = [("", &finding.message), ("Why: ", &finding.why), ("Fix: ", &finding.fix), ("At: ", &place)];
    let lines =
        parts.iter().filter(|(_, text)| !text.is_empty()).map(|(lead, text)| format!("{lead}{}", visible(text)));
    lines.collect::<Vec<_>>().join("\n")
}
