//! An HPA and a VPA on the same resource: where they end, and what cures it.

use super::*;

/// A steady 4 cores on requests of 500m, with 2 to 40 replicas.
fn together(duration: &str, replicas: u32, metric: &str) -> [String; 4] {
    let vpa = vpa("Recreate", "controlledResources: [cpu]");
    [web(replicas, REQUESTS), hpa(2, 40, metric), vpa, scenario(duration, "cpu: {base: 4}")]
}

#[test]
fn targets_of_fifty_to_seventy_percent_drift_to_max_replicas() {
    for (percent, replicas, duration) in [(50, 16, "5d"), (60, 14, "10d"), (70, 12, "28d")] {
        let run = thinned_run(&together(duration, replicas, &cpu(percent)));
        assert_eq!((problems(&run), run.summary.final_replicas), (vec![ProblemKind::Ratchet], 40), "{percent}%");
        assert!(*run.series.cpu_request.last().unwrap() < 200, "{percent}%: {}", run.summary.sentence);
    }
}

#[test]
fn a_target_of_eighty_percent_rests() {
    let run = thinned_run(&together("7d", 10, &cpu(80)));
    assert_eq!((problems(&run), run.summary.final_replicas, run.summary.scale_events), (vec![], 10, 0));
}

#[test]
fn a_target_of_a_hundred_percent_drifts_down() {
    let run = thinned_run(&together("4d", 8, &cpu(100)));
    assert_eq!(problems(&run), [ProblemKind::Ratchet], "{}", run.summary.sentence);
    assert!(run.summary.final_replicas <= 5 && *run.series.cpu_request.last().unwrap() > 900, "{:?}", run.summary);
}

#[test]
fn an_average_value_target_does_not_drift() {
    let metric = "{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 300m}}}";
    let run = thinned_run(&together("7d", 14, metric));
    assert_eq!((problems(&run), run.summary.final_replicas), (vec![], 14));
    assert!(run.summary.evictions > 0, "the VPA acts");
}

#[test]
fn a_memory_target_runs_straight_to_max_replicas() {
    let load = scenario("1d", "memory: {perPod: 300Mi}");
    let run = thinned_run(&[web(3, REQUESTS), hpa(3, 12, &utilization("memory", 60)), vpa("Recreate", ""), load]);
    assert_eq!((problems(&run), run.summary.final_replicas), (vec![ProblemKind::Ratchet], 12));
    assert_eq!(run.series.utilization_of, "memory");
}

#[test]
fn a_noisy_daily_cycle_is_no_problem_with_or_without_a_vpa() {
    for (replicas, load) in [(3, "base: 500m, peak: 2"), (10, "base: 2, peak: 8")] {
        let load = scenario("3d", &format!("cpu: {{shape: daily, {load}, noise: 0.1}}"));
        let report = report(&[web(replicas, REQUESTS), hpa(2, 30, &cpu(80)), vpa("InPlaceOrRecreate", ""), load]);
        let names: Vec<_> = report.runs.iter().map(|run| run.name.as_str()).collect();
        assert_eq!(names, ["As given", "HPA alone", "VPA alone"]);
        assert!(report.runs.iter().all(|run| problems(run).is_empty()), "{}", report.summary);
        assert!(report.remedies.is_empty());
        assert_eq!((report.runs[1].summary.resizes, report.runs[2].summary.scale_events), (0, 0));
    }
}

#[test]
fn correcting_a_request_that_was_too_small_is_no_ratchet() {
    let load = scenario("3d", "cpu: {shape: daily, base: 1, peak: 3}");
    let run =
        thinned_run(&[web(4, "resources: {requests: {cpu: 100m}}"), hpa(2, 10, &cpu(80)), vpa("Recreate", ""), load]);
    assert!(*run.series.cpu_request.last().unwrap() > 300 && run.summary.final_replicas < 8, "{:?}", run.summary);
    assert!(!problems(&run).contains(&ProblemKind::Ratchet), "{}", run.summary.sentence);
}

#[test]
fn each_remedy_cures_the_ratchet_and_its_patch_gives_its_very_run() {
    let documents = together("20h", 16, &cpu(50));
    let given = report(&documents);
    assert_eq!(problems(&given.runs[0]), [ProblemKind::Ratchet], "{}", given.summary);
    assert_eq!(given.remedies.len(), 4);
    for remedy in given.remedies {
        assert!(remedy.cures, "{}: {}", remedy.title, remedy.summary.sentence);
        // Each of these patches holds the whole of the field that it changes, so the object needs only the rest.
        let (place, rest) = match remedy.object.kind.as_str() {
            "HorizontalPodAutoscaler" => {
                (1, format!("  scaleTargetRef: {TARGET}\n  minReplicas: 2\n  maxReplicas: 40\n"))
            }
            _ => (2, format!("  targetRef: {TARGET}\n")),
        };
        let mut patched = documents.clone();
        patched[place] = format!("---\n{}{rest}", remedy.patch);
        assert_eq!(thinned_run(&patched).summary, remedy.summary, "{}", remedy.patch);
    }
}
