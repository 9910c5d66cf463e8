//! What `kubectl create` made of forms that people write.

use std::collections::BTreeMap;

use policy_api::{QosClass, Severity, WorkloadReport};
use serde::Deserialize;

use crate::harness::Differences;
use crate::sizes::Resources;
use crate::support::{Podfit, release};

/// These cases name no release. They were recorded with this one's kubectl and API server.
const RELEASE: &str = "1.34";

#[derive(Deserialize)]
pub(crate) struct Case {
    text: String,
    encoding: Encoding,
    expect: Expect,
}

#[derive(Deserialize)]
enum Encoding {
    #[serde(rename = "utf-8")]
    Utf8,
    #[serde(rename = "utf-16-le")]
    Utf16Le,
    #[serde(rename = "utf-16-be")]
    Utf16Be,
}

#[derive(Deserialize)]
struct Expect {
    accepted: bool,
    messages: Vec<String>,
    pods: Vec<Pod>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pod {
    name: String,
    qos_class: Option<QosClass>,
    resources: BTreeMap<String, Resources<String>>,
}

impl From<&WorkloadReport> for Pod {
    fn from(row: &WorkloadReport) -> Self {
        let containers = row.containers.iter().map(|c| (c.name.clone(), Resources::new(&c.requests, &c.limits)));
        Self { name: row.name.clone(), qos_class: row.qos_class, resources: containers.collect() }
    }
}

pub(crate) fn compare(Case { text, encoding, expect }: Case, differences: &mut Differences) {
    let bytes = match encoding {
        Encoding::Utf8 => text.into_bytes(),
        Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    };
    let report = Podfit::with(bytes).check(release(RELEASE));
    let errors = report.findings.iter().filter(|finding| finding.severity == Severity::Error);
    let errors: Vec<_> = errors.map(|finding| &finding.message).collect();
    let admitted: Vec<_> = report.workloads.iter().filter(|row| row.admitted).map(Pod::from).collect();
    let accepted = errors.is_empty() && !admitted.is_empty() && admitted.len() == report.workloads.len();
    if accepted != expect.accepted {
        differences.add("accepted, and the errors", (expect.accepted, &expect.messages), (accepted, errors));
    }
    if expect.accepted {
        differences.compare("pods", expect.pods, admitted);
    } else if !expect.pods.iter().all(|pod| admitted.contains(pod)) {
        differences.add("the pods created despite the error", expect.pods, admitted);
    }
}
