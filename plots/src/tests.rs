use policy_api::{CapacitySeries, MetricSeries, ObjectName, RungSeries, Series, SimulateReport, SimulatedRun};

use super::*;

fn report(series: Series) -> SimulateReport {
    let runs = vec![SimulatedRun { name: "as given".into(), series, ..SimulatedRun::default() }];
    SimulateReport { duration_seconds: 45, runs, ..SimulateReport::default() }
}

fn labels(axis: &Axis) -> Vec<&str> {
    axis.ticks.iter().map(|(_, label)| label.as_str()).collect()
}

#[test]
fn time_is_marked_in_the_unit_that_suits_the_horizon() {
    assert_eq!(labels(&Axis::of_time(30 * 86_400, 6)), ["0", "5d", "10d", "15d", "20d", "25d", "30d"]);
    assert_eq!(labels(&Axis::of_time(720, 4)), ["0", "5m", "10m"]);
    assert_eq!(elapsed(9 * 86_400 + 4 * 3600 + 59), "9d4h");
}

#[test]
fn replicas_are_marked_in_whole_numbers() {
    let figure = Figure::of(&report(Series { time: vec![0, 15], replicas: vec![1, 9], ..Series::default() }), 1);
    assert_eq!(labels(&figure.panels[1].axis(4)), ["0", "3", "6", "9"]);
}

#[test]
fn a_spike_that_the_axis_cuts_off_is_named_in_the_heading() {
    let utilization = (0..20).map(|index| Some(if index == 3 { 900.0 } else { 60.0 })).collect();
    let figure = Figure::of(&report(Series { time: (0..20).collect(), utilization, ..Series::default() }), 1);
    let axis = figure.panels[3].axis(4);
    assert_eq!((axis.end, figure.panels[3].heading(&axis).as_str()), (160.0, "CPU usage, % of request (peak 900%)"));
}

#[test]
fn rungs_that_have_nodes_are_stacked_and_an_unknown_cost_has_no_panel() {
    let rung = |name: &str, nodes: [i64; 2]| RungSeries { name: name.into(), nodes: nodes.into() };
    let capacity = CapacitySeries {
        nodes: vec![2, 7],
        rungs: vec![rung("<n4>", [2, 4]), rung("c4", [0, 0]), rung("e2", [0, 3])],
        ..CapacitySeries::default()
    };
    let report = report(Series { time: vec![0, 15], capacity: Some(capacity), ..Series::default() });
    let panels = Figure::of(&report, 1).panels.split_off(4);
    assert_eq!(panels.iter().map(|panel| &panel.title).collect::<Vec<_>>(), ["Nodes", "Pods with no node"]);
    let tops: Vec<_> = panels[0].stack.iter().map(|(name, edge)| (name.as_str(), edge.0[1].1)).collect();
    assert_eq!(tops, [("<n4>", Some(4.0)), ("e2", Some(7.0))]);
    assert!(svg(&report).contains("&lt;n4&gt;"));
}

#[test]
fn names_stay_text() {
    let name = "<script>&\u{1b}";
    let metrics = vec![MetricSeries { name: name.into(), values: vec![Some(1.0)] }];
    let mut report = report(Series { time: vec![0], metrics, ..Series::default() });
    report.target = ObjectName { name: name.into(), ..ObjectName::default() };
    let svg = svg(&report);
    assert_eq!(svg.matches("&lt;script&gt;&amp;\\u{1b}").count(), 2, "{svg}");
    assert!(!svg.contains("<script") && !svg.contains("style="));
}

#[test]
fn a_report_without_values_is_still_an_image() {
    for report in [SimulateReport::default(), report(Series::default())] {
        let svg = svg(&report);
        assert!(svg.starts_with("<svg ") && svg.ends_with("</svg>\n") && !svg.contains("NaN"));
        assert_eq!((svg.matches("<svg").count(), svg.matches("</svg>").count()), (1, 1));
    }
}
