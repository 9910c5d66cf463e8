//! From bytes to objects.

use policy_api::{CheckReport, OpenSource, Options, QosClass, RemoveSource};
use proptest::prelude::*;

use crate::support::{FILE, Podfit, check, controller, object, pod, rules, seeded};

const BLOCK_POD: &str =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n  - name: app\n    image: app\n";

fn in_chunks(bytes: &[u8], size: usize, discovered: bool) -> CheckReport {
    let source = OpenSource { name: FILE.to_owned(), discovered };
    Podfit::default().load_chunks(source, bytes.chunks(size)).check(Options::default())
}

fn names(report: &CheckReport) -> Vec<&str> {
    report.workloads.iter().map(|workload| workload.name.as_str()).collect()
}

fn json_pod(name: &str, kind: &str, cpu: &str) -> String {
    let padding = "x}]\\\"".repeat(2000);
    format!(
        r#"{{{kind}"metadata": {{"name": "{name}", "annotations": {{"a": "{padding}"}}}},
"spec": {{"containers": [{{"name": "app", "image": "app", "resources": {{"limits": {{"cpu": "{cpu}"}}}}}}]}}}}"#
    )
}

#[test]
fn a_broken_document_has_its_line_and_the_rest_are_judged() {
    let report =
        check(format!("{}---\nkind: Pod\nmetadata:\n  name: a\n name: b\n{}", pod("first", ""), pod("last", "")));
    assert_eq!(names(&report), ["first", "last"]);
    assert_eq!((rules(&report), report.findings[0].line), (vec!["syntax-error"], 7));
}

#[test]
fn a_cut_off_json_value_does_not_swallow_the_next() {
    let line = |name| json_pod(name, r#""apiVersion": "v1", "kind": "Pod", "#, "1").replace('\n', " ");
    let report = check(format!("{}\n{}\n{}\n", line("a"), &line("b")[..60], line("c")));
    assert_eq!((names(&report), rules(&report)), (vec!["a", "c"], vec!["syntax-error"]));
}

#[test]
fn a_long_list_is_read_item_by_item_whatever_the_chunks_and_wherever_its_kind_stands() {
    let items: Vec<_> =
        (0..300).map(|n| json_pod(&format!("p{n}"), "", if n == 290 { "1 core" } else { "1" })).collect();
    let block: String = items.iter().map(|item| format!("- {}\n", item.replace('\n', "\n  "))).collect();
    for (text, line) in [
        (format!("{{\"apiVersion\": \"v1\", \"items\": [\n{}\n], \"kind\": \"PodList\"}}", items.join(",\n")), 583),
        (format!("{{\"kind\": \"PodList\", \"apiVersion\": \"v1\", \"items\": [\n{}]}}", items.join(",\n")), 583),
        (format!("apiVersion: v1\nitems:\n{block}kind: PodList\n"), 584),
    ] {
        let text = format!("{text}\n{}", pod("after", ""));
        let report = in_chunks(text.as_bytes(), 4099, false);
        assert_eq!(report, check(&text));
        assert_eq!((report.workloads.len(), rules(&report)), (301, vec!["invalid-quantity"]));
        let finding = &report.findings[0];
        assert_eq!((finding.line, &text[finding.span.start as usize..finding.span.end as usize]), (line, "\"1 core\""));
    }
}

#[test]
fn a_long_list_that_is_cut_off_says_so_and_keeps_its_items() {
    let items: Vec<_> =
        (0..300).map(|n| json_pod(&format!("p{n}"), r#""apiVersion": "v1", "kind": "Pod", "#, "1")).collect();
    let report = check(format!("{{\"items\": [{}, {{\"apiVer", items.join(",")));
    assert_eq!((report.workloads.len(), rules(&report)), (300, vec!["syntax-error"]));
}

#[test]
fn positions_count_characters_and_survive_every_encoding() {
    let text = format!("# é😀\n{BLOCK_POD}    resources: {{claims: [{{name: é}}], limits: {{memory: 400m}}}}\n");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let plain = check(&text);
    assert_eq!((plain.findings[0].line, plain.findings[0].column), (10, 55));
    assert_eq!(in_chunks(&utf16, 3, false), plain);
    assert_eq!(check(text.replace('\n', "\r")), plain);
    let crlf = check(text.replace('\n', "\r\n"));
    assert_eq!((&crlf.workloads, &crlf.findings[0].excerpt), (&plain.workloads, &plain.findings[0].excerpt));
}

#[test]
fn fragments_are_told_by_their_shape() {
    let sizes = "resources: {limits: {cpu: 1, memory: 1Gi}}";
    for (text, kind) in [
        (format!("spec: {{template: {{spec: {{containers: [{{{sizes}}}]}}}}}}"), "Deployment"),
        (format!("template: {{spec: {{restartPolicy: Never, containers: [{{{sizes}}}]}}}}"), "Job"),
        (format!("jobTemplate: {{spec: {{template: {{spec: {{containers: [{{{sizes}}}]}}}}}}}}"), "CronJob"),
        (format!("containers:\n- name: a\n  {sizes}\n- {sizes}"), "Pod"),
        (format!("    - name: a\n      {sizes}"), "Pod"),
        (format!("replicaCount: 2\nimage: {{tag: v1}}\n{sizes}"), "Pod"),
        (sizes.to_owned(), "Pod"),
        ("limits: {cpu: 1, memory: 1Gi}".to_owned(), "Pod"),
    ] {
        let report = check(&text);
        let row = &report.workloads[0];
        assert_eq!(
            (row.kind.as_str(), row.qos_class, row.admitted),
            (kind, Some(QosClass::Guaranteed), true),
            "{text}"
        );
        assert_eq!(rules(&report), ["fragment"], "{text}");
        assert_eq!(in_chunks(text.as_bytes(), 64, true).input.passed_over["(no kind)"], 1);
    }
}

#[test]
fn a_fragment_of_a_quota_is_in_force() {
    let report = check(format!("hard: {{pods: 1}}\n{}", controller("Deployment", "web", "replicas: 2", "")));
    assert_eq!(rules(&report), ["fragment", "quota-exceeded"]);
}

#[test]
fn a_misplaced_or_misspelt_field_gets_its_suggestion() {
    for (text, suggestion) in [
        (pod("a", "resources: {Limits: {cpu: 1}}"), "`limits`"),
        (pod("a", "resource: {limits: {cpu: 1}}"), "`resources`"),
        (pod("a", "limits: {cpu: 1}"), "under `resources`"),
        (pod("a", "resources: {cpu: 1}"), "under `requests` or `limits`"),
        (pod("a", "ports: [{containerPort: 80, resources: {}}]"), "level with `ports`"),
        (pod("a", "resources: {requests: {limits: {cpu: 1}}}"), "indent it less"),
        (pod("a", "resources: {requests: {CPU: 1}}"), "cpu?"),
        (controller("Deployment", "a", "resources: {}", ""), "under `template.spec.containers[]`"),
    ] {
        let report = check(&text);
        assert!(report.findings[0].fix.contains(suggestion), "{text}: {:?}", report.findings);
        assert!(!report.workloads[0].admitted);
    }
}

#[test]
fn a_field_is_known_from_the_release_that_brought_it() {
    let mut podfit = Podfit::with(object("Pod", "a", "spec: {hostnameOverride: h, containers: [{name: a, image: a}]}"));
    assert_eq!(podfit.check(crate::support::release("1.33")).findings[0].fix, "It needs Kubernetes 1.34.");
    assert!(podfit.check(crate::support::release("1.34")).findings.is_empty());
}

#[test]
fn templates_are_named_and_template_text_in_a_config_map_is_not() {
    for (text, hint) in [
        (format!("{{{{- if .Values.on }}}}\n{BLOCK_POD}{{{{- end }}}}\n"), "helm template"),
        (pod("a", "resources: {limits: {cpu: \"{{ .Values.cpu }}\"}}"), "helm template"),
        (format!("{BLOCK_POD}    resources:\n      limits:\n        cpu: ${{CPU}}\n"), "envsubst"),
    ] {
        let report = check(&text);
        assert_eq!(rules(&report), ["unrendered-template"], "{text}");
        assert!(report.findings[0].fix.contains(hint));
    }
    let report = check("apiVersion: v1\nkind: ConfigMap\ndata:\n  rule: |\n    {{ $labels.pod }}\n");
    assert_eq!((report.findings.len(), report.input.passed_over["ConfigMap"]), (0, 1));
}

#[test]
fn text_in_a_markdown_fence_is_judged_with_a_warning() {
    let report = check(format!("```yaml\n{BLOCK_POD}```\n"));
    assert_eq!((names(&report), report.workloads[0].admitted), (vec!["web"], true));
    assert!(report.findings.iter().all(|finding| finding.severity == policy_api::Severity::Warning));
}

#[test]
fn a_mistyped_kind_or_name_is_never_passed_over_in_silence() {
    for kind in ["Pods", "Pod.", "Ｐod"] {
        assert_eq!(rules(&check(BLOCK_POD.replace("Pod", kind))), ["unknown-kind"], "{kind}");
    }
    assert_eq!(rules(&check(pod("My_App", ""))), ["invalid-spec"]);
}

#[test]
fn another_projects_kind_of_the_same_name_is_passed_over() {
    let report = check("apiVersion: batch.volcano.sh/v1alpha1\nkind: Job\nmetadata: {name: a}\nspec: {tasks: []}");
    assert_eq!((report.workloads.len(), report.findings.len()), (0, 0));
}

#[test]
fn absurd_nesting_and_size_are_refused_and_the_rest_is_judged() {
    let deep_block: String = (0..300).map(|depth| format!("{:depth$}a:\n", "")).collect();
    let deep_aliases: String = (1..300).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1)).collect();
    let huge = format!("a: {}\n", "x".repeat(33 << 20));
    for text in ["[".repeat(100_000), "{\"a\":".repeat(100_000), deep_block, format!("a0: &a0 x\n{deep_aliases}"), huge]
    {
        let report = in_chunks(format!("{text}\n{}", pod("after", "")).as_bytes(), 1 << 18, false);
        assert_eq!((rules(&report), names(&report)), (vec!["input-limit"], vec!["after"]), "{}", &text[..20]);
    }
}

#[test]
fn a_source_is_replaced_in_place_and_can_be_removed() {
    let mut podfit = Podfit::default();
    podfit.load("a", pod("old", "")).load("b", pod("other", "")).load("a", pod("new", ""));
    assert_eq!(names(&podfit.check(Options::default())), ["new", "other"]);
    podfit.ask(RemoveSource { name: "a".into() }).unwrap();
    assert_eq!(names(&podfit.load("b", pod("last", "")).check(Options::default())), ["last"]);
}

const TOKENS: [&str; 30] = [
    "---\n",
    "...\n",
    "\n",
    "\r\n",
    "  ",
    "- ",
    "{",
    "}",
    "[",
    "]",
    ",",
    "\"",
    "'",
    "\\",
    "# ",
    ": ",
    "items:",
    "&a ",
    "*a",
    "<<: ",
    "kind: Pod\n",
    "kind: List\n",
    "spec:",
    "containers:",
    "resources:",
    "é",
    "{{",
    "|\n",
    "%YAML 1.1\n",
    "010",
];

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn any_text_gives_one_answer_however_it_is_chunked(tokens in prop::collection::vec(prop::sample::select(&TOKENS), 0..30), at in 0..BLOCK_POD.len(), size in 1..9usize) {
        let text = [&BLOCK_POD[..at], &tokens.concat(), &BLOCK_POD[at..]].concat();
        prop_assert_eq!(in_chunks(text.as_bytes(), size, false), check(&text));
        prop_assert_eq!(in_chunks(tokens.concat().as_bytes(), size, false), check(tokens.concat()));
    }
}

#[test]
fn a_guess_at_a_spelling_never_grants_a_privilege() {
    let finding = check(pod("a", "securityContext: {unprivileged: true}")).findings.remove(0);
    assert!(finding.fix.contains("`privileged`") && finding.edits.is_empty(), "{finding:?}");
}

#[test]
fn a_comment_in_json_is_named_as_the_cause() {
    let fix = |text: &str| check(text).findings.remove(0).fix;
    assert!(fix("// web\n{\n\"apiVersion\": \"v1\", \"kind\": \"Pod\"}").contains("comments"));
    assert!(fix("{\"apiVersion\": \"v1\" /* core */,\n\"kind\": \"Pod\"}").contains("comments"));
    assert!(!fix("{\"a\": \"x // y\" \"kind\": \"Pod\"}").contains("comments"));
}
