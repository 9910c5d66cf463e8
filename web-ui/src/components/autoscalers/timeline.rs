use std::rc::Rc;

use plots::{Curve, Figure};
use policy_api::{SimulateReport, SimulateRequest};
use yew::prelude::*;

use crate::browser;
use crate::components::form::{Chart, Marker, Plots};
use crate::hooks::{Pace, Query};
use crate::page::Page;

/// The style and colour of each run's lines.
const RUNS: [(&str, &str); 3] = [("line", "series-1"), ("dashed", "series-2"), ("dotted", "series-3")];
/// For the parts of a stack.
const LAYERS: [&str; 5] = ["series-1", "series-3", "series-2", "series-4", "series-5"];

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) page: Page,
    pub(super) report: Rc<SimulateReport>,
    pub(super) query: Query<SimulateRequest>,
}

/// The runs over time, and the first one's events.
#[component]
pub(super) fn Timeline(Props { page, report, query }: &Props) -> Html {
    let hidden = use_state(|| [false; RUNS.len()]);
    let figure = use_memo(report.clone(), |report| Figure::of(report, RUNS.len()));
    let drawn = figure.clone();
    let draw = use_callback((report.clone(), *hidden), move |plots: Plots, (report, hidden)| {
        draw(&plots, &drawn, report, *hidden);
    });
    let marker = figure.onset.map(|(at, problem)| Marker { at, label: problem.to_owned(), colour: "bad" });

    let shown = report.clone();
    let on_image = move |_| {
        browser::download("simulation.svg", "image/svg+xml", plots::svg(&shown).as_bytes());
    };
    let (page, mut query) = (page.clone(), query.clone());
    // The plots are thinned, and the table has every sync, as that of the command line.
    (query.question.points, query.question.first_run_only) = (None, true);
    let on_csv = move |_| {
        let (page, query) = (page.clone(), query.clone());
        yew::platform::spawn_local(async move {
            match page.engines.job(Pace::Slow, Callback::noop()).ask(&query).await {
                Some(Ok(run)) => {
                    browser::download("simulation.csv", "text/csv", plots::csv::first_run(&run).as_bytes())
                }
                Some(Err(reason)) => page.notify(reason.message),
                None => {}
            }
        });
    };

    let toggles = report.runs.iter().zip(0..RUNS.len()).skip(1).map(|(run, index)| {
        let (hidden, checked) = (hidden.clone(), !hidden[index]);
        let onchange = move |_| hidden.set(std::array::from_fn(|other| hidden[other] != (other == index)));
        html! { <label class="tick"><input type="checkbox" {checked} {onchange} />{ &run.name }</label> }
    });
    html! {
        <Chart title="Over time" {draw} {marker} {on_image} {on_csv} footnote={Figure::FOOTNOTE}>
            { toggles.collect::<Html>() }
        </Chart>
    }
}

fn draw(plots: &Plots, figure: &Figure, report: &SimulateReport, hidden: [bool; RUNS.len()]) {
    let Some(first) = report.runs.first() else { return };
    plots.begin(&first.series.time.iter().copied().map(f64::from).collect::<Vec<_>>(), "seconds");
    let series = |label: &str, style: &str, colour: &str, Curve(points): &Curve| {
        plots.series(label, style, colour, &points.iter().map(|(_, it)| it.unwrap_or(f64::NAN)).collect::<Vec<_>>());
    };
    for panel in &figure.panels {
        let axis = panel.axis(3);
        let suffix = axis.ticks.first().map_or("", |(_, zero)| zero.trim_start_matches('0'));
        plots.panel(&panel.heading(&axis), axis.end, &axis.ticks.iter().map(|(at, _)| *at).collect::<Vec<_>>(), suffix);
        for ((name, curve), colour) in panel.stack.iter().zip(LAYERS.into_iter().cycle()) {
            series(name, "layer", colour, curve);
        }
        if let Some((name, curve)) = &panel.area {
            series(name, "area", "muted", curve);
        }
        if let Some([low, target, high]) = &panel.band {
            series("", "floor", "muted", low);
            series("", "ceiling", "muted", high);
            series("target", "guide", "muted", target);
        }
        for (index, curve) in panel.lines.iter().enumerate().filter(|(index, _)| !hidden[*index]) {
            let (style, colour) = RUNS[index];
            series(if index == 0 { panel.line_label } else { &report.runs[index].name }, style, colour, curve);
        }
    }
    for lane in &figure.lanes {
        plots.lane(lane.kind.describe(), if lane.kind.is_routine() { "series-1" } else { "bad" });
        for event in first.events.iter().filter(|event| event.kind == lane.kind) {
            plots.event(event.time, event.until, &event.message);
        }
    }
}
