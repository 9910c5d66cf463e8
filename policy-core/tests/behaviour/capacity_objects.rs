//! What `check` says of a ComputeClass or a CapacityQuota that the API server refuses, and of parts of one.

use policy_api::{Finding, Severity};

use crate::support::{check, mended, rules};

pub(crate) fn class(name: &str, spec: &str) -> String {
    format!("---\napiVersion: cloud.google.com/v1\nkind: ComputeClass\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n")
}

pub(crate) fn quota(name: &str, selector: &str, limits: &str) -> String {
    format!(
        "---\napiVersion: autoscaling.x-k8s.io/v1beta1\nkind: CapacityQuota\nmetadata: {{name: {name}}}\nspec:\n  \
         selector: {{{selector}}}\n  limits:\n    resources:\n      {limits}\n"
    )
}

pub(crate) const N4: &str = "matchLabels: {cloud.google.com/machine-family: n4}";

/// The one error, and the text that it points at.
fn refusal(text: &str) -> (Finding, &str) {
    let errors: Vec<_> = check(text).findings.into_iter().filter(|it| it.severity == Severity::Error).collect();
    let [error] = &errors[..] else { panic!("{errors:#?}") };
    (error.clone(), &text[error.span.start as usize..error.span.end as usize])
}

#[test]
fn a_limit_that_is_not_spelt_as_an_integer_is_mended_to_one_that_is_accepted() {
    for (typed, accepted) in [
        ("cpu: 8000m", "cpu: 8"),
        ("cpu: 8500m", "cpu: 8"),
        ("cpu: 8.5", "cpu: 8"),
        ("cpu: \"10.0\"", "cpu: \"10\""),
        ("cpu: 8 cores", "cpu: 8"),
        ("memory: 1.5Gi", "memory: 1536Mi"),
        ("memory: 3.67Gi", "memory: 3758Mi"),
        ("memory: 128GB", "memory: 128G"),
        ("memory: 100Ti", "memory: 109951162777600"),
    ] {
        let text = quota("n4", N4, typed);
        let after = mended(&text, &refusal(&text).0);
        assert_eq!(after, quota("n4", N4, accepted));
        assert!(check(after).findings.iter().all(|it| it.severity != Severity::Error), "{typed}");
    }
}

#[test]
fn a_limit_with_no_sure_meaning_has_no_mechanical_fix() {
    for typed in ["cpu: 500m", "cpu: -1", "memory: 512m", "cpu: unlimited", "cpu: \"1e30\""] {
        assert_eq!(refusal(&quota("n4", N4, typed)).0.edits, [], "{typed}");
    }
}

#[test]
fn an_unfilled_variable_is_called_one() {
    for text in [quota("n4", N4, "cpu: ${CORES}"), class("a", "priorities: [{minCores: '${CORES}'}]")] {
        let (error, at) = refusal(&text);
        assert_eq!((error.rule.as_str(), at.trim_matches('\'')), ("unrendered-template", "${CORES}"));
    }
    assert!(refusal(&class("a", "priorities: [{gpu: {count: GPU_COUNT}}]")).0.fix.contains("placeholder"));
}

#[test]
fn labels_directly_under_selector_would_cover_the_whole_cluster() {
    let (error, _) = refusal(&quota("n4", "cloud.google.com/machine-family: n4", "cpu: 8"));
    assert!(error.why.contains("covers the whole cluster") && error.fix.contains("`matchLabels`"), "{error:?}");
    let (error, _) = refusal(&quota("n4", &format!("{N4}, team: ml"), "cpu: 8"));
    assert!(error.why.contains("more nodes than were meant"), "{error:?}");
}

#[test]
fn labels_directly_under_selector_are_moved_in_one_edit() {
    let flow = quota("n4", "cloud.google.com/machine-family: n4", "cpu: 8");
    assert_eq!(mended(&flow, &refusal(&flow).0), quota("n4", N4, "cpu: 8"));

    let block = |selector: &str| quota("n4", "", "cpu: 8").replace(" {}", selector).replace('\n', "\r\n");
    let text = block("\n    team: ml # ours\n    tier: gold");
    let findings = check(&text).findings;
    let mends: Vec<_> = findings.iter().filter(|it| !it.edits.is_empty()).map(|it| mended(&text, it)).collect();
    assert_eq!(mends, [block("\n    matchLabels:\n      team: ml # ours\n      tier: gold")]);

    assert_eq!(refusal(&quota("n4", &format!("{N4}, team: ml"), "cpu: 8")).0.edits, []);
}

#[test]
fn a_rule_across_rungs_points_at_the_rung_that_breaks_it() {
    let text = class("a", "priorities: [{machineFamily: n4, priorityScore: 5}, {machineFamily: c4}]");
    assert_eq!(refusal(&text).1, "{machineFamily: c4}");
}

#[test]
fn a_misspelt_field_or_choice_is_mended() {
    for (typed, meant) in [("nodePools", "nodepools"), ("scaleUpAnyway", "ScaleUpAnyway")] {
        let right = class("a", "priorities: [{nodepools: [a]}], whenUnsatisfiable: ScaleUpAnyway");
        let text = right.replace(meant, typed);
        assert_eq!(mended(&text, &refusal(&text).0), right);
    }
}

#[test]
fn what_a_cluster_has_stored_is_not_refused_for_a_newer_field() {
    let text =
        class("a, uid: x", "priorities: [{machineFamily: n4, warmth: 3}], nodePoolAutoCreation: {enabled: true}");
    assert_eq!(rules(&check(text)), [""; 0]);
}

#[test]
fn parts_of_a_class_or_a_quota_are_told_by_their_shape() {
    for (text, kind) in [
        ("- machineFamily: n4\n- machineFamily: c4\n", "ComputeClass"),
        ("priorities:\n- machineFamily: n4\n", "ComputeClass"),
        ("spec:\n  priorities:\n  - nodepools: [a]\n", "ComputeClass"),
        ("selector:\n  matchLabels: {a: b}\nlimits:\n  resources: {cpu: 8}\n", "CapacityQuota"),
        ("spec:\n  limits:\n    resources: {cpu: 8}\n", "CapacityQuota"),
        ("limits: {cpu: 8}\n", "Pod"),
    ] {
        let findings = check(text).findings;
        assert!(findings.iter().any(|it| it.message.ends_with(&format!("part of a {kind}"))), "{findings:#?}");
        assert!(findings.iter().all(|it| it.severity != Severity::Error), "{findings:#?}");
    }
    assert_eq!(refusal("- machineFamily: n4\n  minCores: -1\n").1, "-1");
    assert!(refusal("selector:\n  matchLabels: {a: b}\nlimits: {cpu: 8}\n").0.fix.contains("`resources`"));
}
