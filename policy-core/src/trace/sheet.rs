//! A table's columns to series.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::header::{self, Heading, Label};
use super::number::{Convention, Marks, is_blank};
use super::series::{Cell, Column, Found, Origin};
use super::table::{Row, Table};
use super::{Purpose, SeriesLabels, quoted, times};
use crate::limits;
use crate::prose::listed;

pub(super) fn read(text: &str, purpose: Purpose<'_>) -> Result<Found, String> {
    let mut table = Table::read(text)?;
    let mut notes = Vec::new();
    let time = TimeColumns::find(&table);
    take_row_of_units(&mut table, time.main);
    drop_summaries(&mut table, time.main, &mut notes);

    let mut label_columns: Vec<(Label, usize)> = Vec::new();
    let mut value_columns = Vec::new();
    for (index, name) in table.header.iter().enumerate().filter(|(_, name)| !header::is_time(name)) {
        match Label::named(name) {
            Some(label) if label_columns.iter().all(|(taken, _)| *taken != label) => label_columns.push((label, index)),
            _ => value_columns.push(index),
        }
    }
    let conventions = conventions(&table, &value_columns, time.main);
    let cells = table.rows().map(|row| (row.line, time.text(row)));
    let unit = header::time_unit(&table.header[time.main]).filter(|_| time.of_day.is_none());
    let (clock, times) = times::read(cells, unit, conventions[time.main], &mut notes)?;

    // A table with a `series` column and a `value` column has a heading for each name in the former.
    let series_column = label_columns.iter().find(|(label, _)| *label == Label::Series).map(|(_, index)| *index);
    let named_by = |index: usize| series_column.filter(|_| table.header[index].to_lowercase().starts_with("value"));
    let named_by: Vec<Option<usize>> = (0..table.header.len()).map(named_by).collect();
    let mut columns: Vec<Column<'_>> = Vec::new();
    let mut column_of = FxHashMap::default();
    let (mut groups, mut group_of) = (Vec::new(), FxHashMap::default());
    let mut odd_name = None;
    for (row, at) in table.rows().zip(times) {
        let mut labels = SeriesLabels::default();
        label_columns.iter().for_each(|&(label, index)| labels.set(label, row.cell(index)));
        let group = *group_of.entry(labels).or_insert_with_key(|labels| {
            odd_name = odd_name.take().or_else(|| labels.odd_name().map(|name| (row.line, quoted(name))));
            groups.push(labels.clone());
            groups.len() as u32 - 1
        });
        for &index in value_columns.iter().take_while(|index| **index < row.width) {
            let text = row.cell(index);
            if is_blank(text) {
                continue;
            }
            let name = named_by[index].map(|series| row.cell(series));
            let column = *column_of.entry((index, name)).or_insert(columns.len());
            if column == limits::TRACE_COLUMNS {
                return Err(format!("a trace may name {} series at most.", limits::TRACE_COLUMNS));
            }
            if column == columns.len() {
                let heading = Heading::read(name.unwrap_or(&table.header[index]), purpose)?;
                columns.push(Column { heading, convention: conventions[index], cells: Vec::new() });
            }
            columns[column].cells.push(Cell { row: row.line, group, at, text });
        }
    }
    if let Some((line, name)) = odd_name {
        notes.push(format!("row {line}: {name} is not a Kubernetes name. Its rows are kept apart from the others."));
    }
    if matches!(purpose, Purpose::Load { .. }) {
        notes.extend(first_blank(&table, &value_columns, purpose));
    }
    Found::gather(columns, &groups, Origin::Table, clock, notes)
}

/// Where a load lacks a value. A usage history often does, and loses nothing by it.
fn first_blank(table: &Table, value_columns: &[usize], purpose: Purpose<'_>) -> Option<String> {
    let is_used =
        |index: &&usize| Heading::read(&table.header[**index], purpose).is_ok_and(|it| it.measure().is_some());
    let blank =
        |index: &usize| Some((table.rows().find(|row| is_blank(row.cell(*index)))?.line, &table.header[*index]));
    let (line, name) = value_columns.iter().filter(is_used).find_map(blank)?;
    Some(format!(
        "row {line} has no value under {}. A blank takes the value before it, or else the first.",
        quoted(name)
    ))
}

struct TimeColumns {
    main: usize,
    /// Where the main column is the date alone.
    of_day: Option<usize>,
}

impl TimeColumns {
    fn find(table: &Table) -> Self {
        let all: Vec<usize> = (0..table.header.len()).filter(|index| header::is_time(&table.header[*index])).collect();
        let sample = |index: &usize| table.rows().next().map_or("", |row| row.cell(*index));
        let is_date =
            |index: &usize| !sample(index).contains(':') && sample(index).split(['-', '/', '.', ' ']).count() > 2;
        let is_of_day = |index: &usize| sample(index).find(':').is_some_and(|at| at <= 2);
        if let (Some(main), Some(of_day)) = (all.iter().copied().find(is_date), all.iter().copied().find(is_of_day)) {
            return Self { main, of_day: Some(of_day) };
        }
        // Beside `time`, a `day` or a `date` is the coarser one.
        let is_exact = |index: &usize| table.header[*index].to_lowercase().contains("time");
        Self { main: all.iter().copied().find(is_exact).or(all.first().copied()).unwrap_or(0), of_day: None }
    }

    fn text<'a>(&self, row: Row<'a>) -> Cow<'a, str> {
        let main = row.cell(self.main);
        self.of_day.map_or(main.into(), |of_day| format!("{main} {}", row.cell(of_day)).into())
    }
}

/// A second header row such as `s,m,MiB`.
fn take_row_of_units(table: &mut Table, time: usize) {
    let Some(row) = table.rows().next() else { return };
    let (line, units) = (row.line, (0..row.width).map(|index| row.cell(index).to_owned()).collect::<Vec<_>>());
    if units.iter().any(|unit| unit.contains(|c: char| c.is_ascii_digit())) || table.rows().nth(1).is_none() {
        return;
    }
    for (index, (name, unit)) in table.header.iter_mut().zip(units).enumerate() {
        if !is_blank(&unit) && (index == time || Label::named(name).is_none()) {
            *name = format!("{name} ({})", unit.trim_matches(['(', ')', '[', ']']));
        }
    }
    table.retain(|row| row.line != line);
}

/// Totals, and lines of prose under the last row.
fn drop_summaries(table: &mut Table, time: usize, notes: &mut Vec<String>) {
    const SUMMARIES: [&str; 9] = ["total", "totals", "grand total", "subtotal", "sum", "average", "mean", "max", "min"];
    let first_cell = |row: Row<'_>| (0..row.width).find(|index| !row.cell(*index).is_empty()).unwrap_or(0);
    let is_prose = |row: &Row<'_>| {
        first_cell(*row) + 1 == row.width
            && row.cell(row.width - 1).starts_with(|c: char| c.is_alphabetic() || c == '(' || c == '*')
    };
    let last_line = table.rows().rev().find(|row| !is_prose(row)).map_or(u32::MAX, |row| row.line);
    let mut dropped = Vec::new();
    table.retain(|row| {
        let first = row.cell(first_cell(row));
        let is_summary = !row.cell(time).contains(|c: char| c.is_ascii_digit())
            && SUMMARIES.iter().any(|word| first.trim_end_matches(':').eq_ignore_ascii_case(word));
        if is_summary || row.line > last_line {
            dropped.push(format!("{} ({})", row.line, quoted(first)));
        }
        !is_summary && row.line <= last_line
    });
    if !dropped.is_empty() {
        notes.push(format!("left out, as not a sample: row {}.", listed(dropped)));
    }
}

/// For each column, the decimal mark that its own cells show, or else that the other columns show.
fn conventions(table: &Table, value_columns: &[usize], time: usize) -> Vec<Convention> {
    let mut marks = vec![Marks::default(); table.header.len()];
    for row in table.rows() {
        let values = value_columns.iter().copied().take_while(|index| *index < row.width);
        for index in values.chain([time]) {
            marks[index] = marks[index].and(Marks::of(row.cell(index)));
        }
    }
    let in_file = value_columns.iter().fold(Marks::default(), |all, index| all.and(marks[*index]));
    let convention = |own: Marks| {
        let marks = if own.is_empty() { in_file } else { own };
        // Semicolons come from places where 1.500 is fifteen hundred.
        let unshown = if marks.is_empty() && table.delimiter != b';' { Convention::Plain } else { Convention::Unknown };
        marks.sole().map_or(unshown, Convention::Decimal)
    };
    marks.into_iter().map(convention).collect()
}
