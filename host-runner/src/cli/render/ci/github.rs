//! Workflow commands, which GitHub Actions shows as annotations.

use podfit::api::{Finding, Severity};

use super::{Digest, Site, Sites, columns, explanation};
use crate::render::text::release;
use crate::render::visible::visible;

pub(crate) fn commands(digest: &Digest<'_>, sites: &Sites<'_>) -> String {
    let findings = digest.findings.iter().map(|finding| command(finding, &sites[finding.file.as_str()]));
    let warnings =
        digest.warnings.iter().map(|warning| format!("::warning title=podfit::{}\n", data(&visible(warning))));
    findings.chain(warnings).chain([format!("{} {}\n", digest.summary, release(digest.header))]).collect()
}

fn command(finding: &Finding, site: &Site) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    };
    let place = match (site, finding.line, columns(finding)) {
        (Site::File(path), line, columns) => {
            format!(
                "file={},line={line},endLine={line},col={},endColumn={},",
                property(path),
                columns.start,
                columns.end
            )
        }
        (Site::Rendered(path), ..) => format!("file={},", property(path)),
        (Site::Stream, ..) => String::new(),
    };
    format!("::{level} {place}title=podfit {}::{}\n", property(&finding.rule), data(&explanation(finding, site)))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&visible(text)).replace(':', "%3A").replace(',', "%2C")
}
