//! Patches, chart values and snippets from articles.

use policy_api::{CheckReport, OpenSource, Options, QosClass, Severity};

use crate::support::{FILE, Podfit, check, controller, object, pod, quota, rules};

const CONTAINERS: &str = "spec:\n  template:\n    spec:\n      containers:\n      - name: a\n";
const SIZES: &str = "        resources: {limits: {cpu: 1, memory: 1Gi}}\n";

fn in_folder(text: &str) -> CheckReport {
    let source = OpenSource { name: FILE.to_owned(), discovered: true };
    Podfit::default().load_chunks(source, text.as_bytes().chunks(3)).check(Options::default())
}

#[test]
fn a_kustomize_patch_is_an_excerpt_and_does_not_override_its_base() {
    let base = controller("Deployment", "web", "", "resources: {requests: {cpu: 1}}");
    for patch in [
        controller("Deployment", "web", "", "env: [{name: X, $patch: delete}]"),
        controller("Deployment", "web", "", "resources: {limits: {$patch: replace, cpu: 2}}"),
        controller("Deployment", "web", "strategy: {$retainKeys: [type], type: Recreate}", ""),
        controller("Deployment", "web", "", "$setElementOrder/env: [{name: X}]"),
        controller("Deployment", "web", "", "").replace("image: app, ", ""),
        object("Deployment", "web", "spec: {selector: {matchLabels: {app: web}}, replicas: 3}"),
    ] {
        let report = in_folder(&[quota("cpu: 9").as_str(), &base, &patch].concat());
        assert_eq!(rules(&report), ["fragment", "duplicate-object"], "{patch}");
        assert_eq!(report.quotas[0].used.get("cpu"), Some("1"));
    }
    assert_eq!(rules(&check(base.replace("image: app, ", ""))), ["invalid-spec"]);
}

#[test]
fn chart_values_that_have_a_kind_are_passed_over_in_a_folder() {
    let report = in_folder("kind: DaemonSet\nimage: {repository: x}\n");
    assert_eq!((report.workloads.len(), report.findings.len()), (0, 0));
    assert_eq!(rules(&in_folder(&pod("web", "").replace("apiVersion: v1, ", ""))), ["unknown-kind"]);
}

#[test]
fn a_line_of_dots_stands_for_omitted_text() {
    let head = "apiVersion: apps/v1\nkind: Deployment\n";
    for (text, line) in [
        (format!("{CONTAINERS}        ...\n{SIZES}"), 6),
        (format!("{CONTAINERS}        … # more\n{SIZES}"), 6),
        (format!("...\n{CONTAINERS}{SIZES}...\n"), 1),
        (format!("{head}...\n{CONTAINERS}...\n{SIZES}"), 3),
        (format!("{head}metadata:\n  ...\n{CONTAINERS}{SIZES}"), 4),
    ] {
        let report = check(&text);
        assert_eq!(
            (report.workloads[0].qos_class, rules(&report)),
            (Some(QosClass::Guaranteed), vec!["fragment"; 2]),
            "{text}"
        );
        let warning = report.findings.iter().find(|finding| finding.message.contains("omitted")).unwrap();
        assert_eq!((warning.severity, warning.line), (Severity::Warning, line), "{text}");
    }
    let text = format!("{CONTAINERS}        …\n{}", SIZES.replace("1Gi", "400m"));
    let span = check(&text).findings.pop().unwrap().span;
    assert_eq!(&text[span.start as usize..span.end as usize], "400m");
}

#[test]
fn dots_that_kubectl_accepts_mean_what_they_mean_to_it() {
    let whole = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n";
    for (rest, expected) in [
        ("    args:\n    - |\n      ...\n", vec![]),
        ("...\n...\n# the end\n", vec![]),
        ("...\nmetadata: {name: b}\nkind: Pod\n", vec!["lost-document"]),
        ("...\nSome notes.\n", vec!["lost-document"]),
    ] {
        let report = check(format!("{whole}{rest}"));
        assert_eq!((rules(&report), report.workloads[0].name.as_str()), (expected, "a"), "{rest}");
    }
}

#[test]
fn no_class_is_given_where_the_containers_are_left_out() {
    for text in [
        "initContainers:\n- {name: a, resources: {limits: {cpu: 1, memory: 1Gi}}}\n".to_owned(),
        object("Deployment", "web", "spec: {replicas: 3}"),
        controller("Deployment", "web", "", "$patch: delete"),
    ] {
        let report = check(text + &quota("cpu: 1"));
        let row = &report.workloads[0];
        assert_eq!((row.qos_class, rules(&report)), (None, vec!["fragment"]));
        assert_eq!(row.qos_reason, "Its class depends on the containers that are left out.");
    }
    let pod_level = check("spec: {resources: {limits: {cpu: 1, memory: 1Gi}}}");
    assert_eq!(pod_level.workloads[0].qos_class, Some(QosClass::Guaranteed));
}

#[test]
fn in_a_folder_an_empty_selector_is_left_for_kustomize_to_fill() {
    let base = controller("Deployment", "web", "", "").replace("matchLabels: {app: web}", "matchLabels: {}");
    assert_eq!((rules(&in_folder(&base)), rules(&check(&base))), (vec!["fragment"], vec!["invalid-spec"]));
}
