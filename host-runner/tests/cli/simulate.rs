use std::fs::{self, File};
use std::io::{BufRead, BufReader};

use flate2::read::GzDecoder;
use serde_json::Value;
use tempfile::TempDir;

use crate::run::{Run, column, command, piped, podfit, workspace};

/// Runs `podfit simulate` in a folder that holds `files`.
fn simulate_with(files: &[(&str, &str)], arguments: &str) -> Run {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    Run::of(command(&format!("simulate {arguments}")).current_dir(folder.path()))
}

fn csv_column(run: &Run, name: &str) -> Vec<i64> {
    assert_eq!(run.code, 0, "{run:?}");
    let mut rows = run.stdout.lines().map(|line| line.split(','));
    let index = rows.next().unwrap().position(|cell| cell == name).unwrap();
    rows.map(|mut row| row.nth(index).unwrap().parse().unwrap()).collect()
}

#[test]
fn csv_reproduces_the_timelines_recorded_from_the_controller() {
    let file = File::open(workspace().join("tests/conformance/hpa-timelines.jsonl.gz")).unwrap();
    let lines: Vec<String> = BufReader::new(GzDecoder::new(file)).lines().map(Result::unwrap).collect();
    assert!(!lines.is_empty());
    for line in lines {
        let case: Value = serde_json::from_str(&line).unwrap();
        let manifests: String = case["objects"].as_array().unwrap().iter().map(|it| format!("---\n{it}\n")).collect();
        let syncs = case["syncs"].as_array().unwrap();
        let times: Vec<i64> = (0..).step_by(15).take(syncs.len()).collect();
        let rows: String =
            times.iter().zip(syncs).map(|(t, sync)| format!("{t},{}m\n", sync["totalCpuMillis"])).collect();
        let run = simulate_with(
            &[("hpa.yaml", &manifests), ("load.csv", &format!("time,cpu\n{rows}"))],
            "-f hpa.yaml --load load.csv --pod-startup 0s --metrics-delay 0s --kube-version 1.34 -o csv",
        );
        let recorded: Vec<i64> = syncs.iter().map(|sync| sync["replicasAfter"].as_i64().unwrap()).collect();
        assert_eq!(csv_column(&run, "t"), times, "{}", case["id"]);
        assert_eq!(csv_column(&run, "replicas"), recorded, "{}", case["id"]);
    }
}

#[test]
fn text_gives_the_answer_the_plots_the_runs_and_the_remedies_within_100_columns() {
    let text = podfit("simulate examples/ratchet.yaml").report(0);
    let mut rest = text.as_str();
    for part in
        ["maxReplicas", "── capacity   ░░ demand", "target's band", "scale up", "HPA alone", "1. cures it", "spec:"]
    {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place:\n{text}")).1;
    }
    assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
}

#[test]
fn nodes_have_their_plots_bounds_figures_and_columns() {
    let text = podfit("simulate examples/whole-chain.yaml").report(0);
    let mut rest = text.as_str();
    for part in ["▓▓ rung 2", "── Pending", "USD an hour", "spillover", "What binds, in order", "Node-hours"] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place:\n{text}")).1;
    }
    assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");

    let csv = podfit("simulate examples/whole-chain.yaml -o csv");
    let peaks = ["nodes", "nodes_rung_1_n4-highcpu-4"].map(|name| csv_column(&csv, name).into_iter().max());
    assert_eq!(peaks, [Some(7), Some(4)]);
}

#[test]
fn json_has_the_runs_thinned_as_asked() {
    let report = podfit("simulate -f examples/ratchet.yaml --duration 1d --points 100 -o json").json();
    assert_eq!(column(&report["runs"], "name")[1..], ["HPA alone", "VPA alone"]);
    assert!((50..=100).contains(&report["runs"][0]["series"]["time"].as_array().unwrap().len()));
    assert_eq!(report["module"], "[module]");
}

#[test]
fn svg_overlays_the_runs_and_is_the_same_each_time() {
    let draw = || podfit("simulate examples/ratchet.yaml --duration 1d --seed 3 -o svg").stdout;
    let svg = draw();
    assert!(svg.starts_with("<svg ") && svg.contains("HPA alone") && svg.contains("Replicas"), "{svg}");
    assert_eq!(svg, draw());
}

const QUEUE_HPA: &str = r#"
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: worker}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
  maxReplicas: 5
  metrics:
    - type: External
      external: {metric: {name: '=1+"<b>",2'}, target: {type: AverageValue, averageValue: 10}}
"#;

#[test]
fn a_metrics_name_stays_text_in_csv_and_svg() {
    let csv = piped("simulate --duration 1m -o csv", QUEUE_HPA).stdout;
    assert!(csv.lines().next().unwrap().ends_with(r#","metric_=1+""<b>"",2""#), "{csv}");
    let svg = piped("simulate --duration 1m -o svg", QUEUE_HPA).stdout;
    assert!(svg.contains("&lt;b&gt;") && !svg.contains("<b>"), "{svg}");
}

#[test]
fn a_doubt_about_the_load_is_told_beside_the_csv() {
    let run = piped("simulate examples/flapping.yaml --load - --duration 1m -o csv", "time,cpu\n0,250\n");
    assert_eq!(csv_column(&run, "cpu_demand_millicores")[0], 250_000);
    assert!(run.stderr.contains("is read as cores"), "{run:?}");
}

#[test]
fn unusable_input_exits_with_2() {
    piped("simulate examples/flapping.yaml --load -", "time,cpu\n0,1\n60,-1\n").assert_unusable("row 3");
    piped("simulate --load -", "").assert_unusable("cannot both come from standard input");
    podfit("simulate examples/flapping.yaml --load absent.csv").assert_unusable("absent.csv");
    podfit("simulate absent.yaml").assert_unusable("absent.yaml");
    podfit("simulate examples/flapping.yaml --duration soon").assert_unusable("soon");
    podfit("simulate deploy/absent examples/flapping.yaml").assert_unusable("absent");
}
