//! Shapes and text in CSS pixels, on plotters' SVG backend.
//!
//! Nothing here asks plotters to measure text, as its own axes and legends do: in a browser it would do so with an
//! inline style, which the page's Content-Security-Policy forbids.

use plotters::coord::Shift;
use plotters::element::{DashedPathElement, Drawable, PointCollection};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use textwrap::core::display_width;

use crate::printable::printable;

/// plotters takes whole coordinates, so it draws this many times larger and the `viewBox` shrinks the result.
pub(super) const FINE: f64 = 10.0;
/// plotters divides a font's size by this.
const FONT_FACTOR: f64 = 1.24;
const FAMILY: &str = "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif";
/// A character's mean width in the widest of those fonts, as a share of its size.
const CHARACTER_WIDTH: f64 = 0.56;

pub(super) type At = (f64, f64);

#[derive(Clone, Copy)]
pub(super) struct Type {
    pub(super) size: f64,
    pub(super) is_bold: bool,
    pub(super) colour: RGBColor,
}

impl Type {
    fn character(self) -> f64 {
        self.size * CHARACTER_WIDTH * if self.is_bold { 1.12 } else { 1.0 }
    }

    pub(super) fn width(self, text: &str) -> f64 {
        display_width(text) as f64 * self.character()
    }

    pub(super) fn wrap(self, text: &str, width: f64) -> Vec<String> {
        textwrap::wrap(&printable(text), (width / self.character()) as usize).into_iter().map(Into::into).collect()
    }
}

pub(super) struct Pen<'a>(pub(super) DrawingArea<SVGBackend<'a>, Shift>);

impl Pen<'_> {
    fn draw<E>(&self, element: &E)
    where
        for<'a> &'a E: PointCollection<'a, (i32, i32)>,
        E: for<'a> Drawable<SVGBackend<'a>>,
    {
        // The backend writes to a string, which cannot fail.
        self.0.draw(element).ok();
    }

    pub(super) fn line(&self, points: &[At], colour: RGBAColor, width: f64) {
        self.draw(&PathElement::new(all_fine(points), colour.stroke_width((width * FINE) as u32)));
    }

    pub(super) fn dashes(&self, points: &[At], colour: RGBAColor) {
        let (dash, width) = (4 * FINE as u32, FINE as u32);
        self.draw(&DashedPathElement::new(all_fine(points), dash, dash, colour.stroke_width(width)));
    }

    pub(super) fn polygon(&self, points: &[At], colour: RGBAColor) {
        self.draw(&Polygon::new(all_fine(points), colour.filled()));
    }

    pub(super) fn rectangle(&self, from: At, to: At, colour: RGBAColor) {
        self.draw(&Rectangle::new([fine(from), fine(to)], colour.filled()));
    }

    /// `at` is level with the middle of the text.
    pub(super) fn text(&self, text: &str, at: At, anchor: HPos, face: Type) {
        let weight = if face.is_bold { FontStyle::Bold } else { FontStyle::Normal };
        let font = FontDesc::new(FontFamily::Name(FAMILY), face.size * FINE * FONT_FACTOR, weight);
        let style = font.color(&face.colour).pos(Pos::new(anchor, VPos::Center));
        self.draw(&Text::new(printable(text), fine(at), style));
    }

    /// Starts at its top left corner, and gives the height at which it ends.
    pub(super) fn paragraph(&self, text: &str, (x, mut y): At, width: f64, face: Type, most_lines: usize) -> f64 {
        let lines = face.wrap(text, width);
        for (index, line) in lines.iter().enumerate().take(most_lines) {
            let cut = if index + 1 == most_lines && lines.len() > most_lines { "…" } else { "" };
            self.text(&format!("{line}{cut}"), (x, y + face.size * 0.7), HPos::Left, face);
            y += face.size * 1.45;
        }
        y
    }
}

fn fine((x, y): At) -> (i32, i32) {
    ((x * FINE).round() as i32, (y * FINE).round() as i32)
}

/// Without the inner points of a level stretch.
fn all_fine(points: &[At]) -> Vec<(i32, i32)> {
    let mut kept: Vec<(i32, i32)> = Vec::new();
    for point in points.iter().copied().map(fine) {
        if kept.last_chunk().is_some_and(|[a, b]| a.1 == b.1 && b.1 == point.1) {
            kept.pop();
        }
        kept.push(point);
    }
    kept
}
