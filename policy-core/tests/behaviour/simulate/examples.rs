//! Each example shows what its comment claims.

use super::*;

macro_rules! example {
    ($name:literal) => {
        [include_str!(concat!("../../../../examples/", $name, ".yaml")).to_owned()]
    };
}

#[test]
fn the_ratchet_ends_at_max_replicas_with_demand_unchanged() {
    let run = thinned_run(&example!("ratchet"));
    assert_eq!((problems(&run), run.summary.final_replicas), (vec![ProblemKind::Ratchet], 40));
    let sentence = &run.summary.sentence;
    assert!(
        sentence.starts_with("Deployment web reaches maxReplicas (40) on day 8 with demand unchanged."),
        "{sentence}"
    );
    assert!(run.summary.scale_events_from_requests >= 10 && run.summary.evictions > 100, "{:?}", run.summary);
}

#[test]
fn the_cure_keeps_the_replicas_while_the_vpa_still_sizes_the_pods() {
    let run = thinned_run(&example!("ratchet-cured"));
    assert_eq!((problems(&run), run.summary.scale_events_from_requests), (vec![], 0));
    assert!(run.summary.most_replicas <= 18 && *run.series.cpu_request.last().unwrap() < 400, "{:?}", run.summary);
}

#[test]
fn a_doubled_request_reads_forty_percent_and_halves_the_replicas() {
    let SimulatedRun { series, summary, .. } = run(&example!("request-step"));
    let row = |at| (series.cpu_usage[at], series.cpu_request[at], series.utilization[at], series.replicas[at]);
    assert_eq!(row(minute(14)), (400, 500, Some(80.0), 10));
    assert_eq!(row(minute(15)), (400, 1000, Some(40.0), 10));
    assert_eq!(row(minute(21)), (800, 1000, Some(80.0), 5));
    assert_eq!([series.target_low[0], series.target[0], series.target_high[0]], [72.0, 80.0, 88.0].map(Some));
    assert_eq!((summary.scale_events, summary.scale_events_from_requests, summary.restarts), (1, 1, 0));
}

#[test]
fn flapping_is_cured_by_a_window_longer_than_the_lull() {
    let report = report(&example!("flapping"));
    assert_eq!(problems(&report.runs[0]), [ProblemKind::Flapping]);
    let verdicts: Vec<_> = report.remedies.iter().map(|remedy| (remedy.title.as_str(), remedy.cures)).collect();
    assert_eq!(verdicts[0], ("Wait 15m before scaling down", true));
    assert!(verdicts.contains(&("Wait 5m before scaling down", false)), "{verdicts:?}");
    assert!(verdicts.is_sorted_by_key(|(_, cures)| !cures));
}

#[test]
fn the_queue_worker_wakes_drains_its_queue_and_goes_back_to_zero() {
    let run = run(&example!("keda-queue"));
    let (replicas, queue) = (&run.series.replicas, &run.series.metrics[0]);
    assert_eq!([replicas[minute(19)], replicas[minute(21)].min(1), replicas[minute(130)]], [0, 1, 0]);
    assert!(replicas[minute(55)] >= 6, "six pods keep up with 30 messages a second");
    assert_eq!((queue.name.as_str(), queue.values[minute(130)]), ("jobs", Some(0.0)));
    assert_eq!((problems(&run), run.summary.final_replicas), (vec![], 0));
}

#[test]
fn the_whole_chain_runs_from_load_to_nodes_and_back() {
    use EventKind::*;
    let run = thinned_run(&example!("whole-chain"));
    let chain =
        [ScaleUp, NodesAdded, CapReached, Spillover, PodsPending, PodsRefused, ResizeStuck, ScaleDown, NodesRemoved];
    let mut firsts: Vec<_> = Vec::new();
    for kind in run.events.iter().map(|event| event.kind).filter(|kind| chain.contains(kind)) {
        firsts.extend((!firsts.contains(&kind)).then_some(kind));
    }
    assert_eq!(firsts, chain);
    assert!(events(&run, ResizeStuck)[0].message.starts_with("The VPA asked for a resize that is Deferred."));

    let capacity = run.summary.capacity.as_ref().unwrap();
    let bounds: Vec<_> = capacity.bounds.iter().map(|bound| bound.name.as_str()).collect();
    let quotas = ["quota n4-committed (cpu: 16)", "quota n4d-budget (cpu: 12)"];
    assert_eq!(bounds, [quotas[0], quotas[1], "the end of the ladder", "ResourceQuota compute", "a full node"]);
    assert!(run.summary.sentence.contains("What binds first is quota n4-committed (cpu: 16), after"));
    assert_eq!(problems(&run), [ProblemKind::PodsPending, ProblemKind::PodsRefused]);
    assert!(run.summary.sentence.contains(&format!("No rung can grow within {} and {}.", quotas[0], quotas[1])));
    assert_eq!((capacity.fewest_nodes, capacity.most_nodes, capacity.final_nodes), (2, 7, 3));

    let findings = crate::support::check(&example!("whole-chain")[0]).findings;
    assert!(findings.iter().all(|finding| finding.severity != policy_api::Severity::Error), "{findings:?}");
}
