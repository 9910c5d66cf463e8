//! A sweep as one SVG image: the pods stacked by where they end, and the cost, on one axis of replicas.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use policy_api::{SpilloverReport, Sweep};

use super::pen::{At, Pen, Type};
use super::theme::{Palette, Theme};
use super::{NARROW, SvgOptions, image, small};
use crate::axis::Axis;
use crate::stack::{Layer, Place, Stack};

/// `None` if the report has no sweep. It has no script, style sheet or link, and the report's text stays text.
pub fn sweep_svg(report: &SpilloverReport, options: SvgOptions) -> Option<String> {
    let sweep = report.sweep.as_ref()?;
    Some(image(options, "Pods by rung, and cost, at each replica count", |pen, width| {
        let margin = if options.standalone { 28.0 } else { 0.0 };
        let (left, right, stack) = (margin + 46.0, width - margin - 14.0, Stack::of(sweep));
        let replicas = stack.replica_axis(((right - left) / 60.0).min(10.0) as u32);
        let (theme, palette) = (options.theme, options.theme.palette());
        let sheet = Sheet { pen, theme, palette, sweep, stack, replicas, width, margin, left, right, y: margin };
        sheet.draw(report, options.standalone)
    }))
}

/// Drawn from the top down.
struct Sheet<'a, 'r> {
    pen: Pen<'a>,
    theme: Theme,
    palette: Palette,
    sweep: &'r Sweep,
    stack: Stack,
    replicas: Axis,
    width: f64,
    margin: f64,
    /// The edges of the plots.
    left: f64,
    right: f64,
    y: f64,
}

impl Sheet<'_, '_> {
    /// Returns the height.
    fn draw(mut self, report: &SpilloverReport, standalone: bool) -> f64 {
        if standalone {
            let target = &self.sweep.target;
            let title = format!("{} {} from 0 to {} replicas", target.kind, target.name, self.stack.end());
            self.paragraph(&title, Type { size: 19.0, ..self.strong() });
            self.y += 2.0;
            let answer = format!("At {}: {}", self.sweep.replicas, report.summary);
            self.paragraph(&answer, Type { size: 14.0, is_bold: false, ..self.strong() });
            self.y += 8.0;
        }
        self.legend();
        self.pods();
        let has_cost = self.sweep.points.iter().any(|point| point.usd_per_hour > 0.0);
        if has_cost {
            self.cost();
        }
        for (at, label) in &self.replicas.ticks {
            self.pen.text(label, (self.x(*at), self.y + 12.0), HPos::Center, self.small());
        }
        self.pen.text("replicas", ((self.left + self.right) / 2.0, self.y + 28.0), HPos::Center, self.small());
        self.y += 46.0;
        self.paragraph(Stack::FOOTNOTE, self.small());
        if standalone {
            let prices = if has_cost { format!("{}. ", report.totals.prices) } else { String::new() };
            let (release, basis) = (&report.header.kube_version, report.header.basis.describe());
            self.paragraph(&format!("{prices}By podfit for Kubernetes {release}, {basis}."), self.small());
        }
        self.y + self.margin * 0.7
    }

    fn small(&self) -> Type {
        small(&self.palette)
    }

    fn strong(&self) -> Type {
        Type { size: 13.0, is_bold: true, colour: self.palette.text }
    }

    fn x(&self, replicas: f64) -> f64 {
        self.left + (self.right - self.left) * (replicas / self.replicas.end).min(1.0)
    }

    fn paragraph(&mut self, text: &str, face: Type) {
        self.y = self.pen.paragraph(text, (self.margin, self.y), self.width - 2.0 * self.margin, face, 6);
    }

    /// Red is kept for Pending pods, and grey for those that no rung takes.
    fn colour(&self, place: Place) -> RGBAColor {
        let rungs: [u32; 6] = match self.theme {
            Theme::Light => [0x1f5bc4, 0xe08a00, 0x009e73, 0x8a5cc2, 0x56b4e9, 0x8c6d31],
            Theme::Dark => [0x82b1ff, 0xedbd5c, 0x3fbf95, 0xbf9bee, 0x4f86c6, 0xb09a6b],
        };
        match place {
            Place::Rung(index) => {
                let [_, red, green, blue] = rungs[index % rungs.len()].to_be_bytes();
                RGBColor(red, green, blue).mix(0.85)
            }
            Place::Pending => self.palette.bad.mix(0.85),
            Place::ExistingNodes => self.palette.muted.mix(0.6),
            Place::Undecided => self.palette.muted.mix(0.35),
            Place::Refused => self.palette.muted.mix(0.15),
        }
    }

    fn legend(&mut self) {
        let (mut x, room) = (self.margin, self.width - 2.0 * self.margin - 21.0);
        for layer in &self.stack.layers {
            let when = layer.threshold().or(layer.from.is_none().then(|| "unused".to_owned()));
            let label = when.map_or_else(|| layer.name.clone(), |when| format!("{}: {when}", layer.name));
            let width = 21.0 + self.small().width(&label);
            if x > self.margin && x + width > self.width - self.margin {
                (x, self.y) = (self.margin, self.y + 18.0);
            }
            self.pen.rectangle((x, self.y + 4.0), (x + 16.0, self.y + 14.0), self.colour(layer.place));
            for (index, line) in self.small().wrap(&label, room).iter().enumerate() {
                self.y += if index == 0 { 0.0 } else { 16.0 };
                self.pen.text(line, (x + 21.0, self.y + 9.0), HPos::Left, self.small());
            }
            x += width + 14.0;
        }
        self.y += 18.0;
    }

    /// Draws the title and the grid, and gives the top.
    fn frame(&mut self, title: &str, axis: &Axis, height: f64) -> f64 {
        self.y += 18.0;
        self.paragraph(title, self.strong());
        let top = self.y + 10.0;
        self.y = top + height;
        for (at, _) in &self.replicas.ticks {
            self.pen.line(&[(self.x(*at), top), (self.x(*at), self.y)], self.palette.grid.mix(0.6), 1.0);
        }
        for (value, label) in &axis.ticks {
            let y = self.y - height * value / axis.end;
            let colour = if *value == 0.0 { self.palette.muted.mix(0.7) } else { self.palette.grid.into() };
            self.pen.line(&[(self.left, y), (self.right, y)], colour, 1.0);
            self.pen.text(label, (self.left - 8.0, y), HPos::Right, self.small());
        }
        top
    }

    fn pods(&mut self) {
        let axis = Axis::of_values(self.replicas.end, 5, 1.0, "");
        let top = self.frame("Pods, by where they end", &axis, if self.width < NARROW { 170.0 } else { 280.0 });
        let at = |replicas: u32, pods: f64| (self.x(replicas.into()), self.y - (self.y - top) * pods / axis.end);

        let mut edge = vec![0.0; self.stack.replicas.len()];
        let outline = |edge: &[f64]| -> Vec<At> {
            self.stack.replicas.iter().zip(edge).map(|(replicas, pods)| at(*replicas, *pods)).collect()
        };
        for Layer { place, pods, .. } in self.stack.layers.iter().filter(|layer| layer.from.is_some()) {
            let below = outline(&edge);
            edge.iter_mut().zip(pods).for_each(|(edge, pods)| *edge += f64::from(*pods));
            let shape: Vec<_> = outline(&edge).into_iter().chain(below.into_iter().rev()).collect();
            self.pen.polygon(&shape, self.colour(*place));
        }

        // Each threshold is named on the diagonal, where its layer begins, unless the last one's label is in the way.
        let mut thresholds: Vec<_> =
            self.stack.layers.iter().filter_map(|layer| layer.threshold().and(layer.from)).collect();
        thresholds.sort_unstable();
        let mut taken = self.left;
        for from in thresholds.into_iter().filter(|from| *from > 1) {
            let (x, y) = at(from, from.into());
            self.pen.line(&[(x, y - 8.0), (x, self.y)], self.palette.text.mix(0.55), 1.0);
            if x - taken > self.small().width(&from.to_string()) {
                self.pen.text(&from.to_string(), (x - 3.0, y - 12.0), HPos::Right, self.strong());
                taken = x;
            }
        }
        if let Some(x) = self.current(top) {
            let label = format!("{} now", self.sweep.replicas);
            let fits = x + 5.0 + self.small().width(&label) < (self.left + self.right) / 2.0;
            let (x, anchor) = if fits { (x + 5.0, HPos::Left) } else { (x - 5.0, HPos::Right) };
            self.pen.text(&label, (x, top + 9.0), anchor, self.small());
        }
    }

    fn cost(&mut self) {
        let points = &self.sweep.points;
        let axis = Axis::of_values(points.iter().map(|point| point.usd_per_hour).fold(0.0, f64::max), 4, 0.01, "");
        let top = self.frame("USD an hour, of priced new nodes", &axis, if self.width < NARROW { 84.0 } else { 112.0 });
        let line: Vec<At> = points
            .iter()
            .map(|point| (self.x(point.replicas.into()), self.y - (self.y - top) * point.usd_per_hour / axis.end))
            .collect();
        self.pen.line(&line, self.palette.text.into(), 1.6);
        self.current(top);
    }

    /// Marks the count that the rest of the report is for, if the axis reaches it.
    fn current(&self, top: f64) -> Option<f64> {
        let x = Some(self.x(self.sweep.replicas.into())).filter(|_| self.sweep.replicas <= self.stack.end())?;
        self.pen.dashes(&[(x, top), (x, self.y)], self.palette.text.into());
        Some(x)
    }
}
