//! One plot.

use plotters::prelude::*;

use super::keys::{Swatch, area_colour, key_width, layer_colour, line_width};
use crate::figure::{Curve, Panel};
use crate::svg::palette::{BAD, MUTED, RUNS};
use crate::svg::pen::At;
use crate::svg::sheet::{MARGIN, PLOT_HEIGHT, RIGHT, STRONG, Sheet};

const BAND: &str = "target band";

impl Sheet<'_> {
    /// `onset` is the second that is marked.
    pub(super) fn panel(&mut self, panel: &Panel, onset: Option<u32>) {
        let axis = panel.axis(4);
        self.y += 18.0;
        self.heading(panel, &panel.heading(&axis));
        let layers = panel.stack.iter().enumerate().map(|(index, (label, _))| (Swatch::Layer(index), label.clone()));
        self.keys(&layers.collect::<Vec<_>>(), self.left);
        let (top, bottom) = (self.grid(&axis, PLOT_HEIGHT), self.y);
        let y = |value: f64| bottom - (bottom - top) * (value / axis.end).clamp(0.0, 1.0);

        for mut outline in panel.area.iter().flat_map(|(_, curve)| self.stretches(curve, y)) {
            self.pen.line(&outline, MUTED.mix(0.55), 0.8);
            outline.extend([(outline[outline.len() - 1].0, bottom), (outline[0].0, bottom)]);
            self.pen.polygon(&outline, area_colour());
        }
        let mut below = vec![(self.left, bottom), (RIGHT, bottom)];
        for (index, (_, curve)) in panel.stack.iter().enumerate() {
            let edge = self.stretches(curve, y).concat();
            let outline: Vec<_> = edge.iter().chain(below.iter().rev()).copied().collect();
            self.pen.polygon(&outline, layer_colour(index));
            below = edge;
        }
        if let Some([low, target, high]) = &panel.band {
            for (mut outline, high) in self.stretches(low, y).into_iter().zip(self.stretches(high, y)) {
                outline.extend(high.into_iter().rev());
                self.pen.polygon(&outline, area_colour());
            }
            self.stretches(target, y).iter().for_each(|points| self.pen.dashes(points, MUTED.into()));
        }
        for (run, (curve, colour)) in panel.lines.iter().zip(RUNS).enumerate().rev() {
            for points in self.stretches(curve, y) {
                // A line that turns at every few pixels would be a blot at its full width.
                let turns = points.array_windows().filter(|[a, b, c]| (b.1 - a.1) * (c.1 - b.1) < -1.0).count();
                let thinning = if turns as f64 > (RIGHT - self.left) / 5.0 { 0.65 } else { 1.0 };
                self.pen.line(&points, colour.into(), line_width(run) * thinning);
            }
        }
        if let Some(x) = onset.map(|at| self.x(at.into())) {
            self.pen.dashes(&[(x, top), (x, bottom)], BAD.into());
        }
    }

    /// The title, with the key at the right, or under it where there is no room.
    fn heading(&mut self, panel: &Panel, title: &str) {
        let line = Swatch::Line(if panel.lines.len() > 1 { MUTED } else { RUNS[0] }, 2.0);
        let keys = [
            (!panel.lines.is_empty()).then_some((line, panel.line_label)),
            panel.area.as_ref().map(|(label, _)| (Swatch::Area, *label)),
            panel.band.as_ref().map(|_| (Swatch::Band, BAND)),
        ];
        // Two slots of one width, so that the keys of all panels line up.
        let slot = key_width(BAND);
        let mut x = RIGHT - 2.0 * slot;
        self.paragraph(title, STRONG, 1);
        if MARGIN + STRONG.width(title) + 12.0 > x {
            (x, self.y) = (self.left, self.y + 16.0);
        }
        for (swatch, label) in keys.iter().flatten() {
            self.key(swatch, label, (x, self.y - 9.0));
            x += slot;
        }
    }

    /// The outline of each stretch that has values. Points far enough apart to show it are joined by a step.
    fn stretches(&self, curve: &Curve, y: impl Fn(f64) -> f64) -> Vec<Vec<At>> {
        const STEP_FROM: f64 = 2.5;
        let mut stretches = vec![Vec::<At>::new()];
        let end = (self.across.end as u32, None);
        for &(at, value) in curve.0.iter().chain([&end]) {
            let (x, Some(open)) = (self.x(at.into()), stretches.last_mut()) else { break };
            if let Some(&(before, held)) = open.last().filter(|(before, _)| value.is_none() || x - before > STEP_FROM) {
                open.push((x.max(before), held));
            }
            match value {
                Some(value) => open.push((x, y(value))),
                None => stretches.push(Vec::new()),
            }
        }
        stretches.retain(|stretch| !stretch.is_empty());
        stretches
    }
}
