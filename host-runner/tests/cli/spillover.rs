use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::run::{Run, command, piped, podfit, with_stdin};

/// Four cores hold three of its pods, so each quota holds six.
const TWO_CAPS: &str = "
apiVersion: cloud.google.com/v1
kind: ComputeClass
metadata: {name: ladder}
spec:
  nodePoolAutoCreation: {enabled: true}
  whenUnsatisfiable: DoNotScaleUp
  priorities: [{machineType: n4-standard-4}, {machineType: c4-standard-4}]
---
apiVersion: autoscaling.x-k8s.io/v1beta1
kind: CapacityQuota
metadata: {name: n4}
spec:
  selector: {matchLabels: {cloud.google.com/machine-family: n4}}
  limits: {resources: {cpu: 10}}
---
apiVersion: autoscaling.x-k8s.io/v1beta1
kind: CapacityQuota
metadata: {name: c4}
spec:
  selector: {matchLabels: {cloud.google.com/machine-family: c4}}
  limits: {resources: {cpu: 8}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 8
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector: {cloud.google.com/compute-class: ladder}
      containers: [{name: app, image: app, resources: {requests: {cpu: 1, memory: 1Gi}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 15
";

/// The exit code, the pods on each rung, and the Pending ones.
fn outcome(flags: &str) -> Value {
    let run = piped(&format!("spillover -o json {flags}"), TWO_CAPS);
    let report = run.json();
    let rungs = report["classes"][0]["rungs"].as_array().unwrap();
    json!([run.code, rungs.iter().map(|rung| &rung["pods"]).collect::<Vec<_>>(), report["pendingPods"]])
}

#[test]
fn a_commitment_that_spills() {
    assert_snapshot!(podfit("spillover examples/commitment.yaml").report(0));
}

#[test]
fn pods_that_stay_pending_with_a_sweep() {
    let text = piped("spillover --at-max-replicas --sweep --explain", TWO_CAPS).report(1);
    assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
    assert_snapshot!(text);
}

#[test]
fn each_what_if_changes_the_answer() {
    assert_eq!(outcome(""), json!([0, [6, 2], 0]));
    assert_eq!(outcome("--replicas 13"), json!([1, [6, 6], 1]));
    assert_eq!(outcome("--replicas deploy/web=3"), json!([0, [3, 0], 0]));
    assert_eq!(outcome("--at-max-replicas"), json!([1, [6, 6], 3]));
    assert_eq!(outcome("--out-of-stock n4"), json!([1, [0, 6], 2]));
    assert_eq!(outcome("--limit n4/cpu=4"), json!([0, [3, 5], 0]));
}

#[test]
fn a_resources_own_slash_names_no_quota() {
    let limits = |limit: &str| {
        let report = podfit(&format!("spillover examples/commitment.yaml -o json --limit {limit}")).json();
        report["quotas"][0]["resources"].to_string()
    };
    assert!(limits("nvidia.com/gpu=4").contains(r#""name":"nvidia.com/gpu""#));
}

#[test]
fn a_catalogue_replaces_a_price() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("prices.csv"), "name,usd_per_hour\nn4-standard-4,1.5\n").unwrap();
    let run = Run::of(with_stdin("spillover --catalogue prices.csv -o json", TWO_CAPS).current_dir(folder.path()));
    assert_eq!(run.json()["classes"][0]["rungs"][0]["usdPerHour"], 3.0);
}

#[test]
fn csv_has_a_row_for_each_count_of_the_sweep() {
    let run = piped("spillover --sweep-to 14 -o csv", TWO_CAPS);
    let rows: Vec<_> = run.stdout.lines().map(|line| line.rsplit_once(',').unwrap().0).collect();
    let header = "replicas,existing_nodes,rung_1_n4-standard-4,rung_2_c4-standard-4,pending,undecided,refused";
    assert_eq!([rows[0], rows[8], rows[15]], [header, "7,0,6,1,0,0,0", "14,0,6,6,2,0,0"]);
    assert!(run.code == 0 && run.stderr.contains("soft cap"), "{run:?}");
}

#[test]
fn svg_names_the_thresholds() {
    let svg = piped("spillover --sweep=deploy/web -o svg", TWO_CAPS).stdout;
    assert!(svg.starts_with("<svg "), "{svg}");
    assert!(svg.contains("2. c4-standard-4: from 7 replicas") && svg.contains("Pending: from 13 replicas"), "{svg}");
}

#[test]
fn unusable_input_exits_with_2() {
    let refuses = |flags: &str, complaint| piped(&format!("spillover {flags}"), TWO_CAPS).assert_unusable(complaint);
    refuses("--replicas many", "a whole number");
    refuses("--replicas 1000000", "at most");
    refuses("--replicas deploy/absent=3", "absent");
    refuses("--limit 64", "RESOURCE=LIMIT");
    refuses("--limit absent/cpu=64", "absent");
    refuses("--out-of-stock n44", "n44");
    refuses("--catalogue absent.csv", "absent.csv");
    refuses("--catalogue -", "standard input can be read only once");
    refuses("--sweep deploy/web", "--sweep=KIND/NAME");
    Run::of(&mut command("spillover examples/web.yaml")).assert_unusable("ComputeClass");
}
