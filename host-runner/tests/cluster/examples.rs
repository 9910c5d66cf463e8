//! Every rule's example, through a snapshot and through the webhook's cache. Neither may lose what the rule needs.

use std::collections::BTreeSet;

use podfit::api::{
    CacheEvent, CacheUpdate, CheckRequest, Deny, Question, Reply, Request, ReviewRequest, RulesRequest, Severity,
    StartWebhook, TrimRequest,
};
use podfit::{Engine, Limits, Session, Source};
use serde::Deserialize;
use serde_json::{Value, json};

/// How the names of those rules begin.
const NOT_FOR_THE_WEBHOOK: &[&str] = &[
    // The API server has dealt with these first.
    "deprecated-version",
    "invalid-capacity-object",
    "invalid-quantity",
    "invalid-spec",
    "unknown-field",
    "unknown-kind",
    "wrong-type",
    // These are about the input as a whole, a status, or a kind that is not reviewed.
    "best-effort-memory-policy",
    "checkpoint-downgrade",
    "duplicate-object",
    "generation-lags",
    "hpa-metrics-unavailable",
    "limit-range-conflict",
    "rbac-",
    "resize-",
    "unused-suppression",
];

pub(crate) struct Module(Session);

impl Module {
    pub(crate) fn new() -> Self {
        Self(Engine::new().unwrap().session(Limits::default()))
    }

    pub(crate) fn ask<Q: Question>(&mut self, question: Q) -> Q::Answer {
        let request: Request = question.into();
        let reply = self.0.request_bytes(&serde_json::to_vec(&request).unwrap()).unwrap();
        serde_json::from_slice::<Reply<Q::Answer>>(&reply).unwrap().into_result().unwrap()
    }

    fn load(&mut self, text: String) {
        self.0.load(Source::bytes("input", text)).unwrap();
    }

    /// The rule and message of each finding.
    fn check(&mut self, text: String) -> BTreeSet<(String, String)> {
        self.load(text);
        self.ask(CheckRequest::default()).findings.into_iter().map(|finding| (finding.rule, finding.message)).collect()
    }
}

fn documents<'a>(objects: impl IntoIterator<Item = &'a Value>) -> String {
    objects.into_iter().map(|object| format!("---\n{object}\n")).collect()
}

/// Those whose fault is in whole objects, and not in their text.
fn examples(module: &mut Module) -> Vec<(String, Vec<Value>)> {
    let rules = module.ask(RulesRequest::default()).rules;
    let example = |text: &str| -> Option<Vec<Value>> {
        let yaml = text.split_once("```yaml\n")?.1.split_once("```")?.0;
        let objects = serde_yaml::Deserializer::from_str(yaml).map(|document| Value::deserialize(document).ok());
        objects.map(|object| object.filter(|it| it["kind"].is_string() && it["apiVersion"].is_string())).collect()
    };
    let mut examples: Vec<_> = rules.into_iter().filter_map(|rule| Some((rule.name, example(&rule.text)?))).collect();
    examples.retain(|(name, objects)| module.check(documents(objects)).iter().any(|(rule, _)| rule == name));
    assert!(examples.len() > 60, "{}", examples.len());
    examples
}

#[test]
fn a_snapshot_of_each_example_has_the_same_findings() {
    let mut module = Module::new();
    // No cluster holds either.
    let can_be_stored = |rule: &str| !["duplicate-object", "wrong-type"].contains(&rule);
    for (rule, objects) in examples(&mut module).into_iter().filter(|(rule, _)| can_be_stored(rule)) {
        let trimmed = objects.iter().map(|object| module.ask(TrimRequest { page: object.to_string() }).yaml).collect();
        assert_eq!(module.check(trimmed), module.check(documents(&objects)), "{rule}");
    }
}

#[test]
fn the_webhook_finds_in_each_example_what_check_does() {
    let mut module = Module::new();
    let mut missed = Vec::new();
    for (rule, objects) in examples(&mut module) {
        let is_context = |object: &Value| object["kind"] == "Scenario" || object["kind"] == "KubeletConfiguration";
        let (context, mut objects): (Vec<_>, Vec<_>) = objects.into_iter().partition(is_context);
        let unnamespaced =
            ["Node", "Namespace", "ComputeClass", "CapacityQuota", "NodePool", "PriorityClass", "RuntimeClass"];
        for object in objects.iter_mut().filter(|object| !unnamespaced.iter().any(|kind| object["kind"] == *kind)) {
            object["metadata"]["namespace"] = object["metadata"]["namespace"].as_str().unwrap_or("default").into();
        }
        module.load(documents(&context));
        // Each object in turn comes last.
        let is_found = objects.iter().any(|last| {
            let deny = Deny { severity: Some(Severity::Info), ..Deny::default() };
            let start = Request::from(StartWebhook { deny, ..StartWebhook::default() });
            if module.0.request_bytes(&serde_json::to_vec(&start).unwrap()).unwrap().starts_with(br#"{"error"#) {
                return false;
            }
            for other in objects.iter().filter(|other| !std::ptr::eq(*other, last)) {
                let kind = other["kind"].as_str().unwrap().to_owned();
                module.ask(CacheUpdate { kind, event: CacheEvent::Put(other.to_string()) });
            }
            let request = json!({"uid": "1", "operation": "CREATE", "object": last});
            let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
            module.ask(ReviewRequest { review: review.to_string() }).rules.contains(&rule)
        });
        missed.extend((!is_found && !NOT_FOR_THE_WEBHOOK.iter().any(|start| rule.starts_with(start))).then_some(rule));
    }
    assert_eq!(missed, [""; 0]);
}
