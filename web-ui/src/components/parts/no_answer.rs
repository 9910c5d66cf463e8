use policy_api::Unanswerable;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) reason: Unanswerable,
}

#[component]
pub(crate) fn NoAnswer(Props { reason }: &Props) -> Html {
    html! {
        <div class="callout bad" role="alert">
            <p>{ &reason.message }</p>
            if !reason.choices.is_empty() {
                <p class="muted">{ format!("Choose from: {}", reason.choices.join(", ")) }</p>
            }
        </div>
    }
}
