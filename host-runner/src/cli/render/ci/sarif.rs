//! SARIF 2.1.0.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use podfit::api::{Finding, RuleDoc, Severity};
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use super::{Digest, Site, Sites, columns, explanation, qualified};
use crate::identity::Identity;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(crate) fn log(digest: &Digest<'_>, sites: &Sites<'_>, docs: &[RuleDoc]) -> Value {
    let names = Vec::from_iter(digest.findings.iter().map(|finding| finding.rule.as_str()).collect::<BTreeSet<_>>());
    let rules: Vec<_> = names.iter().map(|name| rule(name, docs)).collect();
    let mut repeats = HashMap::new();
    let results = digest.findings.iter().map(|finding| {
        let site = &sites[finding.file.as_str()];
        json!({
            "ruleId": finding.rule,
            "ruleIndex": names.partition_point(|name| *name < finding.rule.as_str()),
            "level": level(finding.severity),
            "message": message(&explanation(finding, site)),
            "locations": [location(finding, site)],
            "partialFingerprints": {"podfit/v1": fingerprint(finding, &mut repeats)},
        })
    });
    let header = digest.header;
    let mut run = json!({
        "tool": {"driver": {"name": "podfit", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "properties": {
            "summary": digest.summary,
            "warnings": digest.warnings,
            "module": header.module,
            "kubeVersion": header.kube_version,
            "assumptions": header.assumptions,
        },
    });
    if !digest.is_whole {
        run["invocations"] = json!([{"executionSuccessful": false}]);
    }
    run["results"] = results.collect();
    let mut log = json!({"$schema": SCHEMA, "version": "2.1.0"});
    log["runs"] = Value::Array(vec![run]);
    log
}

/// A plugin's rule has only its name.
fn rule(name: &str, docs: &[RuleDoc]) -> Value {
    let Some(RuleDoc { severity, summary, text, .. }) = docs.iter().find(|doc| doc.name == name) else {
        return json!({"id": name, "shortDescription": {"text": name}});
    };
    let help = format!("{summary}\n\n{text}");
    json!({
        "id": name,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": format!("{summary} {}", text.split("\n\n").next().unwrap_or_default().replace('\n', " "))},
        "help": {"text": help, "markdown": help},
        "defaultConfiguration": {"level": level(*severity)},
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}

/// Even in plain text, SARIF reads `[text](target)` as a link and `{0}` as a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "] (").replace('{', "{{").replace('}', "}}")})
}

fn location(finding: &Finding, site: &Site) -> Value {
    let columns = columns(finding);
    let region = json!({"startLine": finding.line, "startColumn": columns.start, "endColumn": columns.end});
    let (path, region) = match site {
        Site::File(path) => (path.as_str(), region),
        Site::Rendered(path) => (path.as_str(), json!({"startLine": 1})),
        Site::Stream => (finding.file.trim_matches(['<', '>']), region),
    };
    let escaped = utf8_percent_encode(path.trim_start_matches('/'), ESCAPED_IN_A_PATH);
    let artifact = if Path::new(path).is_absolute() {
        json!({"uri": format!("file:///{escaped}")})
    } else {
        json!({"uri": escaped.to_string(), "uriBaseId": "%SRCROOT%"})
    };
    let mut location = json!({"physicalLocation": {"artifactLocation": artifact, "region": region}});
    if let Some(object) = &finding.object {
        location["logicalLocations"] =
            json!([{"name": object.name, "fullyQualifiedName": qualified(object), "kind": "resource"}]);
    }
    location
}

/// The same when lines move. Findings that are alike are numbered.
fn fingerprint<'a>(finding: &'a Finding, repeats: &mut HashMap<(&'a str, Identity), u32>) -> String {
    let identity = Identity::of(finding);
    let hash = Sha256::digest(json!(identity).to_string());
    let count = repeats.entry((&finding.file, identity)).and_modify(|count| *count += 1).or_insert(1);
    format!("{hash:.32x}:{count}")
}
