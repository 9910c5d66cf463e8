use std::rc::Rc;

use policy_api::{SimulateReport, SimulatedEvent};
use yew::prelude::*;

use crate::components::parts::Lines;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) report: Rc<SimulateReport>,
}

/// The runs' figures side by side, and the first run's events in words.
#[component]
pub(super) fn Working(Props { report }: &Props) -> Html {
    let columns: Vec<_> = report.runs.iter().map(|run| plots::figures(&run.summary)).collect();
    let events: Vec<_> = report.runs.iter().take(1).flat_map(|run| &run.events).map(describe).collect();
    html! {
        <>
            <details class="fold">
                <summary>{ if columns.len() > 1 { "The runs in figures" } else { "The run in figures" } }</summary>
                <table class="data">
                    <thead>
                        <tr>
                            <td />
                            for run in &report.runs {
                                <th scope="col" class="number">{ &run.name }</th>
                            }
                        </tr>
                    </thead>
                    <tbody>
                        for (row, (label, _)) in columns.iter().take(1).flatten().enumerate() {
                            <tr>
                                <th scope="row">{ *label }</th>
                                for figures in &columns {
                                    <td class="number">{ figures.get(row).map(|(_, value)| value.clone()) }</td>
                                }
                            </tr>
                        }
                    </tbody>
                </table>
            </details>
            if !events.is_empty() {
                <details class="fold">
                    <summary>{ "Events" }</summary>
                    <Lines lines={events} noun="events" />
                </details>
            }
        </>
    }
}

fn describe(event: &SimulatedEvent) -> String {
    format!("{}, {}: {}", plots::elapsed(event.time), event.kind.describe(), event.message)
}
