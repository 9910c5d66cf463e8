//! Rule levels, suppressions and the `podfit/ignore` annotation.

use policy_api::{CheckRequest, OpenSource, Options, RuleLevel, Severity, SilencedBy, Suppression};

use crate::support::{FILE, Podfit, check, controller, object, pod, rules};

const ODD: &str = "resources: {requests: {memory: 400m}}";

fn ignoring(list: &str) -> String {
    format!("web, annotations: {{podfit/ignore: '{list}'}}")
}

#[test]
fn a_finding_names_its_object_and_field() {
    let finding = &check(pod("web", ODD)).findings[0];
    assert_eq!(finding.object.as_ref().map(|it| [&*it.kind, &it.namespace, &it.name]), Some(["Pod", "default", "web"]));
    assert!(finding.field.starts_with("spec.containers[0].resources.requests"), "{finding:?}");
}

#[test]
fn an_annotation_silences_its_own_objects_findings_only() {
    for list in ["odd-unit", "odd-*", "*", " team/rule,odd-unit, ", &"odd-unit ".repeat(100)] {
        let report = check(pod(&ignoring(list), ODD) + &pod("other", ODD));
        assert_eq!(rules(&report), ["odd-unit"], "{list}");
        assert_eq!((report.findings[0].line, report.silenced[0].line), (4, 2));
        assert_eq!(report.silenced[0].by, SilencedBy::Annotation);
    }
}

#[test]
fn it_may_stand_on_the_pod_template_and_covers_faults_of_the_text() {
    let deployment = controller("Deployment", "web", "replicas: 1, replicas: 1", ODD);
    assert_eq!(check(&deployment).findings.len(), 2);
    let annotated = "{annotations: {podfit/ignore: 'odd-unit,duplicate-key'}, labels:";
    assert_eq!(check(deployment.replace("{labels:", annotated)).findings, []);
}

#[test]
fn a_controllers_annotation_covers_its_pods() {
    let stuck = "spec: {containers: [{name: app, image: app}]}, \
        status: {phase: Running, conditions: [{type: PodResizePending, status: 'True', reason: Infeasible}]}";
    let owned = object("Pod", "web-0, ownerReferences: [{kind: StatefulSet, name: web, controller: true}]", stuck);
    let findings = |name: &str| check(controller("StatefulSet", name, "serviceName: web", "") + &owned);
    assert!(rules(&findings("web")).contains(&"resize-infeasible"));
    assert!(!rules(&findings(&ignoring("resize-infeasible"))).contains(&"resize-infeasible"));
}

#[test]
fn a_silenced_refusal_is_still_a_refusal() {
    let report = check(pod(&ignoring("invalid-spec"), "resources: {requests: {cpu: 2}, limits: {cpu: 1}}"));
    assert!(report.findings.is_empty() && !report.workloads[0].admitted);
}

#[test]
fn each_name_that_silences_nothing_is_reported() {
    let report = check(pod(&ignoring("odd-unit, vpa-floor, odd-units"), ODD));
    assert_eq!(rules(&report), ["unused-suppression"; 2]);
    assert!(report.findings[0].message.contains("vpa-floor"));
    assert_eq!(report.findings[1].fix, "Did you mean odd-unit?");
}

#[test]
fn a_name_is_not_called_unused_where_that_cannot_be_known() {
    let dumped = controller("Deployment", &format!("{}, generation: 3", ignoring("odd-unit")), "replicas: 1", "");
    assert_eq!(check(dumped).findings, []);
    assert_eq!(rules(&check(pod(&ignoring("invalid-spec"), "resource: {}"))), ["unknown-field"]);
    let off = Options { rules: [("odd-unit".to_owned(), RuleLevel::Off)].into(), ..Options::default() };
    let report = Podfit::with(pod(&ignoring("odd-unit"), ODD)).check(off);
    assert!(report.findings.is_empty() && report.silenced.is_empty());
}

#[test]
fn options_set_a_severity_and_silence_by_source() {
    let mut podfit = Podfit::with(pod("a", ODD));
    let only =
        |file: &str| Suppression { rules: vec!["*".into()], files: Some(vec![file.into()]), ..Suppression::default() };
    let report = podfit.load("b.yaml", pod("b", ODD)).check(Options {
        rules: [("odd-unit".to_owned(), RuleLevel::Error)].into(),
        suppressions: vec![only("none.yaml"), only(FILE)],
        ..Options::default()
    });
    assert_eq!(
        Vec::from_iter(report.findings.iter().map(|it| (&*it.file, it.severity))),
        [("b.yaml", Severity::Error)]
    );
    assert_eq!((report.silenced[0].by, &report.silenced[0].suppressions[..]), (SilencedBy::Config, &[1][..]));
}

#[test]
fn options_that_name_no_rule_are_refused() {
    let options = Options { rules: [("odd-units".to_owned(), RuleLevel::Off)].into(), ..Options::default() };
    let refusal = Podfit::default().ask(CheckRequest::from(options)).unwrap_err();
    assert!(refusal.message.ends_with("did you mean odd-unit?"));
}

#[test]
fn a_config_among_the_manifests_holds_unless_it_was_found_in_a_folder() {
    let config = "---\napiVersion: podfit/v1\nkind: Config\nkubeVersion: 1.34\nexclude:\nrules: {duplicate-key: off}
ignore: [{rules: [odd-unit], name: a}, {rules: [odd-unit], paths: [vendor]}]\n";
    let text = pod("a", ODD) + &pod("b", &format!("{ODD}, {ODD}")) + config;
    let report = check(&text);
    assert_eq!((&*report.header.kube_version, rules(&report), report.silenced.len()), ("1.34", vec!["odd-unit"], 1));

    let found = OpenSource { name: FILE.into(), discovered: true };
    assert_eq!(Podfit::default().load_chunks(found, [text.as_bytes()]).check(Options::default()).findings.len(), 3);
    for (good, bad) in [("duplicate-key", "no-such-rule"), ("exclude:", "excluded: []")] {
        let refusal = Podfit::with(text.replace(good, bad)).ask(CheckRequest::default()).unwrap_err();
        assert!(refusal.message.contains(bad.trim_end_matches(": []")), "{refusal}");
    }
}
