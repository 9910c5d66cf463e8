use policy_api::{Outcome, Track};
use yew::prelude::*;

use crate::components::form::{Slider, Stretch, TextField};

/// Each kind of stretch, and the word for it.
pub(super) const KEY: [(&str, &str); 4] =
    [("live", "live"), ("restart", "restarts"), ("deferred", "deferred"), ("refused", "refused or stuck")];

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) label: &'static str,
    pub(super) track: Option<Track>,
    /// The pod's value.
    pub(super) present: Option<String>,
    pub(super) asked: Option<String>,
    /// With a blank for the pod's own value.
    pub(super) on_change: Callback<String>,
}

/// One value, as a slider and as a field.
#[component]
pub(super) fn SizeSlider(Props { label, track, present, asked, on_change }: &Props) -> Html {
    let stops = track.as_ref().map_or(&[][..], |track| &track.stops);
    let home = track.as_ref().and_then(|track| track.present);
    let value = asked.clone().or(present.clone());
    let exact = stops.iter().position(|stop| Some(&stop.value) == value.as_ref());
    let position = exact.or_else(|| track.as_ref()?.asked.filter(|_| asked.is_some())).or(home);

    let mut stretches: Vec<_> =
        stops.iter().zip(0..).map(|(stop, from)| Stretch { from, class: kind(stop.outcome).0 }).collect();
    stretches.dedup_by_key(|stretch| stretch.class);
    let outcome = exact.map(|stop| format!(", {}", kind(stops[stop].outcome).1)).unwrap_or_default();
    let spoken = format!("{}{outcome}", value.as_deref().unwrap_or("not set"));

    let own = present.clone();
    let on_change =
        on_change.reform(move |typed: String| if Some(&typed) == own.as_ref() { String::new() } else { typed });
    let values: Vec<_> = stops.iter().map(|stop| stop.value.clone()).collect();
    let on_move = on_change.reform(move |stop: u32| values.get(stop as usize).cloned().unwrap_or_default());
    html! {
        <div class={classes!("size", asked.is_some().then_some("changed"), value.is_none().then_some("unset"))}>
            <p>
                { *label }
                if asked.is_some() {
                    <span class="muted small">{ format!(" was {}", present.as_deref().unwrap_or("not set")) }</span>
                }
            </p>
            <TextField label={*label} {value} placeholder="not set" hides_label=true {on_change} />
            <Slider
                label={*label}
                position={position.unwrap_or(0) as u32}
                end={stops.len().saturating_sub(1) as u32}
                {spoken}
                {stretches}
                home={home.map(|stop| stop as u32)}
                {on_move}
            />
        </div>
    }
}

fn kind(outcome: Outcome) -> (&'static str, &'static str) {
    KEY[match outcome {
        Outcome::NoChange | Outcome::InPlace => 0,
        Outcome::Restart => 1,
        Outcome::Deferred => 2,
        Outcome::Blocked | Outcome::Infeasible | Outcome::Rejected => 3,
    }]
}
