//! Small inputs on which fuzzing, extreme values or everyday slips found a fault.

use policy_api::{NumaRequest, WriteScenario};

use crate::support::{Podfit, check, controller, mended, object, pod, rules};

#[test]
fn text_of_any_indentation_can_be_edited() {
    let indent = " ".repeat(70_000);
    let head = "apiVersion: autoscaling.x-k8s.io/v1beta1\nkind: CapacityQuota\nmetadata: {name: cap}";
    let text = format!("{head}\nspec:\n  limits: {{resources: {{cpu: 8}}}}\n  selector:\n{indent}a: b\n");
    let report = check(&text);
    let finding = report.findings.iter().find(|finding| !finding.edits.is_empty()).unwrap();
    assert!(mended(&text, finding).ends_with(&format!("matchLabels:\n{indent}  a: b\n")));

    let mut podfit = Podfit::with(format!("apiVersion: podfit/v1\nkind: Scenario\nspec:\n{indent}seed: 1\n"));
    let amendment = podfit.ask(WriteScenario { spec: serde_json::json!({"seed": 1, "duration": "1h"}) }).unwrap();
    assert!(amendment.edits[0].replacement.starts_with(&format!("\n{indent}duration: 1h")));
}

#[test]
fn an_object_in_a_namespace_that_cannot_exist_is_refused() {
    for namespace in ["Shop", "shop.", " shop "] {
        let name = format!("web, namespace: '{namespace}'");
        for text in [
            pod(&name, ""),
            controller("Deployment", &name, "", ""),
            object("LimitRange", &name, "spec: {limits: [{type: Container, max: {cpu: 1}}]}"),
            object("ResourceQuota", &name, "spec: {hard: {pods: 1}}"),
        ] {
            let report = check(&text);
            assert_eq!(rules(&report), ["invalid-spec"], "{text}");
            assert!(report.findings[0].message.contains(&format!("namespaces {namespace:?} not found")));
            assert!(report.workloads.iter().all(|row| !row.admitted));
        }
    }
}

#[test]
fn numa_says_that_a_document_is_left_out() {
    let text = format!("kind: KubeletConfiguration\nfeatureGates:\n\ta: true\n{}", pod("web", ""));
    let report = Podfit::with(text).ask(NumaRequest::default()).unwrap();
    assert!(report.header.assumptions.iter().any(|it| it.starts_with("A document of input.yaml cannot be read")));
}
