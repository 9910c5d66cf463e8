//! One plot.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::pen::At;
use super::{NARROW, Sheet, Swatch, line_width};
use crate::figure::{Curve, Panel};

const BAND: &str = "target band";

impl Sheet<'_> {
    pub(super) fn panel(&mut self, panel: &Panel) {
        let axis = panel.axis(4);
        self.y += 18.0;
        self.heading(panel, &panel.heading(&axis));
        let layers = panel.stack.iter().enumerate().map(|(index, (label, _))| (Swatch::Layer(index), label.clone()));
        self.keys(&layers.collect::<Vec<_>>(), self.left);
        let top = self.y + 10.0;
        let bottom = top + if self.width < NARROW { 84.0 } else { 112.0 };
        let y = |value: f64| bottom - (bottom - top) * (value / axis.end).clamp(0.0, 1.0);

        self.time_grid(top, bottom);
        for (value, label) in &axis.ticks {
            let colour = if *value == 0.0 { self.palette.muted.mix(0.7) } else { self.palette.grid.into() };
            self.pen.line(&[(self.left, y(*value)), (self.right, y(*value))], colour, 1.0);
            self.pen.text(label, (self.left - 8.0, y(*value)), HPos::Right, self.small());
        }
        for mut outline in panel.area.iter().flat_map(|(_, curve)| self.stretches(curve, y)) {
            self.pen.line(&outline, self.palette.muted.mix(0.55), 0.8);
            outline.extend([(outline[outline.len() - 1].0, bottom), (outline[0].0, bottom)]);
            self.pen.polygon(&outline, self.area_colour());
        }
        let mut below = vec![(self.left, bottom), (self.right, bottom)];
        for (index, (_, curve)) in panel.stack.iter().enumerate() {
            let edge = self.stretches(curve, y).concat();
            let outline: Vec<_> = edge.iter().chain(below.iter().rev()).copied().collect();
            self.pen.polygon(&outline, self.layer_colour(index));
            below = edge;
        }
        if let Some([low, target, high]) = &panel.band {
            for (mut outline, high) in self.stretches(low, y).into_iter().zip(self.stretches(high, y)) {
                outline.extend(high.into_iter().rev());
                self.pen.polygon(&outline, self.area_colour());
            }
            self.stretches(target, y).iter().for_each(|points| self.pen.dashes(points, self.palette.muted.into()));
        }
        for (run, (curve, colour)) in panel.lines.iter().zip(self.palette.runs).enumerate().rev() {
            for points in self.stretches(curve, y) {
                // A line that turns at every few pixels would be a blot at its full width.
                let turns = points.array_windows().filter(|[a, b, c]| (b.1 - a.1) * (c.1 - b.1) < -1.0).count();
                let thinning = if turns as f64 > (self.right - self.left) / 5.0 { 0.65 } else { 1.0 };
                self.pen.line(&points, colour.into(), line_width(run) * thinning);
            }
        }
        self.onset(top, bottom);
        self.y = bottom;
    }

    /// The title, with the key at the right, or under it where there is no room.
    fn heading(&mut self, panel: &Panel, title: &str) {
        let line = Swatch::Line(if panel.lines.len() > 1 { self.palette.muted } else { self.palette.runs[0] }, 2.0);
        let keys = [
            (!panel.lines.is_empty()).then_some((line, panel.line_label)),
            panel.area.as_ref().map(|(label, _)| (Swatch::Area, *label)),
            panel.band.as_ref().map(|_| (Swatch::Band, BAND)),
        ];
        // Two slots of one width, so that the keys of all panels line up.
        let slot = self.key_width(BAND);
        let mut x = (self.right - 2.0 * slot).max(self.margin);
        self.paragraph(title, self.strong(), 1);
        if self.width < NARROW || self.margin + self.strong().width(title) + 12.0 > x {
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
        let end = (self.time.end as u32, None);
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
