//! A sweep: the pods stacked by where they end, and the cost, on one axis of replicas.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use policy_api::{SpilloverReport, Sweep};

use super::palette::{BAD, MUTED, RUNGS, TEXT};
use super::pen::At;
use super::sheet::{MARGIN, PLOT_HEIGHT, RIGHT, SMALL, STRONG, Sheet, WIDTH, image};
use crate::axis::Axis;
use crate::stack::{Layer, Place, Stack};

/// `None` if the report has no sweep.
pub fn sweep_svg(report: &SpilloverReport) -> Option<String> {
    let sweep = report.sweep.as_ref()?;
    let stack = &Stack::of(sweep);
    Some(image("Pods by rung, and cost, at each replica count", stack.replica_axis(10), 46.0, &|sheet| {
        let title = format!("{} {} from 0 to {} replicas", sweep.target.kind, sweep.target.name, stack.end());
        sheet.head(&title, &format!("At {}: {}", sweep.replicas, report.summary));
        sheet.legend(stack);
        sheet.pods(sweep, stack);
        let has_cost = sweep.points.iter().any(|point| point.usd_per_hour > 0.0);
        if has_cost {
            sheet.cost(sweep, stack);
        }
        sheet.label_across();
        sheet.pen.text("replicas", ((sheet.left + RIGHT) / 2.0, sheet.y + 28.0), HPos::Center, SMALL);
        sheet.y += 46.0;
        sheet.paragraph(Stack::FOOTNOTE, SMALL, 6);
        let prices = if has_cost { format!("{}. ", report.totals.prices) } else { String::new() };
        let (release, basis) = (&report.header.kube_version, report.header.basis.describe());
        sheet.paragraph(&format!("{prices}By podfit for Kubernetes {release}, {basis}."), SMALL, 6);
    }))
}

/// Red is kept for Pending pods, and grey for those that no rung takes.
fn colour(place: Place) -> RGBAColor {
    match place {
        Place::Rung(index) => RUNGS[index % RUNGS.len()].mix(0.85),
        Place::Pending => BAD.mix(0.85),
        Place::ExistingNodes => MUTED.mix(0.6),
        Place::Undecided => MUTED.mix(0.35),
        Place::Refused => MUTED.mix(0.15),
    }
}

impl Sheet<'_> {
    /// Draws the title and the grid, and gives the top.
    fn frame(&mut self, title: &str, axis: &Axis, height: f64) -> f64 {
        self.y += 18.0;
        self.paragraph(title, STRONG, 1);
        self.grid(axis, height)
    }

    fn legend(&mut self, stack: &Stack) {
        let (mut x, room) = (MARGIN, WIDTH - 2.0 * MARGIN - 21.0);
        for layer in &stack.layers {
            let when = layer.threshold().or(layer.from.is_none().then(|| "unused".to_owned()));
            let label = when.map_or_else(|| layer.name.clone(), |when| format!("{}: {when}", layer.name));
            let width = 21.0 + SMALL.width(&label);
            if x > MARGIN && x + width > WIDTH - MARGIN {
                (x, self.y) = (MARGIN, self.y + 18.0);
            }
            self.pen.rectangle((x, self.y + 4.0), (x + 16.0, self.y + 14.0), colour(layer.place));
            for (index, line) in SMALL.wrap(&label, room).iter().enumerate() {
                self.y += if index == 0 { 0.0 } else { 16.0 };
                self.pen.text(line, (x + 21.0, self.y + 9.0), HPos::Left, SMALL);
            }
            x += width + 14.0;
        }
        self.y += 18.0;
    }

    fn pods(&mut self, sweep: &Sweep, stack: &Stack) {
        let axis = Axis::of_values(self.across.end, 5, 1.0, "");
        let top = self.frame("Pods, by where they end", &axis, 280.0);
        let at = |replicas: u32, pods: f64| (self.x(replicas.into()), self.y - (self.y - top) * pods / axis.end);

        let mut edge = vec![0.0; stack.replicas.len()];
        let outline = |edge: &[f64]| -> Vec<At> {
            stack.replicas.iter().zip(edge).map(|(replicas, pods)| at(*replicas, *pods)).collect()
        };
        for Layer { place, pods, .. } in stack.layers.iter().filter(|layer| layer.from.is_some()) {
            let below = outline(&edge);
            edge.iter_mut().zip(pods).for_each(|(edge, pods)| *edge += f64::from(*pods));
            let shape: Vec<_> = outline(&edge).into_iter().chain(below.into_iter().rev()).collect();
            self.pen.polygon(&shape, colour(*place));
        }

        // Each threshold is named on the diagonal, where its layer begins, unless the last one's label is in the way.
        let mut thresholds: Vec<_> =
            stack.layers.iter().filter_map(|layer| layer.threshold().and(layer.from)).collect();
        thresholds.sort_unstable();
        let mut taken = self.left;
        for from in thresholds.into_iter().filter(|from| *from > 1) {
            let (x, y) = at(from, from.into());
            self.pen.line(&[(x, y - 8.0), (x, self.y)], TEXT.mix(0.55), 1.0);
            if x - taken > SMALL.width(&from.to_string()) {
                self.pen.text(&from.to_string(), (x - 3.0, y - 12.0), HPos::Right, STRONG);
                taken = x;
            }
        }
        if let Some(x) = self.current(sweep, stack, top) {
            let label = format!("{} now", sweep.replicas);
            let fits = x + 5.0 + SMALL.width(&label) < (self.left + RIGHT) / 2.0;
            let (x, anchor) = if fits { (x + 5.0, HPos::Left) } else { (x - 5.0, HPos::Right) };
            self.pen.text(&label, (x, top + 9.0), anchor, SMALL);
        }
    }

    fn cost(&mut self, sweep: &Sweep, stack: &Stack) {
        let points = &sweep.points;
        let axis = Axis::of_values(points.iter().map(|point| point.usd_per_hour).fold(0.0, f64::max), 4, 0.01, "");
        let top = self.frame("USD an hour, of priced new nodes", &axis, PLOT_HEIGHT);
        let line: Vec<At> = points
            .iter()
            .map(|point| (self.x(point.replicas.into()), self.y - (self.y - top) * point.usd_per_hour / axis.end))
            .collect();
        self.pen.line(&line, TEXT.into(), 1.6);
        self.current(sweep, stack, top);
    }

    /// Marks the count that the rest of the report is for, if the axis reaches it.
    fn current(&self, sweep: &Sweep, stack: &Stack, top: f64) -> Option<f64> {
        let x = Some(self.x(sweep.replicas.into())).filter(|_| sweep.replicas <= stack.end())?;
        self.pen.dashes(&[(x, top), (x, self.y)], TEXT.into());
        Some(x)
    }
}
