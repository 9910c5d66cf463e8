use policy_api::{Pace, QuotaChange, change};
use yew::prelude::*;

use crate::components::parts::{Badge, Tone};
use crate::hooks::use_cap;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) quotas: Vec<QuotaChange>,
}

/// What each quota has left before, after and at the rollouts' peak.
#[component]
pub(super) fn Headroom(Props { quotas }: &Props) -> Html {
    let (shown, more) = use_cap(quotas.len(), "quotas");
    html! {
        if shown > 0 {
            <section class="stack" aria-label="Quota headroom">
                <h2>{ "Quota headroom" }</h2>
                for quota in &quotas[..shown] {
                    <table class="data">
                        <thead>
                            <tr>
                                <th scope="col">{ format!("{} in {}", quota.name, quota.namespace) }</th>
                                for title in ["Hard", "Before", "After", "At peak"] {
                                    <th scope="col" class="number">{ title }</th>
                                }
                            </tr>
                        </thead>
                        <tbody>
                            for headroom in &quota.resources {
                                <tr>
                                    <th scope="row">
                                        { &headroom.resource }{ " " }
                                        if headroom.pace != Pace::Full {
                                            <Badge
                                                tone={if headroom.pace == Pace::Stalls { Tone::Bad } else { Tone::Warn }}
                                                text={change::pace(headroom.pace)}
                                            />
                                        }
                                    </th>
                                    for figure in change::figures(headroom) {
                                        <td class="number">{ figure }</td>
                                    }
                                </tr>
                            }
                        </tbody>
                    </table>
                }
                { more }
            </section>
        }
    }
}
