use policy_api::QuotaReport;
use yew::prelude::*;

use super::Tone;
use crate::hooks::use_cap_from;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) quotas: Vec<QuotaReport>,
}

/// The fullest first.
#[component]
pub(crate) fn Quotas(Props { quotas }: &Props) -> Html {
    let (shown, more) = use_cap_from(5, quotas.len(), "quotas");
    let mut quotas: Vec<_> = quotas.iter().collect();
    quotas.sort_by_key(|quota| std::cmp::Reverse(quota.percent.values().max().copied()));
    html! {
        <>
            for quota in quotas.into_iter().take(shown) {
                <table class="quota">
                    <caption>{ &quota.name }<span class="muted">{ " in " }{ &quota.namespace }</span></caption>
                    <tbody>
                        for (resource, hard) in quota.hard.iter() {
                            { row(quota, resource, hard) }
                        }
                    </tbody>
                </table>
            }
            { more }
        </>
    }
}

fn row(quota: &QuotaReport, resource: &str, hard: &str) -> Html {
    let percent = quota.percent.get(resource);
    let tone = percent.and_then(|percent| match percent {
        101.. => Some(Tone::Bad.class()),
        90.. => Some(Tone::Warn.class()),
        _ => None,
    });
    html! {
        <tr class={classes!(tone)}>
            <th scope="row">{ resource }</th>
            <td>
                if let Some(percent) = percent {
                    <svg role="meter" aria-label={format!("{resource} used")} aria-valuenow={percent.min(&100).to_string()}>
                        <rect width={format!("{percent}%")} height="100%" />
                    </svg>
                }
            </td>
            <td class="mono">{ percent.map(|percent| format!("{percent}%")) }</td>
            <td class="mono muted">{ format!("{} of {hard}", quota.used.get(resource).unwrap_or("0")) }</td>
        </tr>
    }
}
