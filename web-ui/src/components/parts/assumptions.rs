use policy_api::Header;
use yew::prelude::*;

use super::{Lines, counted};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) header: Header,
}

/// What an answer rests on.
#[component]
pub(crate) fn Assumptions(Props { header }: &Props) -> Html {
    let basis = format!("Kubernetes {}, {}", header.kube_version, header.basis.describe());
    if header.assumptions.is_empty() {
        return html! { <p class="muted small">{ basis }</p> };
    }
    html! {
        <details class="fold assumptions">
            <summary>
                { counted(header.assumptions.len(), "assumption") }<span class="muted">{ " · " }{ basis }</span>
            </summary>
            <Lines lines={header.assumptions.clone()} noun="assumptions" />
        </details>
    }
}
