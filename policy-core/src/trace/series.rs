//! Columns of cells to series of exact values in order of time. Both formats end here.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::header::{Heading, Role};
use super::number::{Convention, NotANumber, Number};
use super::times::Clock;
use super::unit::Unit;
use super::{Measure, Point, Purpose, Series, SeriesLabels, Trace, quoted};
use crate::prose::{counted, listed};

/// No container lives in fewer bytes, and no workload uses as many cores.
const LEAST_BYTES: i64 = 100_000;
const SUSPECT_MILLICORES: i64 = 100_000;

pub(super) struct Column<'a> {
    pub(super) heading: Heading,
    pub(super) convention: Convention,
    /// At least one, and none blank.
    pub(super) cells: Vec<Cell<'a>>,
}

pub(super) struct Cell<'a> {
    pub(super) row: u32,
    /// Which set of labels its row has.
    pub(super) group: u32,
    pub(super) at: Duration,
    pub(super) text: &'a str,
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    Table,
    Reply,
}

impl Origin {
    fn row(self) -> &'static str {
        match self {
            Self::Table => "row",
            Self::Reply => "sample",
        }
    }

    fn how_to_name(self) -> &'static str {
        match self {
            Self::Table => "Name each column cpu, memory, or as the autoscaler names its metric.",
            Self::Reply => r#"Name each series, as in label_replace(QUERY, "resource", "cpu", "", "")."#,
        }
    }
}

/// Series as the file has them: not yet sorted, and each point with its row.
pub(super) struct Found {
    series: Vec<Unsorted>,
    origin: Origin,
    clock: Clock,
    notes: Vec<String>,
}

struct Unsorted {
    heading: String,
    measure: Measure,
    labels: SeriesLabels,
    points: Vec<(Point, u32)>,
}

impl Found {
    pub(super) fn gather(
        mut columns: Vec<Column<'_>>,
        groups: &[SeriesLabels],
        origin: Origin,
        clock: Clock,
        mut notes: Vec<String>,
    ) -> Result<Self, String> {
        choose(&mut columns, origin, &mut notes)?;
        let mut series: Vec<Unsorted> = Vec::new();
        let mut index_of = FxHashMap::default();
        let mut doubted = false;
        for column in &columns {
            let Some(measure) = column.heading.measure() else { continue };
            let mut in_column = FxHashMap::default();
            let (values, doubt) = column.values(measure, origin)?;
            notes.extend(doubt.filter(|_| !std::mem::replace(&mut doubted, true)));
            for (cell, value) in
                column.cells.iter().zip(values).filter(|(_, value)| *measure != Measure::Oom || *value > 0)
            {
                let index = *in_column.entry(cell.group).or_insert_with(|| {
                    let labels = groups[cell.group as usize].or(&column.heading.labels);
                    *index_of.entry((measure, labels.clone())).or_insert_with(|| {
                        let heading = quoted(&column.heading.text);
                        series.push(Unsorted { heading, measure: measure.clone(), labels, points: Vec::new() });
                        series.len() - 1
                    })
                });
                series[index].points.push((Point { at: cell.at, value }, cell.row));
            }
        }
        Ok(Self { series, origin, clock, notes })
    }

    pub(super) fn finish(mut self, purpose: Purpose<'_>) -> Result<Trace, String> {
        for series in &mut self.series {
            series.sort(self.origin, self.clock)?;
        }
        self.notes.extend(self.gaps(purpose));
        let earliest = self.series.iter().map(|series| series.points[0].0.at).min();
        let earliest = earliest.ok_or("no row has a value. Add rows such as 0,250m under the header time,cpu.")?;
        let origin = if self.clock == Clock::SinceStart { Duration::ZERO } else { earliest };
        let series = self.series.into_iter().map(|Unsorted { measure, mut labels, points, .. }| {
            // A legend is all that names the series of a Grafana export.
            if matches!(purpose, Purpose::Usage) && labels.container.is_empty() && !labels.rest.contains('=') {
                labels.container = std::mem::take(&mut labels.rest);
            }
            let points = points.into_iter().map(|(point, _)| Point { at: point.at - origin, ..point }).collect();
            Series { measure, labels, points }
        });
        let start = (self.clock == Clock::Since1970).then_some(earliest);
        Ok(Trace { start, series: series.collect(), notes: self.notes })
    }

    fn gaps(&self, purpose: Purpose<'_>) -> Option<String> {
        let mut gaps: Vec<_> =
            self.series.iter().filter(|series| series.measure != Measure::Oom).flat_map(Unsorted::gaps).collect();
        gaps.sort_unstable();
        gaps.dedup();
        let (length, row) = gaps.last()?;
        let effect = match purpose {
            Purpose::Load { .. } => "the value before a gap is held through it",
            Purpose::Usage => "a gap adds no samples",
        };
        let (count, length) =
            (counted(gaps.len(), "gap"), humantime::format_duration(Duration::from_secs(length.as_secs())));
        Some(format!("{count}, the longest of {length} after {} {row}; {effect}.", self.origin.row()))
    }
}

/// Keeps the columns that hold a measure, and says which do not.
fn choose(columns: &mut Vec<Column<'_>>, origin: Origin, notes: &mut Vec<String>) -> Result<(), String> {
    let is_named = |column: &Column<'_>| column.heading.measure().is_some_and(|measure| *measure != Measure::Oom);
    if matches!(origin, Origin::Reply) || !columns.iter().any(is_named) {
        let mut guessed = [(Measure::Cpu, "CPU", Vec::new()), (Measure::Memory, "memory", Vec::new())];
        for column in columns.iter_mut().filter(|column| column.heading.role == Role::Unnamed) {
            let guess = column.guess();
            if let Some((measure, _, names)) = guessed.iter_mut().find(|(measure, ..)| Some(measure) == guess.as_ref())
            {
                column.heading.role = Role::Qualified(measure.clone());
                names.push(quoted(&column.heading.text));
            }
        }
        for (_, what, names) in guessed.into_iter().filter(|(.., names)| !names.is_empty()) {
            notes.push(format!("{} read as {what}, going by the values. {}", listed(names), origin.how_to_name()));
        }
    }

    let mut plain: Vec<Role> = Vec::new();
    for column in columns.iter().filter(|_| matches!(origin, Origin::Table)) {
        if let Role::Plain(measure) = &column.heading.role
            && !plain.contains(&Role::Qualified(measure.clone()))
        {
            plain.push(Role::Qualified(measure.clone()));
        }
    }
    let is_unused =
        |column: &mut Column<'_>| column.heading.measure().is_none() || plain.contains(&column.heading.role);
    let unused: Vec<String> = columns.extract_if(.., is_unused).map(|column| quoted(&column.heading.text)).collect();
    match (unused.is_empty(), columns.is_empty()) {
        (true, _) => {}
        (false, true) => {
            let names = listed(unused);
            return Err(format!(
                "found no amount of CPU or memory in {names}. {} A percentage will not do.",
                origin.how_to_name()
            ));
        }
        (false, false) => {
            notes.push(format!("left out {}: not CPU, memory or a metric that is asked for.", listed(unused)))
        }
    }
    Ok(())
}

impl Column<'_> {
    /// What a series with no telling name holds.
    fn guess(&self) -> Option<Measure> {
        if self.heading.text.is_empty() {
            return None;
        }
        let convention = Convention::Decimal('.');
        let mut measure = None;
        for (number, unit) in self.cells.iter().filter_map(|cell| Number::parse(cell.text, convention).ok()) {
            let is_large = number.scaled(Unit::ONE, 0).is_none_or(|value| value >= LEAST_BYTES);
            match unit {
                "" if is_large => return Some(Measure::Memory),
                "" => measure = Some(Measure::Cpu),
                unit => {
                    return [Measure::Cpu, Measure::Memory]
                        .into_iter()
                        .find(|measure| Unit::of(measure, unit).is_some());
                }
            }
        }
        measure
    }

    /// A value for each cell, and any doubt about the unit.
    fn values(&self, measure: &Measure, origin: Origin) -> Result<(Vec<i64>, Option<String>), String> {
        let place = |cell: &Cell<'_>| {
            format!("{} {}: {} under {}", origin.row(), cell.row, quoted(cell.text), quoted(&self.heading.text))
        };
        let mut values = Vec::with_capacity(self.cells.len());
        let mut largest_bare: Option<(i64, &Cell<'_>)> = None;
        for cell in &self.cells {
            let (value, is_bare) = self.value(cell.text, measure).map_err(|why| format!("{} {why}", place(cell)))?;
            if is_bare && value > largest_bare.map_or(0, |(largest, _)| largest) {
                largest_bare = Some((value, cell));
            }
            values.push(value);
        }
        let doubt = match (measure, largest_bare.filter(|_| matches!(origin, Origin::Table))) {
            (Measure::Memory, Some((..LEAST_BYTES, cell))) => {
                let fix = "Put the unit in the header, as in memory (MiB), or on each value.";
                return Err(format!("{} has no unit, and is too small to be bytes. {fix}", place(cell)));
            }
            (Measure::Memory, Some((..4_000_000, cell))) => Some(format!(
                "{} has no unit and is read as bytes. If it is KiB, name the column memory (KiB).",
                place(cell)
            )),
            (Measure::Cpu, Some((SUSPECT_MILLICORES.., cell))) => Some(format!(
                "{} has no unit and is read as cores. If it is millicores, name the column cpu (m).",
                place(cell)
            )),
            _ => None,
        };
        Ok((values, doubt))
    }

    /// Also says whether neither the cell nor the heading gave a unit.
    fn value(&self, text: &str, measure: &Measure) -> Result<(i64, bool), String> {
        if *measure == Measure::Oom {
            match text.to_lowercase().as_str() {
                "true" | "yes" | "y" | "x" | "oom" | "oomkilled" => return Ok((1, false)),
                "false" | "no" | "n" => return Ok((0, false)),
                _ => {}
            }
        }
        let advice = Unit::advice(measure);
        let (number, unit) = Number::parse(text, self.convention).map_err(|why| match why {
            NotANumber::Malformed => format!("is not a number. {advice}"),
            NotANumber::Negative => "is negative. Correct it, or leave the cell blank.".into(),
            NotANumber::Ambiguous => "has a separator that may mark thousands or decimals, and no other value tells \
                which. Write it as 1500 or 1.5 is written."
                .into(),
        })?;
        let unit = match unit {
            "" => self.heading.unit,
            unit => Some(Unit::of(measure, unit).ok_or_else(|| format!("has a unit that does not fit. {advice}"))?),
        };
        let places = if matches!(measure, Measure::Cpu | Measure::Metric(_)) { 3 } else { 0 };
        let value =
            number.scaled(unit.unwrap_or(Unit::ONE), places).ok_or_else(|| format!("is too large. {advice}"))?;
        Ok((value, unit.is_none()))
    }
}

impl SeriesLabels {
    fn or(&self, other: &Self) -> Self {
        let pick = |get: fn(&Self) -> &crate::model::Name| get(if get(self).is_empty() { other } else { self }).clone();
        Self {
            namespace: pick(|labels| &labels.namespace),
            workload: pick(|labels| &labels.workload),
            pod: pick(|labels| &labels.pod),
            container: pick(|labels| &labels.container),
            rest: if other.rest.is_empty() { &self.rest } else { &other.rest }.clone(),
        }
    }
}

impl Unsorted {
    fn sort(&mut self, origin: Origin, clock: Clock) -> Result<(), String> {
        const HALF_A_DAY: Duration = Duration::from_secs(12 * 3600);
        if clock == Clock::TimeOfDay
            && let Some([_, (_, row)]) = self.points.array_windows().find(|[(a, _), (b, _)]| a.at > b.at + HALF_A_DAY)
        {
            return Err(format!("row {row} may be on the next day, or out of order. Give each time its date."));
        }
        self.points.sort_by_key(|(point, _)| point.at);
        if let Some([(_, first), (_, second)]) =
            self.points.array_windows().find(|[(a, _), (b, _)]| a.at == b.at && a.value != b.value)
        {
            let (row, heading) = (origin.row(), &self.heading);
            return Err(if first == second {
                format!("{row} {first} has two different values for {heading}. Remove or rename one of the two series.")
            } else {
                format!(
                    "{row}s {first} and {second} have the same time but different values under {heading}. Remove one, \
                     or tell them apart with a pod or container column."
                )
            });
        }
        self.points.dedup_by_key(|(point, _)| point.at);
        Ok(())
    }

    /// The length of each, and the row before it. Only a series with a usual step has gaps: the rest list changes.
    fn gaps(&self) -> Vec<(Duration, u32)> {
        let steps = self.points.array_windows().map(|[(a, row), (b, _)]| (b.at - a.at, *row));
        let mut lengths: Vec<Duration> = steps.clone().map(|(length, _)| length).collect();
        if lengths.len() < 3 {
            return Vec::new();
        }
        let middle = (lengths.len() - 1) / 2;
        let usual = *lengths.select_nth_unstable(middle).1;
        let regular = lengths.iter().filter(|length| length.abs_diff(usual) <= usual / 10).count();
        steps.filter(|(length, _)| regular * 2 > lengths.len() && *length > usual.saturating_add(usual / 2)).collect()
    }
}

pub(super) fn total(series: &[&Series]) -> Vec<Point> {
    let mut times: Vec<Duration> = series.iter().flat_map(|series| &series.points).map(|point| point.at).collect();
    times.sort_unstable();
    times.dedup();
    let mut changes = vec![0i128; times.len() + 1];
    for series in series {
        let (mut held, mut index) = (0, 0);
        for point in &series.points {
            index = times.partition_point(|at| *at < point.at);
            changes[index] += i128::from(point.value) - std::mem::replace(&mut held, point.value.into());
        }
        if !series.labels.pod.is_empty() || !series.labels.rest.is_empty() {
            // It would have had its next point one step on.
            let step = series.points.last_chunk().map_or(Duration::ZERO, |[before, last]| last.at - before.at);
            let end = times[index].saturating_add(step);
            changes[times.partition_point(|at| *at < end).max(index + 1)] -= held;
        }
    }
    let mut sum = 0i128;
    let point = |(at, change): (Duration, i128)| {
        sum += change;
        Point { at, value: i64::try_from(sum).unwrap_or(i64::MAX) }
    };
    times.into_iter().zip(changes).map(point).collect::<Vec<_>>()
}
