//! The first run's plots, in characters. Each kind of mark has its own shape, so colour adds nothing that is needed.

use anstyle::{AnsiColor, Style};
use plots::{Axis, Curve, Figure, Panel};
use podfit::api::SimulateReport;

use crate::render::page::{BAD, BOLD, DIM, PLAIN, Page, display_width};

/// Steps between the bottom row and the top one.
const STEPS: usize = 6;
/// Room for the longest name of an event.
const GUTTER: usize = 15;
const LINE: Style = AnsiColor::Cyan.on_default().bold();
const SHADE: char = '░';
/// For the parts of a stack.
const LAYERS: [char; 8] = [SHADE, '▓', '▒', '█', '#', '+', 'x', 'o'];

struct Grid {
    columns: usize,
    time: Axis,
}

/// What a curve does within one column.
#[derive(Clone, Copy)]
struct Extent {
    low: f64,
    high: f64,
    last: f64,
}

pub(super) fn render(page: &mut Page, report: &SimulateReport) {
    let figure = Figure::of(report, 1);
    let columns = page.width - GUTTER - 2;
    let grid = Grid { columns, time: Axis::of_time(report.duration_seconds, columns as u32 / 8) };
    figure.panels.iter().for_each(|panel| grid.panel(page, panel));
    rule(page, GUTTER, columns, grid.time.ticks.iter().map(|(at, label)| (grid.column(*at as u32), label.as_str())));
    for lane in &figure.lanes {
        let mut cells = vec![' '; columns];
        lane.spans.iter().for_each(|&(from, until)| cells[grid.column(from)..=grid.column(until.max(from))].fill('*'));
        page.line(&[(PLAIN, &format!("{:>GUTTER$}  ", lane.kind.describe())), (PLAIN, &String::from_iter(cells))]);
    }
    if let Some((at, problem)) = figure.onset {
        let label = format!("{problem} from {}", plots::elapsed(at));
        page.line(&[(BAD, &pointer(GUTTER, columns, grid.column(at), &label))]);
    }
    page.gap();
    page.paragraph(0, Figure::FOOTNOTE);
}

impl Grid {
    fn column(&self, seconds: u32) -> usize {
        ((f64::from(seconds) / self.time.end * self.columns as f64) as usize).min(self.columns - 1)
    }

    /// A column without a point of its own has the value that is held.
    fn extents(&self, curve: &Curve) -> Vec<Option<Extent>> {
        let mut points = curve.0.iter().peekable();
        let mut held = None;
        let in_column = |column| {
            let mut extent: Option<Extent> = None;
            while let Some((_, value)) = points.next_if(|(at, _)| self.column(*at) <= column) {
                held = *value;
                if let Some(last) = held {
                    let (low, high) =
                        extent.map_or((last, last), |so_far| (so_far.low.min(last), so_far.high.max(last)));
                    extent = Some(Extent { low, high, last });
                }
            }
            extent.or(held.map(|last| Extent { low: last, high: last, last }))
        };
        (0..self.columns).map(in_column).collect()
    }

    fn panel(&self, page: &mut Page, panel: &Panel) {
        // Whichever fits the values more closely; both divide the rows evenly.
        let axes = [panel.axis(3), panel.axis(2)];
        let axis = if axes[0].end <= axes[1].end { &axes[0] } else { &axes[1] };
        let row = |value: f64| ((value / axis.end * STEPS as f64).round() as usize).min(STEPS);
        let mut cells = vec![vec![' '; self.columns]; STEPS + 1];
        let mut key = String::new();

        let mut shade =
            |column: usize, low: f64, high: f64| (row(low)..=row(high)).for_each(|row| cells[row][column] = SHADE);
        if let Some((label, curve)) = &panel.area {
            key = format!("   {SHADE}{SHADE} {label}");
            for (column, extent) in self.extents(curve).into_iter().enumerate() {
                extent.iter().filter(|extent| extent.high > 0.0).for_each(|extent| shade(column, 0.0, extent.high));
            }
        }
        if let Some([low, _, high]) = &panel.band {
            let last = |curve: &Curve| curve.0.iter().rev().find_map(|(_, value)| *value).unwrap_or(0.0);
            let is_fixed = low.0.iter().filter_map(|(_, value)| *value).all(|value| value == last(low));
            let range = if is_fixed { format!(", {:.0} to {:.0}%", last(low), last(high)) } else { String::new() };
            key = format!("   {SHADE}{SHADE} target's band{range}");
            for (column, edges) in self.extents(low).into_iter().zip(self.extents(high)).enumerate() {
                if let (Some(low), Some(high)) = edges {
                    shade(column, low.low, high.high);
                }
            }
        }
        self.stack(&mut cells, panel, row);
        // A stack's upper edge is that line already.
        if let Some(curve) = panel.lines.first().filter(|_| panel.stack.is_empty()) {
            key = format!("   ── {}{key}", panel.line_label);
            trace(&mut cells, &self.extents(curve), row);
        }

        page.gap();
        let (mut heading, mut keys) = (panel.heading(axis), key);
        for ((label, _), mark) in panel.stack.iter().zip(LAYERS.iter().cycle()) {
            let key = format!("   {mark}{mark} {label}");
            if !keys.is_empty()
                && [&heading, &keys, &key].map(|it| display_width(it)).iter().sum::<usize>() > page.width
            {
                page.line(&[(BOLD, &heading), (DIM, &std::mem::take(&mut keys))]);
                heading = " ".repeat(display_width(&heading));
            }
            keys += &key;
        }
        page.line(&[(BOLD, &heading), (DIM, &keys)]);
        for (index, cells) in cells.iter().enumerate().rev() {
            let label = axis.ticks.iter().find(|(value, _)| row(*value) == index).map(|(_, label)| label.as_str());
            page.push(
                DIM,
                &format!("{:>GUTTER$} {}", label.unwrap_or_default(), if label.is_some() { '┤' } else { '│' }),
            );
            for run in cells.chunk_by(|a, b| style(*a) == style(*b)) {
                page.push(style(run[0]), &String::from_iter(run));
            }
            page.end_line();
        }
    }

    /// A part too thin for a row of its own takes the top row of the part below.
    fn stack(&self, cells: &mut [Vec<char>], panel: &Panel, row: impl Fn(f64) -> usize) {
        let mut heights = vec![0.0; self.columns];
        for ((_, curve), mark) in panel.stack.iter().zip(LAYERS.iter().cycle()) {
            for (column, extent) in self.extents(curve).into_iter().enumerate() {
                let below = heights[column];
                let Some(Extent { high, .. }) = extent.filter(|extent| extent.high > below) else { continue };
                let first = if below > 0.0 { (row(below) + 1).min(row(high)) } else { 0 };
                (first..=row(high)).for_each(|row| cells[row][column] = *mark);
                heights[column] = high;
            }
        }
    }
}

/// The bottom of a plot, with a label under each marked column.
pub(super) fn rule<'a>(page: &mut Page, gutter: usize, columns: usize, marks: impl Iterator<Item = (usize, &'a str)>) {
    let mut rule = vec!['─'; columns];
    let mut labels = String::new();
    for (column, label) in marks {
        rule[column] = '┬';
        let start = column.saturating_sub(label.len() / 2).min(columns - label.len());
        labels = format!("{labels:start$}{label}");
    }
    page.line(&[(DIM, &format!("{:gutter$} └{}", "", String::from_iter(rule)))]);
    page.line(&[(DIM, &format!("{:gutter$}  {labels}", ""))]);
}

/// A caret under a column, with its label on the side that has room.
pub(super) fn pointer(gutter: usize, columns: usize, column: usize, label: &str) -> String {
    let fits = column + label.len() + 2 <= columns;
    let (before, after) =
        if fits { (String::new(), format!(" {label}")) } else { (format!("{label} "), String::new()) };
    format!("{before:>0$}^{after}", gutter + 2 + column)
}

/// Draws a line that enters each column where it left the last, and reaches the column's extremes.
fn trace(cells: &mut [Vec<char>], extents: &[Option<Extent>], row: impl Fn(f64) -> usize) {
    let mut before = None;
    for (column, extent) in extents.iter().enumerate() {
        let Some(extent) = extent else {
            before = None;
            continue;
        };
        let leaves = row(extent.last);
        let enters = before.replace(leaves).unwrap_or(leaves);
        let (low, high) = (row(extent.low).min(enters), row(extent.high).max(enters));
        for (index, cells) in cells.iter_mut().enumerate().take(high + 1).skip(low) {
            cells[column] = match (index == enters, index == leaves, index < high, index > low) {
                (false, false, ..) => '│',
                (true, true, true, true) => '┼',
                (true, true, true, false) => '┴',
                (true, true, false, true) => '┬',
                (true, true, false, false) => '─',
                (true, false, true, true) => '┤',
                (true, false, true, false) => '╯',
                (true, false, false, _) => '╮',
                (false, true, true, true) => '├',
                (false, true, true, false) => '╰',
                (false, true, false, _) => '╭',
            };
        }
    }
}

fn style(cell: char) -> Style {
    match cell {
        ' ' => PLAIN,
        _ if LAYERS.contains(&cell) => DIM,
        _ => LINE,
    }
}
