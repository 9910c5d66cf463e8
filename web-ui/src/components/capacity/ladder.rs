use std::rc::Rc;

use policy_api::{Ladder, PlacedWorkload, Rung, RungState, SpilloverReport};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{machines, rung_colour, usd};
use crate::components::form::{Scenario, edit_list, items, text};
use crate::components::parts::{Badge, Icon, Tone, counted};
use crate::hooks::use_cap_from;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) report: Rc<SpilloverReport>,
    pub(super) scenario: Scenario,
}

/// Each ladder from its first choice down, and then the pods that none of them takes.
#[component]
pub(super) fn Ladders(Props { report, scenario }: &Props) -> Html {
    let (shown, more) = use_cap_from(4, report.classes.len(), "ladders");
    let left: Vec<_> = report.workloads.iter().filter(|it| it.why.is_some() || it.event.is_some()).collect();
    let (shown_left, more_left) = use_cap_from(3, left.len(), "workloads");
    let is_reached = |ladder: &&Ladder| ladder.all_rungs().any(|rung| rung.state != RungState::NotReached);
    let ladders = report.classes.iter().filter(is_reached).chain(report.classes.iter().filter(|it| !is_reached(it)));

    let out: Vec<_> = items(&scenario.spec["capacity"]["outOfStock"]).iter().filter_map(text).collect();
    let writer = scenario.clone();
    let on_stock = Callback::from(move |(key, is_out): (String, bool)| {
        writer.change(move |spec| {
            edit_list(spec, &["capacity", "outOfStock"], |list| {
                list.retain(|entry| text(entry).as_ref() != Some(&key));
                list.extend(is_out.then(|| key.as_str().into()));
            });
        });
    });
    let is_rung = |key: &&String| report.classes.iter().flat_map(Ladder::all_rungs).any(|rung| rung.key == **key);
    let others: Vec<_> = out.iter().filter(|key| !is_rung(key)).map(|key| other_stock_out(key, &on_stock)).collect();

    html! {
        <section class="stack" aria-label="Ladder">
            if report.pods_on_existing_nodes > 0 {
                <div class="rung series-6">
                    <span class="number"><Icon name="check" /></span>
                    <h3>{ format!("{} on the input's own nodes", counted(report.pods_on_existing_nodes as usize, "pod")) }</h3>
                    <div class="body">{ machines::loose(report.pods_on_existing_nodes) }</div>
                </div>
            }
            for ladder in ladders.take(shown) {
                <h2>{ ladder.title() }</h2>
                <ol class="plain ladder">
                    for (index, it) in ladder.all_rungs().enumerate() {
                        { rung(it, index, out.contains(&it.key), &on_stock) }
                    }
                </ol>
            }
            { more }
            if !others.is_empty() {
                <p class="row"><span class="muted">{ "Also out of stock" }</span>{ for others }</p>
            }
            { for left[..shown_left].iter().copied().map(left_over) }
            { more_left }
        </section>
    }
}

fn rung(rung: &Rung, index: usize, is_out: bool, on_stock: &Callback<(String, bool)>) -> Html {
    let tone = match rung.state {
        RungState::Open => Tone::Good,
        RungState::NotReached => Tone::Neutral,
        RungState::Unusable => Tone::Bad,
        _ => Tone::Warn,
    };
    let key = rung.key.clone();
    let onchange =
        on_stock.reform(move |event: Event| (key.clone(), event.target_unchecked_into::<HtmlInputElement>().checked()));
    let cost = rung.usd_per_hour.filter(|_| rung.new_nodes > 0).map(|cost| format!("{} an hour", usd(cost)));
    html! {
        <li class={classes!("rung", rung_colour(index), (rung.new_nodes == 0).then_some("bare"))}>
            <span class="number">{ index + 1 }</span>
            <div class="row">
                <h3>{ &rung.name }</h3>
                <Badge {tone} text={rung.state.describe()} />
                if rung.tier as usize != index + 1 {
                    <span class="muted small">{ format!("turn {}", rung.tier) }</span>
                }
                <span class="muted small">{ cost }</span>
                <label class="tick switch">
                    <input type="checkbox" role="switch" aria-label={format!("Stock-out of {}", rung.name)} checked={is_out} {onchange} />
                    { "Stock-out" }
                </label>
            </div>
            if rung.state != RungState::NotReached {
                <div class="body">
                    for it in &rung.machines {
                        { machines::filled(it, rung.is_estimate) }
                    }
                    <p class="muted small">
                        { &rung.why }
                        if rung.existing_nodes > 0 {
                            { format!(" The input has {} of it.", counted(rung.existing_nodes as usize, "node")) }
                        }
                    </p>
                </div>
            }
        </li>
    }
}

/// A family, type, pool or zone that the Scenario names.
fn other_stock_out(key: &str, on_stock: &Callback<(String, bool)>) -> Html {
    let owned = key.to_owned();
    html! {
        <button type="button" class="small" aria-label={format!("Restock {key}")} onclick={on_stock.reform(move |_| (owned.clone(), false))}>
            { key }<Icon name="cross" />
        </button>
    }
}

fn left_over(workload: &PlacedWorkload) -> Html {
    let counts = [(workload.pending, "Pending"), (workload.undecided, "undecided"), (workload.refused, "refused")];
    let words: Vec<_> =
        counts.iter().filter(|(pods, _)| *pods > 0).map(|(pods, state)| format!("{pods} {state}")).collect();
    let tone = if workload.pending > 0 { Tone::Bad } else { Tone::Warn };
    html! {
        <div class={classes!("rung", "left", tone.class())}>
            <span class="number"><Icon name={tone.icon()} /></span>
            <h3>{ format!("{}: {}/{}", words.join(", "), workload.object.kind, workload.object.name) }</h3>
            <div class="body">
                { machines::loose(counts.iter().map(|(pods, _)| pods).sum()) }
                if let Some(why) = &workload.why {
                    <p class="small">{ why }</p>
                }
                if let Some(event) = &workload.event {
                    <p class="verbatim muted">{ event }</p>
                }
            </div>
        </div>
    }
}
