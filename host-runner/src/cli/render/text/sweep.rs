//! A sweep's thresholds, and its stacked plot in characters. Each layer has its own shape, so colour is not needed.

use anstyle::{AnsiColor, Style};
use plots::{Place, Stack};
use podfit::api::Sweep;

use super::kind_and_name;
use crate::render::page::{BAD, DIM, PLAIN, Page};
use crate::render::table::Cell;

const ROWS: usize = 12;
const GUTTER: usize = 8;

pub(super) fn render(page: &mut Page, sweep: &Sweep) {
    let stack = Stack::of(sweep);
    let name = kind_and_name(&sweep.target.kind, &sweep.target.name);
    page.heading(&format!("Sweep of {name}, from 0 to {} replicas", stack.end()));
    let rows = stack.layers.iter().map(|layer| {
        let (style, shape) = mark(layer.place);
        let most = layer.pods.iter().max().copied().unwrap_or(0);
        let when = layer.threshold().unwrap_or_else(|| if most == 0 { "unused" } else { "" }.to_owned());
        let most = if most == 0 { String::new() } else { format!("up to {}", super::count(most as usize, "pod")) };
        [
            Cell::styled(style, String::from_iter([shape; 2])),
            Cell::plain(&layer.name),
            Cell::plain(when),
            Cell::plain(most),
        ]
    });
    page.table(2, rows);
    if sweep.pending_from.is_none() {
        page.paragraph(2, "No pod of it is Pending at the counts that were tried.");
    }
    page.gap();
    plot(page, &stack, sweep.replicas);
    page.gap();
    page.paragraph(2, Stack::FOOTNOTE);
}

fn mark(place: Place) -> (Style, char) {
    use AnsiColor::{Blue, Cyan, Green, Magenta, Yellow};
    const SHAPES: [char; 7] = ['█', '░', '▓', '▒', '#', '+', 'o'];
    const COLOURS: [AnsiColor; 5] = [Blue, Yellow, Green, Magenta, Cyan];
    match place {
        Place::Rung(index) => (COLOURS[index % COLOURS.len()].on_default(), SHAPES[index % SHAPES.len()]),
        Place::ExistingNodes => (PLAIN, '='),
        Place::Undecided => (DIM, '?'),
        Place::Pending => (BAD, 'x'),
        Place::Refused => (DIM, '-'),
    }
}

/// A cell shows the layer at its middle.
fn plot(page: &mut Page, stack: &Stack, current: u32) {
    let columns = page.width - GUTTER - 2;
    let axis = stack.replica_axis(columns as u32 / 9);
    let column = |replicas: f64| ((replicas / axis.end * columns as f64) as usize).min(columns - 1);
    let edges: Vec<_> = (0..columns).map(|at| stack.edges_at((at as f64 + 0.5) / columns as f64 * axis.end)).collect();

    for row in (0..ROWS).rev() {
        let height = (row as f64 + 0.5) / ROWS as f64 * axis.end;
        let is_here = |value: f64| (value / axis.end * ROWS as f64).ceil() as usize == row + 1;
        let label = axis.ticks.iter().step_by(2).find(|(value, _)| is_here(*value)).map(|(_, label)| label.as_str());
        let rule = if label.is_some() { '┤' } else { '│' };
        page.push(DIM, &format!("{:>GUTTER$} {rule}", label.unwrap_or(if row + 1 == ROWS { "pods" } else { "" })));
        let layer = |edges: &Vec<f64>| edges.iter().position(|edge| *edge > height);
        let cells: Vec<_> =
            edges.iter().map(|edges| layer(edges).map_or((PLAIN, ' '), |at| mark(stack.layers[at].place))).collect();
        for run in cells.chunk_by(|one, other| one == other) {
            page.push(run[0].0, &run.iter().map(|(_, shape)| shape).collect::<String>());
        }
        page.end_line();
    }

    let marks = axis.ticks.iter().map(|(at, label)| (column(*at), label.as_str()));
    super::plot::rule(page, GUTTER, columns, marks);
    if current <= stack.end() {
        let pointer = super::plot::pointer(GUTTER, columns, column(current.into()), &format!("{current} replicas now"));
        page.line(&[(PLAIN, &pointer)]);
    }
}
