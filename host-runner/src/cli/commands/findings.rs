//! What `check` and `diff` do alike with their findings.

use std::collections::HashMap;
use std::path::Path;

use podfit::api::{FailOn, Finding, RulesRequest};
use podfit::{Engine, Limits};
use serde::Serialize;

use crate::args::FindingsFormat;
use crate::file::{File, Origin};
use crate::render::ci::{Digest, Site, Sites, github, junit, sarif};
use crate::status::{Failure, Status};
use crate::{output, paths};

pub(super) fn status(findings: &[Finding], fail_on: FailOn) -> Status {
    if findings.iter().any(|finding| fail_on.covers(finding.severity)) { Status::Trouble } else { Status::Fine }
}

/// Writes a format that is for programs.
pub(super) fn write(
    format: FindingsFormat,
    report: &impl Serialize,
    digest: &Digest<'_>,
    files: &[File],
    fail_on: FailOn,
) -> Result<(), Failure> {
    match format {
        FindingsFormat::Sarif => {
            let rules = Engine::new()?.session(Limits::default()).ask(RulesRequest::default())?.rules;
            output::json(&sarif::log(digest, &sites(digest, files), &rules))
        }
        FindingsFormat::Junit => output::bytes(&junit::report(digest, &sites(digest, files), fail_on)),
        FindingsFormat::Github => output::plain(&github::commands(digest, &sites(digest, files))),
        FindingsFormat::Yaml => output::yaml(report),
        _ => output::json(report),
    }
}

/// A forge knows a file by its path from the top of the repository, wherever podfit is run.
fn sites<'a>(digest: &Digest<'a>, files: &[File]) -> Sites<'a> {
    let top = paths::repository().unwrap_or_else(|| paths::absolute(Path::new(".")));
    let from_top = |path: &Path| {
        let whole = paths::absolute(path);
        paths::portable(whole.strip_prefix(&top).unwrap_or(&whole))
    };
    let files: HashMap<_, _> = files.iter().map(|file| (file.name.as_str(), file)).collect();
    let site = |name: &str| match files.get(name).map(|file| (&file.origin, &file.path)) {
        Some((Origin::Disk { .. }, path)) => Site::File(from_top(path)),
        Some((Origin::Rendered { from }, _)) => Site::Rendered(from_top(from)),
        // The config is no source, and may have findings.
        None if Path::new(name).is_file() => Site::File(from_top(Path::new(name))),
        _ => Site::Stream,
    };
    let mut sites = Sites::new();
    for finding in digest.findings {
        sites.entry(&finding.file).or_insert_with(|| site(&finding.file));
    }
    sites
}
