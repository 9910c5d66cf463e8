//! Each rule's documentation is true, and a mechanical fix gives a valid result.

use policy_api::{RuleDoc, RulesRequest};

use crate::support::{Podfit, check, controller, mended, object, pod, rules};

fn examples() -> Vec<(RuleDoc, String)> {
    let all = Podfit::default().ask(RulesRequest::default()).unwrap().rules;
    let example =
        |rule: &RuleDoc| rule.text.split_once("```yaml\n")?.1.split_once("```").map(|(yaml, _)| yaml.to_owned());
    all.into_iter().map(|rule| example(&rule).map(|yaml| (rule.clone(), yaml)).expect(&rule.name)).collect()
}

#[test]
fn every_example_gives_its_finding_with_a_reason_and_a_fix() {
    for (rule, yaml) in examples() {
        let report = check(&yaml);
        let finding = report.findings.iter().find(|finding| finding.rule == rule.name);
        let finding = finding.unwrap_or_else(|| panic!("{} gave {:?}", rule.name, rules(&report)));
        assert!(!finding.why.is_empty() && !finding.fix.is_empty(), "{finding:?}");
        let excerpt = finding.excerpt.as_ref().unwrap();
        let marked = &excerpt.text[excerpt.marked.start as usize..excerpt.marked.end as usize];
        assert!(yaml[finding.span.start as usize..].starts_with(marked), "{finding:?}");
    }
}

#[test]
fn every_mechanical_fix_clears_its_finding_and_adds_no_other() {
    let mut fixed = 0;
    for (rule, yaml) in examples() {
        let before = check(&yaml);
        let Some(finding) = before.findings.iter().find(|f| f.rule == rule.name && !f.edits.is_empty()) else {
            continue;
        };
        let after = check(mended(&yaml, finding));
        assert!(!rules(&after).contains(&rule.name.as_str()), "{}", mended(&yaml, finding));
        assert!(
            after
                .findings
                .iter()
                .all(|f| f.severity == policy_api::Severity::Info || rules(&before).contains(&f.rule.as_str()))
        );
        fixed += 1;
    }
    assert!(fixed >= 6, "only {fixed} examples have a mechanical fix");
}

/// The text after the fix of its first finding, if that has one.
fn fixed(text: &str) -> Option<String> {
    Some(&check(text).findings[0]).filter(|finding| !finding.edits.is_empty()).map(|finding| mended(text, finding))
}

#[test]
fn a_key_is_renamed_only_to_a_field_that_can_hold_its_value() {
    for (typed, meant) in [
        ("port: 8080", None),
        ("port: [8080]", None),
        ("port: [{containerPort: 8080}]", Some("ports: [{containerPort: 8080}]")),
        ("arg: --verbose", None),
        ("resource: {cpu: 1}", None),
        ("resource: {limit: {cpu: 1}}", Some("resources: {limit: {cpu: 1}}")),
    ] {
        let web = |container| controller("Deployment", "web", "", container);
        assert!(check(web(typed)).findings[0].fix.starts_with("Did you mean"), "{typed}");
        assert_eq!(fixed(&web(typed)), meant.map(web), "{typed}");
    }
    let spec =
        "spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 3, targetCPUUtilizationPercentage: 60}";
    let hpa = object("HorizontalPodAutoscaler", "web", spec).replace("v1", "autoscaling/v1");
    assert_eq!(fixed(&hpa.replace("Utilization", "Utilisation")), Some(hpa));
}

#[test]
fn a_value_is_retyped_only_as_one_that_is_accepted() {
    let web = |spec| controller("Deployment", "web", spec, "");
    assert_eq!(fixed(&web("replicas: '3'")), Some(web("replicas: 3")));
    for text in [
        web("replicas: 'true'"),
        web("replicas: '3000000000'"),
        web("paused: '1'"),
        pod("web", "resources: {limits: {memory: '1e3'}}"),
    ] {
        assert_eq!(fixed(&text), None, "{text}");
    }
}

#[test]
fn an_unknown_rule_lists_the_known_ones() {
    let error = Podfit::default().ask(RulesRequest { name: Some("quota".into()) }).unwrap_err();
    assert!(error.choices.contains(&"quota-exceeded".to_owned()));
}
