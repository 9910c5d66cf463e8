//! A report as one SVG image: a heading, the panels, the events, and one time axis.

mod panel;
mod pen;
mod sweep;
mod theme;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use policy_api::SimulateReport;

use crate::axis::{Axis, elapsed};
use crate::figure::{Figure, Lane};
pub(crate) use pen::printable;
use pen::{FINE, Pen, Type};
pub use sweep::sweep_svg;
use theme::Palette;
pub use theme::Theme;

const NARROW: f64 = 560.0;
const LANE_HEIGHT: f64 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SvgOptions {
    /// In CSS pixels. The height follows from it.
    pub width: u32,
    pub theme: Theme,
    /// With a margin, the title, the answer and the load, for use away from the rest of the report.
    pub standalone: bool,
}

impl Default for SvgOptions {
    fn default() -> Self {
        Self { width: 1000, theme: Theme::Light, standalone: true }
    }
}

/// It has no script, style sheet or link, and the report's text stays text.
pub fn svg(report: &SimulateReport, options: SvgOptions) -> String {
    image(options, "Demand, replicas, requests and utilization over time", |pen, width| {
        Sheet::new(pen, report, options, width).draw(report, options.standalone)
    })
}

/// `draw` gets the width, and gives the height.
fn image(options: SvgOptions, label: &'static str, draw: impl FnOnce(Pen<'_>, f64) -> f64) -> String {
    let width = f64::from(options.width.clamp(240, 4000));
    let mut drawing = String::new();
    // The height is known only afterwards, so plotters gets room to spare, and its root element is replaced.
    let area = SVGBackend::with_string(&mut drawing, ((width * FINE) as u32, 100_000)).into_drawing_area();
    let height = draw(Pen(area), width).ceil();
    let shapes = drawing.split_once('>').map_or("", |(_, shapes)| shapes);
    let RGBColor(red, green, blue) = options.theme.palette().surface;
    let (fine_width, fine_height) = (width * FINE, height * FINE);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {fine_width} {fine_height}\" stroke-linejoin=\"round\" role=\"img\" \
         aria-label=\"{label}\">\n\
         <rect width=\"{fine_width}\" height=\"{fine_height}\" fill=\"#{red:02X}{green:02X}{blue:02X}\"/>{shapes}"
    )
}

/// Drawn from the top down.
struct Sheet<'a> {
    pen: Pen<'a>,
    palette: Palette,
    figure: Figure,
    time: Axis,
    width: f64,
    margin: f64,
    /// The edges of the plots.
    left: f64,
    right: f64,
    y: f64,
}

enum Swatch {
    Line(RGBColor, f64),
    Area,
    Band,
    Layer(usize),
    Onset,
}

impl<'a> Sheet<'a> {
    fn new(pen: Pen<'a>, report: &SimulateReport, options: SvgOptions, width: f64) -> Self {
        let palette = options.theme.palette();
        let figure = Figure::of(report, palette.runs.len());
        let margin = if options.standalone { 28.0 } else { 0.0 };
        let gutter = if width < NARROW { 42.0 } else { 96.0_f64.min(lane_labels(&figure, &palette) + 8.0).max(46.0) };
        let (left, right) = (margin + gutter, width - margin - 14.0);
        let time = Axis::of_time(report.duration_seconds, ((right - left) / 50.0).min(11.0) as u32);
        Self { pen, palette, figure, time, width, margin, left, right, y: margin }
    }

    /// Returns the height.
    fn draw(mut self, report: &SimulateReport, standalone: bool) -> f64 {
        if standalone {
            let target = &report.target;
            let title = format!("{} {} over {}", target.kind, target.name, elapsed(report.duration_seconds));
            self.paragraph(&title, Type { size: 19.0, ..self.strong() }, 2);
            self.y += 2.0;
            self.paragraph(&report.summary, Type { size: 14.0, is_bold: false, ..self.strong() }, 6);
            self.y += 8.0;
        }
        self.legend(report);
        for panel in std::mem::take(&mut self.figure.panels) {
            self.panel(&panel);
        }
        self.time_labels();
        self.events();
        self.y += 12.0;
        self.paragraph(Figure::FOOTNOTE, self.small(), 4);
        if standalone {
            let (load, release) = (report.load.trim_end_matches('.'), &report.header.kube_version);
            self.paragraph(&format!("Load: {load}. Simulated by podfit for Kubernetes {release}."), self.small(), 3);
        }
        self.y + self.margin * 0.7
    }

    fn small(&self) -> Type {
        small(&self.palette)
    }

    fn strong(&self) -> Type {
        Type { size: 13.0, is_bold: true, colour: self.palette.text }
    }

    fn x(&self, seconds: f64) -> f64 {
        self.left + (self.right - self.left) * (seconds / self.time.end).min(1.0)
    }

    fn paragraph(&mut self, text: &str, face: Type, most_lines: usize) {
        self.y = self.pen.paragraph(text, (self.margin, self.y), self.width - 2.0 * self.margin, face, most_lines);
    }

    fn legend(&mut self, report: &SimulateReport) {
        let runs = report.runs.iter().zip(self.palette.runs).enumerate().filter(|_| report.runs.len() > 1);
        let mut keys: Vec<_> =
            runs.map(|(index, (run, colour))| (Swatch::Line(colour, line_width(index)), run.name.clone())).collect();
        keys.extend(self.figure.onset.map(|(at, problem)| (Swatch::Onset, format!("{problem} from {}", elapsed(at)))));
        self.keys(&keys, self.margin);
    }

    /// In as many rows as they need.
    fn keys(&mut self, keys: &[(Swatch, String)], left: f64) {
        let mut x = left;
        for (swatch, label) in keys {
            if x > left && x + self.key_width(label) > self.width - self.margin {
                (x, self.y) = (left, self.y + 18.0);
            }
            self.key(swatch, label, (x, self.y + 9.0));
            x += self.key_width(label) + 14.0;
        }
        self.y += if keys.is_empty() { 0.0 } else { 18.0 };
    }

    fn key_width(&self, label: &str) -> f64 {
        21.0 + self.small().width(label)
    }

    fn key(&self, swatch: &Swatch, label: &str, (x, y): pen::At) {
        let block = |colour| self.pen.rectangle((x, y - 5.0), (x + 16.0, y + 5.0), colour);
        match swatch {
            Swatch::Line(colour, width) => self.pen.line(&[(x, y), (x + 16.0, y)], (*colour).into(), *width),
            Swatch::Area => block(self.area_colour()),
            Swatch::Band => {
                block(self.area_colour());
                self.pen.dashes(&[(x + 2.0, y), (x + 16.0, y)], self.palette.muted.into());
            }
            Swatch::Layer(index) => block(self.layer_colour(*index)),
            Swatch::Onset => self.pen.dashes(&[(x + 12.0, y - 6.0), (x + 12.0, y + 7.0)], self.palette.bad.into()),
        }
        self.pen.text(label, (x + 21.0, y), HPos::Left, self.small());
    }

    fn area_colour(&self) -> RGBAColor {
        self.palette.muted.mix(0.2)
    }

    fn layer_colour(&self, index: usize) -> RGBAColor {
        self.palette.layers[index % self.palette.layers.len()].mix(0.5)
    }

    fn time_grid(&self, top: f64, bottom: f64) {
        for (at, _) in &self.time.ticks {
            self.pen.line(&[(self.x(*at), top), (self.x(*at), bottom)], self.palette.grid.mix(0.6), 1.0);
        }
    }

    fn onset(&self, top: f64, bottom: f64) {
        if let Some((at, _)) = self.figure.onset {
            self.pen.dashes(&[(self.x(at.into()), top), (self.x(at.into()), bottom)], self.palette.bad.into());
        }
    }

    fn time_labels(&mut self) {
        for (at, label) in &self.time.ticks {
            self.pen.text(label, (self.x(*at), self.y + 12.0), HPos::Center, self.small());
        }
        self.y += 22.0;
    }

    fn events(&mut self) {
        if self.figure.lanes.is_empty() {
            return;
        }
        self.pen.text("Events", (self.margin, self.y + 16.0), HPos::Left, self.strong());
        self.y += 28.0;
        for Lane { kind, spans } in &self.figure.lanes {
            if self.width < NARROW {
                self.pen.text(kind.describe(), (self.left, self.y + 8.0), HPos::Left, self.small());
                self.y += 14.0;
            } else {
                self.pen.text(
                    kind.describe(),
                    (self.left - 8.0, self.y + LANE_HEIGHT / 2.0),
                    HPos::Right,
                    self.small(),
                );
            }
            let (top, bottom) = (self.y + 3.0, self.y + LANE_HEIGHT - 3.0);
            self.pen.rectangle((self.left, top), (self.right, bottom), self.palette.grid.mix(0.5));
            let colour = if kind.is_routine() { self.palette.runs[0] } else { self.palette.bad };
            for &(from, until) in spans {
                self.pen.rectangle(
                    (self.x(from.into()) - 0.8, top),
                    (self.x(until.into()) + 0.8, bottom),
                    colour.into(),
                );
            }
            self.y += LANE_HEIGHT;
        }
    }
}

fn small(palette: &Palette) -> Type {
    Type { size: 11.5, is_bold: false, colour: palette.muted }
}

fn lane_labels(figure: &Figure, palette: &Palette) -> f64 {
    figure.lanes.iter().map(|lane| small(palette).width(lane.kind.describe())).fold(0.0, f64::max)
}

/// The run of the manifests as given stands out.
fn line_width(run: usize) -> f64 {
    if run == 0 { 2.0 } else { 1.2 }
}
