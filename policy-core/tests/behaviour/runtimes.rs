//! The findings on what a container runs.

use policy_api::Severity;

use crate::support::{check, controller, mended, object, pod, rules};

const LIMIT: &str = "resources: {limits: {memory: 512Mi}}";
const JAVA: &str = "command: [java, -jar, app.jar]";

#[test]
fn a_heap_as_large_as_the_limit_is_reported_at_its_flag() {
    let env = "env: [{name: PORT, value: '80'}, {name: JVM_OPTS, value: -Xms256m -Xmx512m}]";
    let yaml = controller("Deployment", "ledger", "", &format!("{env}, {LIMIT}"));
    let report = check(&yaml);
    assert_eq!(rules(&report), ["heap-exceeds-limit"]);
    let finding = &report.findings[0];
    assert_eq!(&yaml[finding.span.start as usize..finding.span.end as usize], "-Xms256m -Xmx512m");
    assert!(finding.why.contains("-Xmx512m in JVM_OPTS, if the image's launch script"), "{finding:?}");
    assert_eq!(finding.fix, "Replace it with -Xmx384m or -XX:MaxRAMPercentage=75, or raise the memory limit to 683Mi.");
    assert!(check(yaml.replace("-Xmx512m", "-Xmx384m")).findings.is_empty());
}

#[test]
fn a_limit_from_a_limit_range_binds_the_heap_too() {
    let range = object("LimitRange", "defaults", "spec: {limits: [{type: Container, default: {memory: 1Gi}}]}");
    let heavy = pod("web", "command: [node, --max-old-space-size=4096, app.js]");
    assert!(check(&heavy).findings.is_empty());
    assert_eq!(rules(&check(range + &heavy)), ["heap-exceeds-limit"]);
}

#[test]
fn gomemlimit_may_equal_the_limit_but_not_exceed_it() {
    let with = |value| check(pod("web", &format!("env: [{{name: GOMEMLIMIT, value: {value}}}], {LIMIT}")));
    assert!(with("512MiB").findings.is_empty());
    assert_eq!(rules(&with("1GiB")), ["heap-exceeds-limit"]);
}

#[test]
fn the_restart_policy_is_added_appended_or_changed() {
    for (policy, severity) in [
        ("", Severity::Info),
        ("resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]", Severity::Warning),
        ("resizePolicy: [{resourceName: memory, restartPolicy: NotRequired}]", Severity::Warning),
    ] {
        let yaml = controller("Deployment", "web", "", &format!("{JAVA}, {LIMIT}, {policy}"));
        let report = check(&yaml);
        assert_eq!((rules(&report), report.findings[0].severity), (vec!["memory-needs-restart"], severity));
        assert!(check(mended(&yaml, &report.findings[0])).findings.is_empty());
    }
}

#[test]
fn no_restart_is_asked_for_where_it_would_not_help_or_cannot_be_had() {
    let jvm = format!("{{name: jvm, image: app, {JAVA}, {LIMIT}}}");
    for yaml in [
        pod("fixed", &format!("command: [java, -Xmx256m, -jar, app.jar], {LIMIT}")),
        pod("python", &format!("command: [python3, app.py], {LIMIT}")),
        pod("best-effort", JAVA),
        object("Pod", "once", &format!("spec: {{restartPolicy: Never, containers: [{jvm}]}}")),
        object("Pod", "init", &format!("spec: {{initContainers: [{jvm}], containers: [{{name: app, image: app}}]}}")),
        object("Pod", "stored", &format!("spec: {{containers: [{jvm}]}}, status: {{phase: Running}}")),
    ] {
        assert!(!rules(&check(&yaml)).contains(&"memory-needs-restart"), "{yaml}");
    }
}
