use policy_api::Severity;

use super::*;
use crate::support::release;

const RULES: [&str; 5] =
    ["empty-shared-pool", "pinning-lost", "pod-level-on-windows", "best-effort-memory-policy", "checkpoint-downgrade"];

/// The findings about the managers that are more than information.
fn found(text: impl AsRef<str>, options: policy_api::Options) -> Vec<(String, Severity)> {
    let findings = Podfit::with(text.as_ref()).check(options).findings.into_iter();
    let own = findings.filter(|finding| RULES.contains(&finding.rule.as_str()) && finding.severity > Severity::Info);
    own.map(|finding| (finding.rule, finding.severity)).collect()
}

fn one(rule: &str, severity: Severity) -> Vec<(String, Severity)> {
    vec![(rule.to_owned(), severity)]
}

fn node(name: &str, os: &str) -> String {
    object(
        "Node",
        &format!("{name}, labels: {{pool: {name}}}"),
        &format!("status: {{nodeInfo: {{operatingSystem: {os}}}}}"),
    )
}

#[test]
fn an_empty_pool_is_reported_only_where_the_stated_kubelet_makes_one() {
    let (full, on) = (pod("4", "4, s"), || request().options);
    assert_eq!(found(managers("restricted", "pod") + &full, on()), one("empty-shared-pool", Severity::Error));
    assert_eq!(found(&full, on()), []);
    assert_eq!(found(managers("restricted", "container") + &full, on()), []);
    assert_eq!(found(managers("none", "pod") + &full, on()), []);
    assert_eq!(found(managers("restricted", "pod") + &pod("4", "3, s"), on()), []);
}

#[test]
fn trouble_on_only_some_nodes_is_a_warning_unless_the_pod_is_steered() {
    let pinned =
        format!("{{name: a, kubelet: {{{STATIC}, topologyManagerPolicy: restricted, topologyManagerScope: pod}}}}");
    let cluster = node("a", "linux") + &node("b", "linux") + &scenario(&pinned);
    let steered = |selector: &str| {
        let pod = object("Pod", "web", &format!("spec: {{nodeSelector: {{{selector}}}, {}}}", spec("4", "4, s")));
        found(cluster.clone() + &pod, request().options)
    };
    assert_eq!(steered(""), one("empty-shared-pool", Severity::Warning));
    assert_eq!(steered("pool: a"), one("empty-shared-pool", Severity::Error));
    assert_eq!(steered("pool: b"), []);
}

#[test]
fn lost_pinning_needs_a_static_policy_and_a_container_that_would_be_pinned() {
    let config = managers("none", "container");
    assert_eq!(found(config.clone() + &pod("4", "2, s"), release("1.34")), one("pinning-lost", Severity::Warning));
    assert_eq!(found(config.clone() + &pod("4", "2, s"), request().options), []);
    assert_eq!(found(config.clone() + &pod("4", "s, s"), release("1.37")), []);
    assert_eq!(found(config + &pod("", "2, 1"), release("1.37")), []);
    assert_eq!(found(pod("4", "2, s"), release("1.37")), []);
}

#[test]
fn windows_is_reported_for_a_pod_that_is_bound_or_steered_there() {
    let placed = |fields: &str| {
        let pod = object("Pod", "web", &format!("spec: {{{fields}{}}}", spec("4", "s, s")));
        found(node("a", "windows") + &pod, release("1.37"))
    };
    assert_eq!(placed("nodeName: a, "), one("pod-level-on-windows", Severity::Error));
    assert_eq!(placed("nodeSelector: {pool: a}, "), one("pod-level-on-windows", Severity::Error));
    assert_eq!(placed(""), []);
}

#[test]
fn the_best_effort_memory_policy_is_fine_on_windows_and_fatal_on_linux() {
    let config = kubelet("memoryManagerPolicy: BestEffort");
    assert_eq!(found(node("a", "linux") + &config, release("1.37")), one("best-effort-memory-policy", Severity::Error));
    assert_eq!(found(node("a", "linux") + &node("b", "windows") + &config, release("1.37")), []);
    assert_eq!(found(config, release("1.37")), []);
}

#[test]
fn the_downgrade_is_a_warning_only_on_1_36_with_the_gate_on() {
    let config = managers("none", "container");
    assert_eq!(found(&config, gated("1.36", [(GATE, true)])), one("checkpoint-downgrade", Severity::Warning));
    assert_eq!(found(&config, release("1.36")), []);
    assert_eq!(found(&config, request().options), []);
}
