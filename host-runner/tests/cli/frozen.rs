//! Files as users have stored them. Never edit those under `tests/frozen`: add a folder for a new version.

use podfit::api::{Config, Outcome, Severity};
use serde_json::json;

use crate::run::{column, podfit, workspace};

const V1: &str = "host-runner/tests/frozen/v1";

#[test]
fn a_config_and_a_baseline_of_version_1_still_hold() {
    let run = podfit(&format!("check --config {V1}/config.yaml --baseline {V1}/baseline.json -o json"));
    let report = run.json();
    assert_eq!((run.code, &report["kubeVersion"]), (1, &json!("1.34")), "{run:?}");
    assert!(!run.stderr.contains("no longer finds"), "{run:?}");
    assert_eq!(run.findings(), [format!("odd-unit {V1}/apps/web.yaml")]);
    assert_eq!(column(&report["findings"], "severity"), ["info"]);
    assert_eq!(column(&report["silenced"], "by"), ["config", "annotation", "baseline", "baseline", "baseline"]);
}

#[test]
fn the_plugins_and_webhook_of_version_1_still_mean_the_same() {
    let file = format!("{V1}/config-for-a-cluster.yaml");
    podfit(&format!("rules --config {file}")).report(0);
    let Config { plugins, webhook, .. } =
        serde_yaml::from_slice(&std::fs::read(workspace().join(file)).unwrap()).unwrap();
    assert_eq!((plugins[0].path.as_str(), &plugins[0].settings), ("team.wasm", &json!({"maxCpu": 4})));
    assert_eq!(plugins[0].sha256, Some("0123456789abcdef".repeat(4)));
    assert_eq!((webhook.deny.rules, webhook.deny.severity), (vec!["hpa-vpa-loop".to_owned()], Some(Severity::Error)));
    assert_eq!(webhook.deny.resize_outcomes, [Outcome::Restart, Outcome::Infeasible]);
}
