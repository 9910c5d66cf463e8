//! Questions that any manifests can be asked, and what must hold of the answers.

use policy_api::{
    AdvanceSimulation, CheckReport, CheckRequest, DiffRequest, Edit, Finding, FinishSimulation, HpaRequest,
    NumaRequest, ReadScenario, ResizeRangesRequest, ResizeRequest, SimulateRequest, Span, SpilloverRequest,
    StartSimulation, VpaRequest, WriteScenario,
};
use serde_json::json;

use crate::{FILE, Podfit};

/// HPA syncs, of all a simulation's runs together, after which it is left unfinished.
const STEPS: u32 = 2500;

pub fn check(podfit: &mut Podfit) -> Option<CheckReport> {
    podfit.ask(CheckRequest::default())
}

/// Hosts slice the text, and each excerpt, by these offsets.
pub fn assert_placed(findings: &[Finding], text: &str) {
    for finding in findings {
        assert!(lies_in(finding.span, text), "{finding:?}");
        assert!(finding.excerpt.iter().all(|excerpt| lies_in(excerpt.marked, &excerpt.text)), "{finding:?}");
        assert_applicable(&finding.edits, text);
    }
}

pub fn assert_applicable(edits: &[Edit], text: &str) {
    assert!(edits.iter().all(|edit| lies_in(edit.span, text)), "{edits:?}");
}

fn lies_in(span: Span, text: &str) -> bool {
    text.get(span.start as usize..span.end as usize).is_some()
}

pub fn simulate(podfit: &mut Podfit, request: SimulateRequest) {
    let points = request.points.or(Some(20));
    if podfit.ask(StartSimulation(SimulateRequest { points, ..request })).is_some()
        && podfit.ask(AdvanceSimulation { steps: STEPS }).is_some_and(|progress| progress.done)
    {
        podfit.ask(FinishSimulation {}).expect("a simulation that is done has a report");
    }
}

/// All but `check`, whose report says which workloads there are to ask about.
pub fn ask_the_rest(podfit: &mut Podfit, report: &CheckReport, text: &str) {
    for row in report.workloads.iter().take(2) {
        let target = json!({"kind": row.kind, "name": row.name, "namespace": row.namespace});
        let container = row.containers.last().map(|container| &container.name);
        let sizes = json!([{"container": container, "requests": {"cpu": "300m"}, "limits": {"memory": "5Gi"}}]);
        podfit.ask_json::<ResizeRequest>(json!({"target": target, "change": {"sizes": sizes}}));
        podfit.ask_json::<NumaRequest>(json!({"target": target}));
        // Each stop of a slider is a resize, so most inputs go without.
        if text.len().is_multiple_of(8) {
            let sliders = ["cpu", "memory"].map(|it| json!({"container": container, "resource": it, "moves": "both"}));
            podfit.ask_json::<ResizeRangesRequest>(json!({"target": target, "sliders": sliders}));
        }
    }
    podfit.ask_json::<ResizeRequest>(json!({"change": "scenario"}));
    podfit.ask(HpaRequest::default());
    podfit.ask_json::<HpaRequest>(json!({"usage": {"cpu": "90%"}}));
    podfit.ask_json::<VpaRequest>(json!({"usage": [{"text": "time,cpu,memory\n0,1,1Gi\n60,2,3Gi\n"}]}));
    let sweep = text.len().is_multiple_of(4).then(|| json!({"to": 8}));
    podfit.ask_json::<SpilloverRequest>(json!({"sweep": sweep}));
    simulate(podfit, SimulateRequest { duration: Some("30m".to_owned()), ..SimulateRequest::default() });

    let mut spec = podfit.ask(ReadScenario {}).map(|written| written.spec).unwrap_or_default();
    if let Some(fields) = spec.as_object_mut() {
        fields.insert("loads".to_owned(), json!([{"cpu": {"base": 2}}]));
    }
    if let Some(amendment) = podfit.ask(WriteScenario { spec }).filter(|amendment| amendment.file.is_some()) {
        assert_applicable(&amendment.edits, text);
    }

    podfit.load("other.yaml", [text.replace("0m", "5m").replace("Gi", "Mi").replace(": 2", ": 3").as_bytes()]);
    podfit.ask_json::<DiffRequest>(json!({"old": ["other.yaml"], "new": [FILE]}));
}
