use policy_api::{Stage, Verdict};
use yew::prelude::*;

use crate::components::parts::{Explanation, Icon};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) stages: Vec<Stage>,
}

/// The stages from patch to container. One is open: the one that was picked, or else the one that fails.
#[component]
pub(super) fn Pipeline(Props { stages }: &Props) -> Html {
    let failed = stages.iter().position(|stage| stage.verdict == Verdict::Failed);
    let picked = use_state(|| None);
    let last = || stages.iter().rposition(|stage| stage.verdict != Verdict::NotReached);
    let open = picked.filter(|(when, _)| *when == failed).map(|(_, place)| place).or(failed).or_else(last);
    let on_pick = Callback::from(picked.setter());

    let steps = stages.iter().enumerate().map(|(place, stage)| {
        let (class, icon, word) = match stage.verdict {
            Verdict::Passed => ("good passed", "check", "passed"),
            Verdict::Assumed => ("good assumed", "check", "assumed"),
            Verdict::Failed => ("bad failed", "cross", "stops here"),
            Verdict::NotReached => ("neutral unreached", "", "not reached"),
        };
        html! {
            <li {class}>
                <button
                    type="button"
                    aria-pressed={(open == Some(place)).to_string()}
                    onclick={on_pick.reform(move |_| Some((failed, place)))}
                >
                    <Icon name={icon} /><b>{ &stage.name }</b><span class="muted">{ word }</span>
                </button>
            </li>
        }
    });
    html! {
        <section aria-label="Stages">
            <h2>{ "From patch to container" }</h2>
            <ol class="plain pipeline">{ for steps }</ol>
            if let Some(stage) = open.and_then(|open| stages.get(open)) {
                <div class="stage stack">
                    if stage.causes.is_empty() {
                        <p>
                            <b>{ &stage.name }{ ". " }</b>
                            { if stage.verdict == Verdict::NotReached { "The resize does not get this far." } else { &stage.detail } }
                        </p>
                    }
                    for cause in &stage.causes {
                        if !cause.message.is_empty() {
                            <p class="verbatim">{ &cause.message }</p>
                        }
                        <Explanation why={cause.why.clone()} fix={cause.fix.clone()} />
                    }
                </div>
            }
        </section>
    }
}
