//! A simulation's series, or a sweep, as a table.

use policy_api::{CapacitySeries, SimulateReport, Sweep};

use crate::printable::printable;

/// A row for each point. Only the header holds users' text.
pub fn first_run(report: &SimulateReport) -> String {
    let Some(series) = report.runs.first().map(|run| &run.series) else { return String::new() };
    let whole = [
        ("replicas", &series.replicas),
        ("ready_pods", &series.ready_pods),
        ("cpu_demand_millicores", &series.cpu_demand),
        ("cpu_capacity_millicores", &series.cpu_capacity),
        ("cpu_request_millicores", &series.cpu_request),
        ("cpu_usage_millicores", &series.cpu_usage),
        ("memory_request_bytes", &series.memory_request),
        ("memory_usage_bytes", &series.memory_usage),
    ];
    let percentages = [("utilization_percent", &series.utilization), ("target_percent", &series.target)];
    // The prefix keeps a spreadsheet from taking a name for a formula.
    let metrics = series.metrics.iter().map(|metric| (format!("metric_{}", printable(&metric.name)), &metric.values));
    let optional: Vec<_> =
        percentages.into_iter().map(|(name, values)| (name.to_owned(), values)).chain(metrics).collect();

    let of_nodes = series.capacity.as_ref().map(node_columns).unwrap_or_default();

    let later = optional.iter().map(|(name, _)| name).chain(of_nodes.iter().map(|(name, _)| name));
    let names = whole.iter().map(|(name, _)| *name).chain(later.map(String::as_str));
    let mut text = names.fold("t".to_owned(), |line, name| format!("{line},{}", cell(name))) + "\n";
    for (row, time) in series.time.iter().enumerate() {
        let whole = whole.iter().map(|(_, values)| values.get(row).map(i64::to_string));
        let optional = optional.iter().map(|(_, values)| values.get(row)?.map(|value| value.to_string()));
        let of_nodes = of_nodes.iter().map(|(_, values)| values.get(row).map(f64::to_string));
        text += &time.to_string();
        for value in whole.chain(optional).chain(of_nodes) {
            text.extend([",", value.as_deref().unwrap_or_default()]);
        }
        text.push('\n');
    }
    text
}

fn node_columns(series: &CapacitySeries) -> Vec<(String, Vec<f64>)> {
    let counts =
        [("pending_pods", &series.pending_pods), ("refused_pods", &series.refused_pods), ("nodes", &series.nodes)];
    let column = |rung: &str| format!("nodes_{}", printable(rung).replace(['(', ')'], "").replace(' ', "_"));
    let rungs = series.rungs.iter().map(|rung| (column(&rung.name), &rung.nodes));
    let counts = counts.into_iter().map(|(name, values)| (name.to_owned(), values)).chain(rungs);
    let counts = counts.map(|(name, values)| (name, values.iter().map(|count| *count as f64).collect()));
    counts.chain([("usd_per_hour".to_owned(), series.usd_per_hour.clone())]).collect()
}

/// A row for each replica count, with the pods in each place.
pub fn sweep(sweep: &Sweep) -> String {
    let rungs = sweep.rungs.iter().zip(1..).map(|(rung, number)| format!("rung_{number}_{}", printable(&rung.name)));
    let rungs: String = rungs.map(|name| cell(&name) + ",").collect();
    let rows = sweep.points.iter().map(|point| {
        let before = [&point.replicas, &point.on_existing_nodes];
        let counts = before.into_iter().chain(&point.pods).chain([&point.pending, &point.undecided, &point.refused]);
        format!("{}{}\n", counts.map(|count| format!("{count},")).collect::<String>(), point.usd_per_hour)
    });
    format!("replicas,existing_nodes,{rungs}pending,undecided,refused,usd_per_hour\n{}", rows.collect::<String>())
}

/// Some spreadsheets split at semicolons.
fn cell(text: &str) -> String {
    if text.contains([',', ';', '"']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.to_owned() }
}
