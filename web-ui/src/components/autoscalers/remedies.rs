use std::rc::Rc;

use policy_api::{AmendRequest, Remedy, RunSummary, SimulateReport};
use yew::prelude::*;

use crate::components::parts::{Badge, Tone};
use crate::hooks::Pace;
use crate::page::Page;

/// The rows of `plots::figures` that every card has. Others join them where a remedy changes them.
const MAIN_FIGURES: [&str; 4] = ["Replicas at the end", "Requested core-hours", "Unserved demand", "Scale events"];
const FURTHER_FIGURES: [&str; 5] = ["Evictions", "Restarts", "OOM kills", "Cost of nodes, USD", "Most pods Pending"];

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) page: Page,
    pub(super) report: Rc<SimulateReport>,
    /// The report is for other text than the page's.
    pub(super) is_stale: bool,
    pub(super) node: NodeRef,
}

#[component]
pub(super) fn Remedies(Props { page, report, is_stale, node }: &Props) -> Html {
    let Some(given) = report.runs.first().filter(|_| !report.remedies.is_empty()) else { return Html::default() };
    let figure = |run: &RunSummary, label: &str| {
        plots::figures(run).into_iter().find(|(known, _)| *known == label).map(|(_, value)| value).unwrap_or_default()
    };
    let differs =
        |label: &&str| report.remedies.iter().any(|it| figure(&it.summary, label) != figure(&given.summary, label));
    let labels: Vec<_> = MAIN_FIGURES.into_iter().chain(FURTHER_FIGURES.into_iter().filter(differs)).collect();

    let card = |(place, remedy): (usize, &Remedy)| {
        let rows = labels.iter().map(|label| {
            let (was, is) = (figure(&given.summary, label), figure(&remedy.summary, label));
            let was = (was != is).then(|| html! { <span class="muted">{ was }{ " → " }</span> });
            html! { <div><dt>{ *label }</dt><dd>{ was }{ is }</dd></div> }
        });
        html! {
            <li class="card remedy">
                <div><Badge tone={if remedy.cures { Tone::Good } else { Tone::Warn }} text={plots::verdict(remedy)} /></div>
                <h3>{ &remedy.title }</h3>
                <dl class="small">{ for rows }</dl>
                <details class="small">
                    <summary>{ "The run, and the patch" }</summary>
                    <p>{ &remedy.summary.sentence }</p>
                    <pre class="code verbatim">{ remedy.patch.trim_end() }</pre>
                </details>
                <button
                    type="button"
                    class={classes!("small", (place == 0 && remedy.cures).then_some("primary"))}
                    aria-label={format!("Apply: {}", remedy.title)}
                    disabled={*is_stale}
                    onclick={on_apply(page, remedy)}
                >
                    { "Apply" }
                </button>
            </li>
        }
    };
    html! {
        <section ref={node} aria-label="Remedies">
            <h2>{ "Remedies" }<span class="muted small">{ " each simulated on the same load, best first" }</span></h2>
            <ol class="plain remedies">{ for report.remedies.iter().enumerate().map(card) }</ol>
        </section>
    }
}

fn on_apply(page: &Page, Remedy { object, patch, .. }: &Remedy) -> Callback<MouseEvent> {
    let query =
        page.query(AmendRequest { options: page.options.clone(), object: object.clone(), patch: patch.clone() });
    let page = page.clone();
    Callback::from(move |_| {
        let (page, query) = (page.clone(), query.clone());
        yew::platform::spawn_local(async move {
            match page.engines.job(Pace::Now, Callback::noop()).ask(&query).await {
                Some(Ok(amendment)) => amendment.file.iter().for_each(|file| page.apply(file, &amendment.edits)),
                Some(Err(reason)) => page.notify(format!("Nothing was applied: {reason}.")),
                None => {}
            }
        });
    })
}
