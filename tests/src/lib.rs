//! What the two sides of the parity test share: the cases of `tests/parity.json`, and the recording that the
//! wasmtime side leaves for the Chromium side to compare with.

use std::collections::BTreeMap;

use policy_api::{
    CheckReport, DiffReport, HpaReport, NumaReport, ReleasesReport, Reply, Request, ResizeReport, RulesReport,
    SCHEMA_VERSION, SimulateReport, SimulationProgress, SpilloverReport, VpaReport,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// From the repository's root, as every path here is.
pub const RECORDING: &str = "target/parity/wasmtime.json";
pub const SOURCE_NAME: &str = "input.yaml";
const EACH_EXAMPLE: &str = "examples/*.yaml";

/// One source, and the requests that are sent about it.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    /// Follows `text` in the source. `examples/*.yaml` repeats the case for each example.
    pub file: Option<String>,
    #[serde(default)]
    text: String,
    /// Puts a comment of this many bytes first, so that a chunk ends inside the manifest.
    #[serde(default)]
    padding: usize,
    #[serde(default)]
    utf16: bool,
    pub requests: Vec<Exchange>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exchange {
    pub send: Value,
    /// Values in the report, by JSON pointer.
    #[serde(default)]
    expect: BTreeMap<String, Value>,
    /// The reply is an error, and its message holds this.
    unanswerable: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Recording {
    /// The module's SHA-256.
    pub module: String,
    /// A browser cannot list a folder.
    pub examples: Vec<String>,
    /// Untouched, in the order of the requests.
    pub replies: Vec<String>,
}

pub fn cases(examples: &[String]) -> Vec<Case> {
    let cases: Vec<Case> = serde_json::from_str(include_str!("../parity.json")).expect("parity.json lists cases");
    let expand = |case: Case| {
        if case.file.as_deref() != Some(EACH_EXAMPLE) {
            return vec![case];
        }
        examples.iter().map(|file| Case { name: file.clone(), file: Some(file.clone()), ..case.clone() }).collect()
    };
    cases.into_iter().flat_map(expand).collect()
}

impl Case {
    /// The bytes to load, given the contents of `file`.
    pub fn source(&self, file: &str) -> Vec<u8> {
        let comment = if self.padding == 0 { String::new() } else { format!("{}\n", "#".repeat(self.padding - 1)) };
        let text = format!("{comment}{}{file}", self.text);
        if self.utf16 {
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else {
            text.into_bytes()
        }
    }
}

impl Exchange {
    /// Two hosts that failed alike would agree too, so each reply must be the kind of answer that was asked for.
    pub fn assert_answered(&self, case: &Case, reply: &[u8]) {
        let context = format!("{}: {} gave {}", case.name, self.send, String::from_utf8_lossy(reply));
        let reply: Reply<Value> = serde_json::from_slice(reply).expect(&context);
        let report = match (reply, &self.unanswerable) {
            (Reply::Ok(report), None) => report,
            (Reply::Error(error), Some(part)) if error.message.contains(part) => return,
            _ => panic!("{context}"),
        };
        for (pointer, expected) in &self.expect {
            assert_eq!(report.pointer(pointer), Some(expected), "{pointer} in {context}");
        }
        let (header, substance) = match Request::deserialize(&self.send).expect(&context) {
            Request::Check(_) | Request::CheckWith(_) => {
                CheckReport::deserialize(&report).map(|it| (it.header, it.workloads.len()))
            }
            Request::Resize(_) => ResizeReport::deserialize(&report).map(|it| (it.header, it.stages.len())),
            Request::Diff(_) | Request::DiffWith(_) => {
                DiffReport::deserialize(&report).map(|it| (it.header, it.changes.len()))
            }
            Request::Rules(_) => RulesReport::deserialize(&report).map(|it| (it.header, it.rules.len())),
            Request::Numa(_) => NumaReport::deserialize(&report).map(|it| (it.header, it.numa_nodes.len())),
            Request::Hpa(_) => HpaReport::deserialize(&report).map(|it| (it.header, it.autoscalers.len())),
            Request::Vpa(_) => VpaReport::deserialize(&report).map(|it| (it.header, it.containers.len())),
            Request::Spillover(_) => SpilloverReport::deserialize(&report).map(|it| (it.header, it.steps.len())),
            Request::Simulate(_) | Request::FinishSimulation(_) => {
                SimulateReport::deserialize(&report).map(|it| (it.header, it.runs.len()))
            }
            Request::StartSimulation(_) | Request::AdvanceSimulation(_) => {
                let progress = SimulationProgress::deserialize(&report).expect(&context);
                return assert!((0.0..=1.0).contains(&progress.fraction), "{context}");
            }
            Request::Releases(_) => {
                let listed = ReleasesReport::deserialize(&report).expect(&context);
                return assert!(listed.releases.iter().any(|release| !release.gates.is_empty()), "{context}");
            }
            _ => return assert!(!self.expect.is_empty(), "this answer is no report, so it needs `expect`: {context}"),
        }
        .expect(&context);
        assert_eq!(header.schema_version, SCHEMA_VERSION, "{context}");
        assert!(substance > 0, "the report is empty: {context}");
    }
}
