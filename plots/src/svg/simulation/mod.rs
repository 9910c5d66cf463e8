//! A simulation: its panels and its events, on one axis of time.

mod keys;
mod panel;

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use policy_api::SimulateReport;

use super::palette::{BAD, GRID, RUNS};
use super::sheet::{MARGIN, RIGHT, SMALL, STRONG, Sheet, image};
use crate::axis::{Axis, elapsed};
use crate::figure::{Figure, Lane};
use keys::{Swatch, line_width};

const LANE_HEIGHT: f64 = 16.0;

pub fn svg(report: &SimulateReport) -> String {
    let figure = Figure::of(report, RUNS.len());
    let widest = figure.lanes.iter().map(|lane| SMALL.width(lane.kind.describe())).fold(0.0, f64::max);
    let (time, gutter) = (Axis::of_time(report.duration_seconds, 11), (widest + 8.0).clamp(46.0, 96.0));
    image("Demand, replicas, requests and utilization over time", time, gutter, &|sheet| {
        let target = &report.target;
        let title = format!("{} {} over {}", target.kind, target.name, elapsed(report.duration_seconds));
        sheet.head(&title, &report.summary);
        sheet.keys(&legend(report, &figure), MARGIN);
        figure.panels.iter().for_each(|panel| sheet.panel(panel, figure.onset.map(|(at, _)| at)));
        sheet.label_across();
        sheet.y += 22.0;
        sheet.events(&figure.lanes);
        sheet.y += 12.0;
        sheet.paragraph(Figure::FOOTNOTE, SMALL, 4);
        let (load, release) = (report.load.trim_end_matches('.'), &report.header.kube_version);
        sheet.paragraph(&format!("Load: {load}. Simulated by podfit for Kubernetes {release}."), SMALL, 3);
    })
}

fn legend(report: &SimulateReport, figure: &Figure) -> Vec<(Swatch, String)> {
    let runs = report.runs.iter().zip(RUNS).enumerate().filter(|_| report.runs.len() > 1);
    let runs = runs.map(|(index, (run, colour))| (Swatch::Line(colour, line_width(index)), run.name.clone()));
    runs.chain(figure.onset.map(|(at, problem)| (Swatch::Onset, format!("{problem} from {}", elapsed(at))))).collect()
}

impl Sheet<'_> {
    fn events(&mut self, lanes: &[Lane]) {
        if lanes.is_empty() {
            return;
        }
        self.pen.text("Events", (MARGIN, self.y + 16.0), HPos::Left, STRONG);
        self.y += 28.0;
        for Lane { kind, spans } in lanes {
            self.pen.text(kind.describe(), (self.left - 8.0, self.y + LANE_HEIGHT / 2.0), HPos::Right, SMALL);
            let (top, bottom) = (self.y + 3.0, self.y + LANE_HEIGHT - 3.0);
            self.pen.rectangle((self.left, top), (RIGHT, bottom), GRID.mix(0.5));
            let colour = if kind.is_routine() { RUNS[0] } else { BAD };
            for &(from, until) in spans {
                let [from, until] = [from, until].map(|time| self.x(time.into()));
                self.pen.rectangle((from - 0.8, top), (until + 0.8, bottom), colour.into());
            }
            self.y += LANE_HEIGHT;
        }
    }
}
