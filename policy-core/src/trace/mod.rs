//! Usage or load over time, from a CSV file or a Prometheus range-query reply. docs/traces.md lists the forms.
//!
//! What could be read in two ways is refused with its row and the fix, or read in the likelier way with a note.

mod header;
mod number;
mod prometheus;
mod series;
mod sheet;
mod table;
#[cfg(test)]
mod tests;
mod times;
mod unit;

use std::time::Duration;

use policy_api::Unanswerable;

use crate::limits;
use crate::manifest::Decoder;
use crate::model::Name;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Purpose<'a> {
    /// Demand, held until the next row. `metrics` are the custom and external metrics that the manifests name.
    Load { metrics: &'a [&'a str] },
    /// Samples of what containers used.
    Usage,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Measure {
    /// In millicores.
    Cpu,
    /// In bytes.
    Memory,
    /// A point for each OOM kill. Its value is 1, or the bytes in use where the trace gives those.
    Oom,
    /// In thousandths, under the name that [`Purpose::Load`] gave.
    Metric(Name),
}

/// Each is empty where the trace does not say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SeriesLabels {
    pub(crate) namespace: Name,
    pub(crate) workload: Name,
    pub(crate) pod: Name,
    pub(crate) container: Name,
    /// Whatever else tells this series from the others.
    pub(crate) rest: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    /// Since the start of the trace.
    pub(crate) at: Duration,
    pub(crate) value: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Series {
    pub(crate) measure: Measure,
    pub(crate) labels: SeriesLabels,
    /// At least one, in order of time, and no time twice. A blank cell has none.
    pub(crate) points: Vec<Point>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Trace {
    /// The time from 1970 to the earliest point, if the trace has dates. Times from a start are kept as they are.
    pub(crate) start: Option<Duration>,
    /// At least one, in the order of first appearance.
    pub(crate) series: Vec<Series>,
    /// Sentences for the report's assumptions.
    pub(crate) notes: Vec<String>,
}

impl Trace {
    /// `name` is the file's, for messages.
    pub(crate) fn read(name: &str, bytes: &[u8], purpose: Purpose<'_>) -> Result<Self, Unanswerable> {
        let mut trace = read(bytes, purpose).map_err(|message| Unanswerable::new(format!("{name}: {message}")))?;
        trace.notes.iter_mut().for_each(|note| *note = format!("{name}: {note}"));
        Ok(trace)
    }

    pub(crate) fn of<'a>(&'a self, measure: &'a Measure) -> impl Iterator<Item = &'a Series> {
        self.series.iter().filter(move |series| series.measure == *measure)
    }

    /// The time of the last point.
    pub(crate) fn end(&self) -> Duration {
        self.series.iter().filter_map(|series| series.points.last()).map(|point| point.at).max().unwrap_or_default()
    }

    /// The sum of a measure's series whose labels pass; empty if there is none. A value holds until its series' next
    /// point. A pod's series stops counting once it has ended, since the pod is gone.
    pub(crate) fn total(&self, measure: &Measure, wanted: impl Fn(&SeriesLabels) -> bool) -> Vec<Point> {
        series::total(&self.of(measure).filter(|series| wanted(&series.labels)).collect::<Vec<_>>())
    }
}

fn read(bytes: &[u8], purpose: Purpose<'_>) -> Result<Trace, String> {
    if bytes.len() > limits::TRACE_BYTES {
        return Err(format!("a trace may be {} MiB at most. Export it with a longer step.", limits::TRACE_BYTES >> 20));
    }
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") || bytes.starts_with(b"\x1F\x8B") {
        return Err("this is a workbook or an archive. Save it as CSV.".into());
    }
    let mut text = String::new();
    Decoder::default().decode(bytes, true, &mut text);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\x1a']);
    if text.contains('\0') {
        return Err("this is binary, or UTF-16 without a byte order mark. Save it as UTF-8.".into());
    }
    let found =
        if text.trim_start().starts_with('{') { prometheus::read(text, purpose) } else { sheet::read(text, purpose) };
    found?.finish(purpose)
}

fn too_many_rows() -> String {
    format!("a trace may have {} rows at most. Export it with a longer step.", limits::TRACE_ROWS)
}

/// Users' text in a message.
fn quoted(text: &str) -> String {
    format!("\"{}\"", crate::prose::clipped(text).replace('\n', "\\n"))
}
