//! What kube-apiserver said of each ComputeClass and CapacityQuota.

use std::collections::BTreeSet;

use policy_api::Severity;
use serde::Deserialize;

use crate::harness::Differences;
use crate::support::check;

#[derive(Deserialize)]
pub(crate) struct Case {
    object: serde_json::Value,
    expect: Expect,
}

#[derive(Deserialize)]
struct Expect {
    allowed: bool,
    messages: BTreeSet<String>,
    #[serde(default)]
    warnings: BTreeSet<String>,
}

pub(crate) fn compare(Case { object, expect }: Case, differences: &mut Differences) {
    let findings = check(object.to_string()).findings;
    // Each cause starts with its field, and a message may hold the separator too.
    let quoted = |lead: &str| -> BTreeSet<String> {
        let quotes = findings.iter().filter_map(|finding| Some(finding.why.split_once(lead)?.1));
        let marked = |quote: &str| {
            let starts = ["spec", "metadata", "<nil>"].into_iter();
            starts.fold(quote.to_owned(), |quote, start| quote.replace(&format!("; {start}"), &format!("\n{start}")))
        };
        quotes.flat_map(|quote| marked(quote).lines().map(str::to_owned).collect::<Vec<_>>()).collect()
    };
    let messages = quoted("The server says: ");
    let is_refused = findings.iter().any(|it| it.severity == Severity::Error && it.why.contains("The server says: "));
    differences.compare("allowed", expect.allowed, !is_refused);
    differences.compare("messages", expect.messages, messages);
    if expect.allowed {
        differences.compare("warnings", expect.warnings, quoted("The server warns: "));
    }
}
