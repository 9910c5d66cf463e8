//! Edits to the input's text, and the questions that a Scenario can hold.

use policy_api::{
    AmendRequest, Amendment, Change, NodeOverrides, NumaRequest, ObjectName, Outcome, ReadScenario, ResizeRequest,
    SimulateRequest, Target, WriteScenario,
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{FILE, Podfit, object, pod, seeded};

const HEAD: &str = "apiVersion: podfit/v1\nkind: Scenario\n";

fn edited(text: &str, amendment: &Amendment) -> String {
    assert_eq!(amendment.file.as_deref(), Some(FILE));
    let mut text = text.to_owned();
    for edit in &amendment.edits {
        text.replace_range(edit.span.start as usize..edit.span.end as usize, &edit.replacement);
    }
    text
}

fn written(text: &str, spec: Value) -> String {
    let amendment = Podfit::with(text).ask(WriteScenario { spec: spec.clone() });
    let text = edited(text, &amendment.unwrap_or_else(|refusal| panic!("{refusal}\n{text}\n{spec}")));
    assert_eq!(Podfit::with(&text).ask(ReadScenario {}).unwrap().spec, spec, "{text}");
    text
}

#[test]
fn a_scenario_keeps_its_comments_and_layout() {
    let before = "spec:\n  # Three weeks.\n  duration: 21d # why\n  seed: 1\n  loads:\n    - workload: web # ours\n      cpu: {shape: daily, base: 3}\n# The end.\n";
    let after = "spec:\n  # Three weeks.\n  duration: 7d # why\n  loads:\n    - workload: web # ours\n      cpu: {shape: step, base: 3, peak: 900m}\n    - workload: api\n      trace: |\n        time,cpu\n        0,1\n  podStartup: 1m\n# The end.\n";
    let spec = json!({"duration": "7d", "podStartup": "1m", "loads": [
        {"workload": "web", "cpu": {"shape": "step", "base": 3, "peak": "900m"}},
        {"workload": "api", "trace": "time,cpu\n0,1\n"},
    ]});
    let whole = |spec: &str| format!("# é\n{}---\n{HEAD}{spec}", pod("web", ""));
    assert_eq!(written(&whole(before), spec.clone()), whole(after));
    assert_eq!(written(&whole(before).replace('\n', "\r\n"), spec), whole(after).replace('\n', "\r\n"));
}

#[test]
fn a_scenario_in_json_stays_json() {
    let text = "{\n  \"apiVersion\": \"podfit/v1\",\n  \"kind\": \"Scenario\",\n  \"spec\": {\n    \"seed\": 1,\n    \"now\": \"x\"\n  }\n}";
    let text = written(text, json!({"now": "x", "duration": "1d"}));
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap()["spec"]["duration"], "1d");
    assert!(text.contains("\n  \"kind\": \"Scenario\",\n"));
}

#[test]
fn an_input_without_a_scenario_gets_a_new_document() {
    let amendment = Podfit::with(pod("web", "")).ask(WriteScenario { spec: json!({"duration": "1d"}) }).unwrap();
    assert_eq!(amendment.file, None);
    assert_eq!(amendment.edits[0].replacement, format!("{HEAD}spec:\n  duration: 1d\n"));
}

#[test]
fn an_edit_that_would_change_an_alias_too_is_refused() {
    let text = format!("{HEAD}spec: &shared\n  now: a\nmetadata:\n  labels: *shared\n");
    let refusal = Podfit::with(&text).ask(WriteScenario { spec: json!({"now": "b"}) }).unwrap_err();
    assert!(refusal.message.contains("by hand"));

    let text = format!("{HEAD}metadata: {{labels: &shared {{now: a}}}}\nspec: *shared\n");
    assert!(written(&text, json!({"now": "b"})).contains("&shared {now: a}"));
}

fn any_spec() -> impl Strategy<Value = Value> {
    let texts = vec!["1", "500m", "", "a: b", "true", "- x", "é # no", "t,c\n0,1\n", "two\nlines", " lead\n", "[{}]\n"];
    let leaf = prop_oneof![prop::sample::select(texts).prop_map(Value::from), (0..3).prop_map(Value::from)];
    let map = |values| {
        prop::collection::btree_map(prop::sample::select(vec!["a", "b", "workload", "y"]), values, 0..4)
            .prop_map(|entries| entries.into_iter().collect::<Value>())
    };
    let value = leaf.prop_recursive(3, 16, 3, move |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from), map(inner)]
    });
    map(value.boxed())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_spec_can_be_turned_into_any_other(first in any_spec(), second in any_spec(), third in any_spec()) {
        for start in [format!("# kept\n{HEAD}"), format!("# kept\n{HEAD}spec: {first}\n"), format!("# kept\n{HEAD}spec:\n  a: 1")] {
            let text = [&first, &second, &third].into_iter().fold(start, |text, spec| written(&text, spec.clone()));
            prop_assert!(text.starts_with("# kept\n"));
        }
    }
}

#[test]
fn every_remedy_can_be_applied_and_then_gives_its_own_run() {
    let text = include_str!("../../../examples/ratchet.yaml").replace("21d", "8d");
    let request = SimulateRequest { points: Some(2), ..SimulateRequest::default() };
    let report = Podfit::with(&text).ask(request.clone()).unwrap();
    assert!(report.remedies.len() > 2);
    for remedy in report.remedies {
        let amend = AmendRequest { object: remedy.object, patch: remedy.patch, ..AmendRequest::default() };
        let cured = edited(&text, &Podfit::with(&text).ask(amend).unwrap());
        assert!(cured.starts_with("# The ratchet."));
        let again = Podfit::with(&cured).ask(SimulateRequest { first_run_only: true, ..request.clone() }).unwrap();
        assert_eq!(again.runs[0].summary.replica_hours, remedy.summary.replica_hours, "{}", remedy.title);
    }
}

#[test]
fn a_patch_for_another_version_is_made_only_where_its_fields_exist() {
    let text =
        "apiVersion: autoscaling/v1\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}\nspec:\n  maxReplicas: 3\n";
    let amend = |spec: &str| {
        let object =
            ObjectName { kind: "HorizontalPodAutoscaler".into(), namespace: "default".into(), name: "web".into() };
        let patch = format!("{{apiVersion: autoscaling/v2, spec: {spec}}}");
        Podfit::with(text).ask(AmendRequest { object, patch, ..AmendRequest::default() })
    };
    assert_eq!(edited(text, &amend("{maxReplicas: 9}").unwrap()), text.replace('3', "9"));
    assert!(amend("{metrics: []}").unwrap_err().message.contains("needs autoscaling/v2"));
}

#[test]
fn a_resize_can_be_left_to_the_scenario() {
    let sized = "resources: {requests: {cpu: 1}, limits: {cpu: 2}}";
    let resize = |resizes: &str, target: Target| {
        let scenario = object("Scenario", "s", &format!("spec: {{resizes: [{resizes}]}}"));
        let text = [pod("a", sized), pod("b", sized), scenario].concat();
        Podfit::with(text).ask(ResizeRequest { target, change: Change::Scenario, ..ResizeRequest::default() })
    };
    let both = "{workload: a, containers: {app: {requests: {cpu: 3}}}}, {workload: pod/b, containers: {app: {limits: {cpu: 3}}}}";
    assert_eq!(resize(both, Target::parse("a")).unwrap().outcome, Outcome::Rejected);
    let last = resize(both, Target::default()).unwrap();
    assert_eq!((last.target.name.as_str(), last.outcome), ("b", Outcome::InPlace));

    assert!(resize("{workload: a}", Target::parse("b")).unwrap_err().message.contains("say what to change"));
    assert!(resize("{workload: a, container: {}}", Target::default()).unwrap_err().message.contains("not understood"));
}

#[test]
fn the_scenario_sets_the_resource_managers_and_a_flag_overrides_it() {
    let scenario = object("Scenario", "s", "spec: {numa: {scope: container, podLevelResourceManagers: false}}");
    let mut podfit = Podfit::with([include_str!("../../../examples/numa.yaml"), &scenario].concat());
    let managers = podfit.ask(NumaRequest::default()).unwrap().managers;
    assert_eq!((managers.scope.as_str(), managers.pod_level), ("container", false));

    let overrides = NodeOverrides { scope: Some("pod".to_owned()), ..NodeOverrides::default() };
    assert_eq!(podfit.ask(NumaRequest { overrides, ..NumaRequest::default() }).unwrap().managers.scope, "pod");
}
