//! The Capacity view: which nodes the autoscaler adds, rung by rung, and what stops it.

mod gauges;
mod ladder;
mod machines;
mod replicas;
mod sweep;
mod view;
mod working;

pub(super) use view::Capacity;

/// With three decimals where two would show little.
fn usd(amount: f64) -> String {
    format!("${amount:.*}", if amount > 0.0 && amount < 0.1 { 3 } else { 2 })
}

/// The class, and the design token, of a rung's colour.
fn rung_colour(index: usize) -> &'static str {
    const COLOURS: [&str; 5] = ["series-1", "series-3", "series-2", "series-4", "series-5"];
    COLOURS[index % COLOURS.len()]
}
