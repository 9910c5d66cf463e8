//! What both images have: a heading, then plots under one another that share their horizontal axis.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::palette::{GRID, MUTED, SURFACE, TEXT};
use super::pen::{FINE, Pen, Type};
use crate::axis::Axis;

/// In CSS pixels. The height follows from what is drawn.
pub(super) const WIDTH: f64 = 1000.0;
pub(super) const MARGIN: f64 = 28.0;
/// The right edge of the plots.
pub(super) const RIGHT: f64 = WIDTH - MARGIN - 14.0;
pub(super) const PLOT_HEIGHT: f64 = 112.0;

pub(super) const SMALL: Type = Type { size: 11.5, is_bold: false, colour: MUTED };
pub(super) const STRONG: Type = Type { size: 13.0, is_bold: true, colour: TEXT };

/// Drawn from the top down.
pub(super) struct Sheet<'a> {
    pub(super) pen: Pen<'a>,
    pub(super) across: Axis,
    /// The left edge of the plots.
    pub(super) left: f64,
    pub(super) y: f64,
}

/// `gutter` is the room for labels to the left of the plots.
pub(super) fn image(label: &'static str, across: Axis, gutter: f64, draw: &dyn Fn(&mut Sheet<'_>)) -> String {
    let mut drawing = String::new();
    let height = {
        // The height is known only afterwards, so plotters gets room to spare, and its root element is replaced.
        let area = SVGBackend::with_string(&mut drawing, ((WIDTH * FINE) as u32, 100_000)).into_drawing_area();
        let mut sheet = Sheet { pen: Pen(area), across, left: MARGIN + gutter, y: MARGIN };
        draw(&mut sheet);
        (sheet.y + MARGIN * 0.7).ceil()
    };
    let shapes = drawing.split_once('>').map_or("", |(_, shapes)| shapes);
    let RGBColor(red, green, blue) = SURFACE;
    let (fine_width, fine_height) = (WIDTH * FINE, height * FINE);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
         viewBox=\"0 0 {fine_width} {fine_height}\" stroke-linejoin=\"round\" role=\"img\" \
         aria-label=\"{label}\">\n\
         <rect width=\"{fine_width}\" height=\"{fine_height}\" fill=\"#{red:02X}{green:02X}{blue:02X}\"/>{shapes}"
    )
}

impl Sheet<'_> {
    pub(super) fn x(&self, value: f64) -> f64 {
        self.left + (RIGHT - self.left) * (value / self.across.end).min(1.0)
    }

    pub(super) fn paragraph(&mut self, text: &str, face: Type, most_lines: usize) {
        self.y = self.pen.paragraph(text, (MARGIN, self.y), WIDTH - 2.0 * MARGIN, face, most_lines);
    }

    pub(super) fn head(&mut self, title: &str, answer: &str) {
        self.paragraph(title, Type { size: 19.0, ..STRONG }, 2);
        self.y += 2.0;
        self.paragraph(answer, Type { size: 14.0, is_bold: false, ..STRONG }, 6);
        self.y += 8.0;
    }

    /// Draws a plot's grid and labels, moves to its bottom, and gives its top.
    pub(super) fn grid(&mut self, axis: &Axis, height: f64) -> f64 {
        let top = self.y + 10.0;
        self.y = top + height;
        for (at, _) in &self.across.ticks {
            self.pen.line(&[(self.x(*at), top), (self.x(*at), self.y)], GRID.mix(0.6), 1.0);
        }
        for (value, label) in &axis.ticks {
            let y = self.y - height * (value / axis.end);
            let colour = if *value == 0.0 { MUTED.mix(0.7) } else { GRID.into() };
            self.pen.line(&[(self.left, y), (RIGHT, y)], colour, 1.0);
            self.pen.text(label, (self.left - 8.0, y), HPos::Right, SMALL);
        }
        top
    }

    /// Under the last plot.
    pub(super) fn label_across(&self) {
        for (at, label) in &self.across.ticks {
            self.pen.text(label, (self.x(*at), self.y + 12.0), HPos::Center, SMALL);
        }
    }
}
