//! Shapes, traces, metrics and outages.

use policy_api::{Load, LoadShape, LoadTrace, Shape};

use super::*;

fn demand(duration: &str, cpu: &str) -> Vec<i64> {
    run(&[web(2, REQUESTS), scenario(duration, &format!("cpu: {{{cpu}}}"))]).series.cpu_demand
}

#[test]
fn each_shape_has_its_values_at_its_times() {
    let at = |cpu, minutes: [usize; 4]| {
        let demand = demand("1h", &format!("base: 1, peak: 3, at: 10m, length: 10m, {cpu}"));
        minutes.map(|minutes| demand[minute(minutes)])
    };
    assert_eq!(at("shape: step", [0, 9, 10, 60]), [1000, 1000, 3000, 3000]);
    assert_eq!(at("shape: ramp", [10, 15, 20, 60]), [1000, 2000, 3000, 3000]);
    assert_eq!(at("shape: spike, every: 30m", [10, 20, 40, 50]), [3000, 1000, 3000, 1000]);
    assert_eq!(at("points: [{at: 5m, value: 2}, {at: 0s, value: 100m}]", [0, 4, 5, 60]), [100, 100, 2000, 2000]);
    let week = demand("7d", "shape: weekly, base: 1, peak: 3");
    let at_hour = |day: usize, hour: usize| week[minute((day * 24 + hour) * 60)];
    assert_eq!([at_hour(0, 2), at_hour(0, 14), at_hour(4, 14), at_hour(5, 14)], [1000, 3000, 3000, 1600]);
}

#[test]
fn noise_stays_within_its_fraction() {
    let demand = demand("12h", "base: 1, noise: 0.2");
    let [low, high] = [demand.iter().min(), demand.iter().max()].map(|value| *value.unwrap());
    assert!((800..850).contains(&low) && (1150..=1200).contains(&high), "{low} to {high}");
}

#[test]
fn the_requests_load_overrides_the_scenarios() {
    let documents = [web(2, REQUESTS), scenario("1m", "cpu: {base: 9}")];
    let series =
        |load| ask(&documents, SimulateRequest { load: Some(load), ..thinned() }).unwrap().runs.swap_remove(0).series;
    let shape = LoadShape { shape: Shape::Steady, base: Some("2".into()), ..LoadShape::default() };
    assert_eq!(series(Load::Shape(shape)).cpu_demand, [2000; 5]);
    let traced = series(Load::Trace(LoadTrace::from_file("t.csv", "time,cpu,memory\n0,1,1Gi\n20,3,2Gi\n".into())));
    assert_eq!(traced.cpu_demand, [1000, 1000, 3000, 3000, 3000]);
    assert_eq!(traced.memory_usage[1..3], [512 << 20, 1 << 30]);
}

#[test]
fn a_lone_series_of_another_workload_is_used_with_a_note() {
    for (workload, is_noted) in [("cart", true), ("web", false)] {
        let trace = LoadTrace::from_file("t.csv", format!("time,workload,cpu\n0,{workload},2\n").into());
        let request = SimulateRequest { load: Some(Load::Trace(trace)), duration: Some("1m".into()), ..thinned() };
        let report = ask(&[web(2, REQUESTS)], request).unwrap();
        assert_eq!(report.runs[0].series.cpu_demand, [2000; 5]);
        let note = format!("t.csv: its series is of workload {workload}, and is taken as the load of web.");
        assert_eq!(report.header.assumptions.contains(&note), is_noted);
    }
}

#[test]
fn a_container_metric_sees_only_that_containers_share() {
    let pods = web(2, &format!("{REQUESTS}}}, {{name: proxy, image: proxy, resources: {{requests: {{cpu: 100m}}}}"));
    let metric = "{type: ContainerResource, containerResource:
        {name: cpu, container: proxy, target: {type: Utilization, averageUtilization: 50}}}";
    let load = scenario("10m", "cpu: {base: 2}, shares: {app: 3, proxy: 1}");
    assert_eq!(run(&[pods, hpa(2, 20, metric), load]).summary.final_replicas, 10);
}

#[test]
fn pods_and_external_metrics_follow_their_own_series() {
    let target = "target: {type: AverageValue, averageValue: 100}";
    let metrics = format!(
        "{{type: Pods, pods: {{metric: {{name: hits}}, {target}}}}}, {{type: External, external: {{metric: {{name: lag}}, {target}}}}}"
    );
    let load = "cpu: {base: 2}, metrics: [{name: hits, perCore: 200},
        {name: lag, value: {shape: step, base: 0, peak: 700, at: 10m}}]";
    let series = run(&[web(2, REQUESTS), hpa(2, 20, &metrics), scenario("20m", load)]).series;
    assert_eq!([series.replicas[minute(9)], series.replicas[minute(20)]], [4, 7]);
    assert_eq!([series.metrics[0].values[0], series.metrics[1].values[minute(10)]], [Some(400.0), Some(700.0)]);
}

#[test]
fn the_hpa_holds_through_a_metrics_outage() {
    let load = "cpu: {shape: step, base: 1, peak: 2, at: 10m}, events: [{at: 5m, metricsOutage: 15m}]";
    let run = run(&[web(4, REQUESTS), hpa(2, 20, &cpu(50)), scenario("30m", load)]);
    assert_eq!(run.series.replicas[minute(20) - 1..=minute(20)], [4, 8]);
    assert_eq!(events(&run, EventKind::MetricsOutage)[0].until, 1200);
}

#[test]
fn keda_falls_back_during_an_outage() {
    let scaled = scaled_object(
        "fallback: {failureThreshold: 3, replicas: 6}, triggers: [{type: redis, metadata: {listLength: '10'}}]",
    );
    let load = "metrics: [{name: redis, value: {base: 20}}], events: [{at: 10m, metricsOutage: 10m}]";
    let replicas = run(&[web(2, REQUESTS), scaled, scenario("30m", load)]).series.replicas;
    assert_eq!([9, 15, 30].map(|at| replicas[minute(at)]), [2, 6, 2]);
}

#[test]
fn a_cron_trigger_holds_its_replicas_in_its_own_time_zone() {
    let scaled = scaled_object(
        "triggers: [{type: cron, metadata: {timezone: Europe/Paris, start: 0 2 * * 1, end: 0 3 * * 1, desiredReplicas: '5'}}]",
    );
    let run = run(&[web(0, REQUESTS), scaled, settings("duration: 3h")]);
    assert_eq!([59, 65, 119, 126].map(|at| run.series.replicas[minute(at)]), [0, 5, 5, 0]);
    assert_eq!(problems(&run), []);
}

#[test]
fn a_bad_value_is_refused_with_its_field() {
    for (load, message) in [
        ("cpu: {shape: square}", "loads[0].cpu.shape"),
        ("cpu: {base: -1}", "loads[0].cpu.base"),
        ("cpu: {base: 1e30}", "too large"),
        ("cpu: {noise: 5}", "loads[0].cpu.noise"),
        ("cpu: {shape: step, at: soon}", "loads[0].cpu.at"),
        ("shares: {nobody: 1}", "no container \"nobody\""),
        ("metrics: [{name: lag, perCore: 1}]", "no metric \"lag\""),
        ("events: [{at: 1m}]", "loads[0].events[0]"),
        ("trace: \"time,cpu\\n0,1\\n15,-1\"", "loads[0].trace"),
        ("cpus: {base: 1}", "cpus"),
    ] {
        let error = ask(&[web(2, REQUESTS), scenario("1h", load)], thinned()).expect_err(load);
        assert!(error.message.contains(message), "{load}: {error}");
    }
}

#[test]
fn a_schedule_that_never_ends_is_searched_once() {
    let cron = "{type: cron, metadata: {timezone: UTC, start: '* * * * *', end: 0 0 30 2 *, desiredReplicas: '5'}}";
    let run = thinned_run(&[web(0, REQUESTS), scaled_object(&format!("triggers: [{cron}]")), settings("duration: 7d")]);
    assert_eq!(run.summary.most_replicas, 0);
}
