//! The reply to `/api/v1/query_range`, or several of them one after another.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use super::header::Heading;
use super::number::{Convention, is_blank};
use super::series::{Cell, Column, Found, Origin};
use super::times::Clock;
use super::{Purpose, SeriesLabels, too_many_rows};
use crate::limits;
use crate::prose::{clipped, counted};

#[derive(Deserialize)]
struct Reply<'a> {
    status: Option<String>,
    error: Option<String>,
    #[serde(default)]
    warnings: Vec<String>,
    #[serde(borrow)]
    data: Option<Data<'a>>,
}

#[derive(Deserialize)]
struct Data<'a> {
    #[serde(borrow, default)]
    result: Vec<Stream<'a>>,
}

#[derive(Deserialize)]
struct Stream<'a> {
    #[serde(default)]
    metric: BTreeMap<String, String>,
    #[serde(borrow, default)]
    values: Vec<(f64, &'a str)>,
    /// Of an instant query.
    #[serde(borrow)]
    value: Option<(f64, &'a str)>,
}

pub(super) fn read(text: &str, purpose: Purpose<'_>) -> Result<Found, String> {
    const EXPECTED: &str = "this is not a reply from Prometheus' /api/v1/query_range";
    let (mut streams, mut notes) = (Vec::new(), Vec::new());
    for reply in serde_json::Deserializer::from_str(text).into_iter::<Reply<'_>>() {
        let reply = reply.map_err(|error| format!("{EXPECTED}: {error}."))?;
        if reply.status.as_deref() == Some("error") {
            return Err(format!(
                "Prometheus refused the query: {}",
                reply.error.as_deref().unwrap_or("no reason given")
            ));
        }
        notes.extend(reply.warnings.first().map(|warning| format!("Prometheus warned: {}", clipped(warning))));
        streams.extend(reply.data.ok_or(format!("{EXPECTED}: it has no data."))?.result);
    }
    if streams.is_empty() {
        return Err("the query matched no series. Check its labels and its time range.".into());
    }
    if streams.iter().map(|stream| stream.values.len()).sum::<usize>() > limits::TRACE_ROWS {
        return Err(too_many_rows());
    }
    drop_pod_totals(&mut streams, &mut notes);

    let mut columns = Vec::new();
    for stream in &streams {
        let pairs = stream.metric.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        let shown: Vec<String> = pairs.clone().map(|(key, value)| format!("{key}={value}")).collect();
        let heading = Heading::labelled(&format!("{{{}}}", shown.join(", ")), "", pairs, purpose)?;
        let samples = stream.values.iter().chain(&stream.value).zip(1..);
        let cells = samples.filter(|((_, text), _)| !is_blank(text) && !text.ends_with("Inf")).map(
            |(&(seconds, text), row)| {
                let at = Duration::try_from_secs_f64(seconds)
                    .map_err(|_| format!("{seconds} is not a time in epoch seconds."))?;
                Ok(Cell { row, group: 0, at, text })
            },
        );
        let cells = cells.collect::<Result<Vec<_>, String>>()?;
        if !cells.is_empty() {
            columns.push(Column { heading, convention: Convention::Decimal('.'), cells });
        }
    }
    Found::gather(columns, &[SeriesLabels::default()], Origin::Reply, Clock::Since1970, notes)
}

/// Beside each container, cAdvisor reports the pod as a whole and its sandbox.
fn drop_pod_totals(streams: &mut Vec<Stream<'_>>, notes: &mut Vec<String>) {
    let is_container =
        |stream: &Stream<'_>| stream.metric.get("container").is_some_and(|name| !matches!(&**name, "" | "POD"));
    if streams.iter().any(is_container) {
        let before = streams.len();
        streams.retain(|stream| is_container(stream) || !stream.metric.contains_key("pod"));
        if let dropped @ 1.. = before - streams.len() {
            notes.push(format!(
                "left out {} for a whole pod, since the containers have their own.",
                counted(dropped, "total")
            ));
        }
    }
}
