//! What tells the marks of a simulation apart.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use crate::svg::palette::{BAD, LAYERS, MUTED};
use crate::svg::pen::At;
use crate::svg::sheet::{MARGIN, SMALL, Sheet, WIDTH};

pub(super) enum Swatch {
    Line(RGBColor, f64),
    Area,
    Band,
    Layer(usize),
    Onset,
}

pub(super) fn area_colour() -> RGBAColor {
    MUTED.mix(0.2)
}

pub(super) fn layer_colour(index: usize) -> RGBAColor {
    LAYERS[index % LAYERS.len()].mix(0.5)
}

/// The run of the manifests as given stands out.
pub(super) fn line_width(run: usize) -> f64 {
    if run == 0 { 2.0 } else { 1.2 }
}

pub(super) fn key_width(label: &str) -> f64 {
    21.0 + SMALL.width(label)
}

impl Sheet<'_> {
    /// In as many rows as they need.
    pub(super) fn keys(&mut self, keys: &[(Swatch, String)], left: f64) {
        let mut x = left;
        for (swatch, label) in keys {
            if x > left && x + key_width(label) > WIDTH - MARGIN {
                (x, self.y) = (left, self.y + 18.0);
            }
            self.key(swatch, label, (x, self.y + 9.0));
            x += key_width(label) + 14.0;
        }
        self.y += if keys.is_empty() { 0.0 } else { 18.0 };
    }

    pub(super) fn key(&self, swatch: &Swatch, label: &str, (x, y): At) {
        let block = |colour| self.pen.rectangle((x, y - 5.0), (x + 16.0, y + 5.0), colour);
        match swatch {
            Swatch::Line(colour, width) => self.pen.line(&[(x, y), (x + 16.0, y)], (*colour).into(), *width),
            Swatch::Area => block(area_colour()),
            Swatch::Band => {
                block(area_colour());
                self.pen.dashes(&[(x + 2.0, y), (x + 16.0, y)], MUTED.into());
            }
            Swatch::Layer(index) => block(layer_colour(*index)),
            Swatch::Onset => self.pen.dashes(&[(x + 12.0, y - 6.0), (x + 12.0, y + 7.0)], BAD.into()),
        }
        self.pen.text(label, (x + 21.0, y), HPos::Left, SMALL);
    }
}
