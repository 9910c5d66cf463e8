use policy_api::{Load, LoadTrace, Shape, SimulateRequest};
use serde_json::Value;
use yew::prelude::*;

use super::load::{self, Curve};
use crate::components::form::{FileButton, Named, Scenario, TextField, quantity, set, text};
use crate::components::parts::Select;
use crate::hooks::Pace;
use crate::page::Page;
use crate::source::Source;

const HORIZONS: [&str; 8] = ["1h", "6h", "1d", "3d", "7d", "14d", "21d", "30d"];
const AUTOMATIC: &str = "automatic";

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) page: Page,
    pub(super) scenario: Scenario,
    pub(super) named: Named,
}

/// The load and the horizon. A field that is left empty is chosen to suit the workload.
#[component]
pub(super) fn LoadForm(props @ Props { page, scenario, named }: &Props) -> Html {
    let entry = load::entry(&scenario.spec, named);
    let curves = Curve::all(entry);
    let picked = use_state(|| None);
    let chosen = curves.iter().position(|(curve, _)| Some(*curve) == *picked).unwrap_or(0);
    let (curve, stated) = (curves[chosen].0, curves[chosen].0.of(entry));
    let shape = match text(&stated["shape"]) {
        _ if entry.get("trace").is_some() => "trace".to_owned(),
        _ if stated.get("points").is_some() => "points".to_owned(),
        shape => shape.unwrap_or_else(|| AUTOMATIC.to_owned()),
    };

    let edit = {
        let (scenario, named) = (scenario.clone(), named.clone());
        Callback::from(move |(field, value): (&'static str, Option<Value>)| {
            let named = named.clone();
            scenario.change(move |spec| {
                load::edit(spec, &named, |entry| {
                    if field == "shape" {
                        set(entry, &["trace"], None);
                        curve.set(entry, "points", None);
                    }
                    curve.set(entry, field, value.clone());
                });
            });
        })
    };
    let fields = fields(&shape).iter().map(|&(field, label)| {
        let is_time = matches!(field, "at" | "length" | "every");
        let on_change =
            edit.reform(move |typed: String| (field, if is_time { duration(&typed) } else { quantity(&typed) }));
        html! { <TextField key={field} {label} value={text(&stated[field])} placeholder="auto" {on_change} /> }
    });
    let fields: Html = fields.collect();
    let horizon = text(&scenario.spec["duration"]).unwrap_or_else(|| AUTOMATIC.to_owned());
    let (kinds, options): (Vec<_>, Vec<_>) = curves.into_iter().unzip();

    html! {
        <div class="controls">
            if options.len() > 1 {
                <Select label="Demand" {options} {chosen} on_choose={move |place: usize| picked.set(kinds.get(place).copied())} />
            }
            { choice("Load", &Shape::ALL.map(Shape::name), shape, edit.reform(|shape| ("shape", shape))) }
            { fields }
            { choice("Horizon", &HORIZONS, horizon, scenario.setter(&["duration"], |value| value)) }
            <TextField
                label="Pod start-up"
                value={text(&scenario.spec["podStartup"])}
                placeholder="auto"
                on_change={scenario.setter(&["podStartup"], |typed: String| duration(&typed))}
            />
            <FileButton page={page.clone()} label="Upload a trace" on_read={on_trace(props)} />
        </div>
    }
}

/// The fields that bear on a shape, with their labels.
fn fields(shape: &str) -> &'static [(&'static str, &'static str)] {
    const BASE: (&str, &str) = ("base", "Base");
    const PEAK: (&str, &str) = ("peak", "Peak");
    const NOISE: (&str, &str) = ("noise", "Noise");
    match shape {
        "trace" | "points" => &[],
        "steady" => &[BASE, NOISE],
        "step" => &[BASE, PEAK, ("at", "At"), NOISE],
        "ramp" => &[BASE, PEAK, ("at", "From"), ("length", "Over"), NOISE],
        "spike" => &[BASE, PEAK, ("at", "At"), ("length", "For"), ("every", "Every"), NOISE],
        _ => &[BASE, PEAK, NOISE],
    }
}

fn duration(typed: &str) -> Option<Value> {
    Some(typed.trim()).filter(|typed| !typed.is_empty()).map(Value::from)
}

/// Offers `current` too, where the text has a value of its own.
fn choice(label: &'static str, usual: &[&str], current: String, on_choose: Callback<Option<Value>>) -> Html {
    let mut options: Vec<_> = [AUTOMATIC].iter().chain(usual).map(|option| (*option).to_owned()).collect();
    let chosen = options.iter().position(|option| *option == current).unwrap_or_else(|| {
        options.push(current);
        options.len() - 1
    });
    let values = options.clone();
    let on_choose =
        on_choose.reform(move |place: usize| values.get(place).filter(|_| place > 0).map(|it| it.as_str().into()));
    html! { <Select {label} {options} {chosen} {on_choose} /> }
}

/// A trace goes into the Scenario once the module has read it, and then sets the horizon.
fn on_trace(Props { page, scenario, named }: &Props) -> Callback<Vec<Source>> {
    let (page, scenario, named) = (page.clone(), scenario.clone(), named.clone());
    Callback::from(move |files: Vec<Source>| {
        let (page, scenario, named) = (page.clone(), scenario.clone(), named.clone());
        yew::platform::spawn_local(async move {
            let Some(Source { name, text }) = files.into_iter().next() else { return };
            let text = format!("{}\n", text.trim());
            let trial = SimulateRequest {
                options: page.options.clone(),
                target: named.target(),
                load: Some(Load::Trace(LoadTrace { name, text: text.clone(), bytes: Vec::new() })),
                duration: Some("1m".to_owned()),
                first_run_only: true,
                ..SimulateRequest::default()
            };
            match page.engines.job(Pace::Now, Callback::noop()).ask(&page.query(trial)).await {
                Some(Err(reason)) => page.notify(format!("The trace was not used: {reason}")),
                _ => scenario.change(move |spec| {
                    set(spec, &["duration"], None);
                    load::edit(spec, &named, |entry| set(entry, &["trace"], Some(text.as_str().into())));
                }),
            }
        });
    })
}
