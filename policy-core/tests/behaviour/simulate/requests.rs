//! Targets, defaults, limits, thinning and the stepwise form.

use policy_api::{AdvanceSimulation, FinishSimulation, StartSimulation, Target};

use super::*;

fn lasting(duration: &str) -> SimulateRequest {
    SimulateRequest { duration: Some(duration.into()), ..thinned() }
}

#[test]
fn an_hpa_alone_gets_a_workload_and_a_load_and_says_so() {
    let report = ask(&[hpa(2, 10, &cpu(70))], lasting("1d")).unwrap();
    for start in ["Deployment web is not in the input", "No load is given", "No memory use is given"] {
        assert!(report.header.assumptions.iter().any(|it| it.starts_with(start)), "{:?}", report.header.assumptions);
    }
    let summary = &report.runs[0].summary;
    assert!(summary.problems.is_empty() && summary.most_replicas > summary.fewest_replicas, "{summary:?}");
    assert_eq!((report.runs.len(), report.target.name.as_str()), (1, "web"));
}

#[test]
fn of_several_autoscaled_workloads_one_must_be_named() {
    let first = [web(2, REQUESTS), hpa(2, 10, &cpu(70))].concat();
    let documents = [first.replace("web", "api"), first, controller("Deployment", "plain", "", REQUESTS)];
    assert_eq!(ask(&documents, lasting("1m")).unwrap_err().choices, ["deployment/api", "deployment/web"]);
    for (target, name) in [("hpa/api", "api"), ("deploy/web", "web"), ("plain", "plain")] {
        let request = SimulateRequest { target: Target::parse(target), ..lasting("1m") };
        assert_eq!(ask(&documents, request).unwrap().target.name, name);
    }
}

#[test]
fn an_autoscaler_that_would_be_refused_is_not_simulated() {
    let error = ask(&[web(2, REQUESTS), hpa(5, 3, &cpu(70))], thinned()).unwrap_err();
    assert!(error.message.contains("spec.maxReplicas"), "{error}");
}

#[test]
fn a_run_past_a_limit_is_refused_before_it_starts() {
    for (max, request, message) in [
        (50_000, lasting("30d"), "pods times syncs"),
        (2_000_000_000, lasting("1m"), "2000000000 pods"),
        (10, lasting("5y"), "shorten it"),
        (10, SimulateRequest { points: None, ..lasting("200d") }, "thin it"),
    ] {
        let error = Podfit::with(web(2, REQUESTS) + &hpa(2, max, &cpu(70))).ask(StartSimulation(request)).unwrap_err();
        assert!(error.message.contains(message), "{error}");
    }
}

#[test]
fn thinning_keeps_a_spike_of_one_sync_and_the_ends() {
    let load = scenario(
        "1d",
        "cpu: {points: [{at: 0s, value: 2}, {at: 7h, value: 9}, {at: 7h15s, value: 0}, {at: 7h30s, value: 2}]}",
    );
    let request = SimulateRequest { points: Some(11), ..thinned() };
    let series = ask(&[web(2, REQUESTS), load], request).unwrap().runs.swap_remove(0).series;
    assert_eq!(series.cpu_demand, [2000, 2000, 9000, 0, 2000, 2000, 2000, 2000, 2000, 2000]);
    assert_eq!((series.time[0], series.time[9]), (0, 86_400));
}

#[test]
fn events_are_joined_and_none_is_lost() {
    let load = scenario("2d", "cpu: {shape: spike, base: 1, peak: 3, length: 2m, every: 10m}");
    let run = thinned_run(&[web(4, REQUESTS), hpa(2, 20, &cpu(50)), load]);
    let counted: u64 = run.events.iter().map(|event| u64::from(event.count)).sum();
    assert!(run.events.len() <= 200 && counted > 500 && run.events.is_sorted_by_key(|event| event.time));
    assert_eq!(counted, run.summary.scale_events);
}

#[test]
fn a_simulation_in_steps_gives_the_report_of_one_in_one_go() {
    let load = scenario("3h", "cpu: {shape: spike, base: 1, peak: 3, length: 2m, every: 10m, noise: 0.1}");
    let mut podfit = Podfit::with([web(4, REQUESTS), hpa(2, 20, &cpu(50)), vpa("Recreate", ""), load].concat());
    let whole = podfit.ask(thinned()).unwrap();
    assert!(whole.runs.len() == 3 && !whole.remedies.is_empty());

    let mut progress = vec![podfit.ask(StartSimulation(thinned())).unwrap()];
    podfit.load(crate::support::FILE, "");
    while !progress.last().unwrap().done {
        progress.push(podfit.ask(AdvanceSimulation { steps: 97 }).unwrap());
    }
    let fractions: Vec<_> = progress.iter().map(|progress| progress.fraction).collect();
    assert!(fractions.len() > 20 && fractions.is_sorted(), "{fractions:?}");
    assert_eq!((fractions[0], fractions[fractions.len() - 1]), (0.0, 1.0));
    assert_eq!(podfit.ask(FinishSimulation {}).unwrap(), whole);
    assert!(podfit.ask(AdvanceSimulation::default()).is_err());
}
