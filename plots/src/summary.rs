//! A run's figures, in words.

use policy_api::{CapacitySummary, Remedy, RunSummary};

use crate::figure::describe;

/// A label and a value for each row of the table that compares runs.
pub fn figures(run: &RunSummary) -> Vec<(&'static str, String)> {
    let mut rows = vec![
        ("Replicas, fewest to most", format!("{} to {}", run.fewest_replicas, run.most_replicas)),
        ("Replicas at the end", run.final_replicas.to_string()),
        ("Replica-hours", amount(run.replica_hours)),
        ("Requested core-hours", amount(run.requested_core_hours)),
        ("Unserved demand", percentage(run.unserved_percent)),
        ("Scale events", run.scale_events.to_string()),
        ("Caused by a changed request", run.scale_events_from_requests.to_string()),
        ("Reversals", run.reversals.to_string()),
        ("Resizes in place", run.resizes.to_string()),
        ("Evictions", run.evictions.to_string()),
        ("Restarts", run.restarts.to_string()),
        ("OOM kills", run.oom_kills.to_string()),
    ];
    rows.extend(run.capacity.iter().flat_map(|capacity| {
        [
            ("Nodes, fewest to most", format!("{} to {}", capacity.fewest_nodes, capacity.most_nodes)),
            ("Node-hours", amount(capacity.node_hours)),
            ("Cost of nodes, USD", cost(capacity)),
            ("Most pods Pending", capacity.most_pending_pods.to_string()),
            ("Pending pod-hours", amount(capacity.pending_pod_hours)),
            ("Pods drained from nodes", capacity.drained_pods.to_string()),
        ]
    }));
    rows.push(("Gravest problem", run.problems.first().map_or("none", |problem| describe(problem.kind)).to_owned()));
    rows
}

fn cost(run: &CapacitySummary) -> String {
    match run.unpriced_node_hours {
        ..=0.0 => format!("{:.2}", run.usd),
        _ if run.usd > 0.0 => format!("over {:.2}", run.usd),
        _ => "unknown".to_owned(),
    }
}

/// The figures by which remedies differ most, on one line.
pub fn gist(run: &RunSummary) -> String {
    let nodes = run.capacity.as_ref().map(|it| format!(", node-hours {}", amount(it.node_hours))).unwrap_or_default();
    format!(
        "Replica-hours {}, requested core-hours {}, unserved {}, scale events {}, evictions {}{nodes}.",
        amount(run.replica_hours),
        amount(run.requested_core_hours),
        percentage(run.unserved_percent),
        run.scale_events,
        run.evictions
    )
}

pub fn verdict(remedy: &Remedy) -> &'static str {
    if remedy.cures { "cures it" } else { "does not cure it" }
}

fn amount(value: f64) -> String {
    format!("{value:.*}", usize::from(value < 100.0))
}

fn percentage(value: f64) -> String {
    match value {
        ..=0.0 => "0%".to_owned(),
        ..0.1 => "<0.1%".to_owned(),
        _ => format!("{value:.1}%"),
    }
}
