use policy_api::change::{self, Line};
use policy_api::{ChangeKind, Pace, WorkloadChange};
use yew::prelude::*;

use crate::components::parts::{Badge, Command, Lines, Tone};
use crate::hooks::use_cap;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) change: WorkloadChange,
    /// The link to its line.
    pub(super) children: Html,
}

/// What changes in one workload, and what applying that does.
#[component]
pub(super) fn ChangeCard(Props { change, children }: &Props) -> Html {
    let lines = change::lines(change);
    let (shown, more) = use_cap(lines.len(), "changes");
    let rollout = change.rollout.as_ref().filter(|rollout| rollout.pace != Pace::Full);
    let is_refused = !change.messages.is_empty();
    let qos_moves = change.change == ChangeKind::Changed && change.qos_class != change.qos_class_before;

    html! {
        <article class="card change stack">
            <div class="row">
                <h2>{ format!("{}/{}", change.kind, change.name) }<span class="muted">{ " in " }{ &change.namespace }</span></h2>
                <Badge tone={Tone::Neutral} text={change::status(change)} />
                if is_refused {
                    <Badge tone={Tone::Bad} text="refused" />
                }
                if let Some(rollout) = rollout {
                    <Badge
                        tone={if rollout.pace == Pace::Stalls { Tone::Bad } else { Tone::Warn }}
                        text={format!("rollout {}", rollout.pace.describe())}
                    />
                }
                if qos_moves {
                    <Badge tone={Tone::Warn} text="new QoS class" />
                }
                <span class="last small">{ children.clone() }</span>
            </div>
            if shown > 0 {
                <table class="lines"><tbody>{ for lines[..shown].iter().map(row) }</tbody></table>
            }
            { more }
            <dl class="facts">
                <dt>{ "QoS" }</dt>
                <dd>{ change::qos(change) }</dd>
                <dt>{ "Applying" }</dt>
                <dd>{ &change.apply.summary }</dd>
                if let Some(rollout) = rollout {
                    <dt>{ "Rollout" }</dt>
                    <dd>{ &rollout.reason }</dd>
                }
                if let Some(resize) = &change.in_place {
                    <dt>{ "In place" }</dt>
                    <dd>
                        { change::in_place(resize) }
                        if resize.has_trouble() {
                            { ". " }{ &resize.summary }
                        }
                    </dd>
                }
                if let Some(admitted) = change::admitted(change).filter(|_| change.admitted != Some(true)) {
                    <dt>{ "Admitted" }</dt>
                    <dd>{ admitted }<Lines lines={change.messages.clone()} noun="messages" class="plain verbatim" /></dd>
                }
            </dl>
            if let Some(text) = change.in_place.as_ref().and_then(|resize| resize.command.clone()) {
                <details class="small">
                    <summary>{ "Resize it in place instead" }</summary>
                    <Command {text} label={change::IN_PLACE_CAVEAT} />
                </details>
            }
        </article>
    }
}

fn row(Line { what, how, note }: &Line) -> Html {
    html! {
        <tr>
            <th scope="row">{ what }</th>
            <td>
                if let Some((before, after)) = how.split_once(" → ") {
                    <del>{ before }</del>{ " → " }<ins>{ after }</ins>
                } else {
                    { how }
                }
                <span class="muted">{ " " }{ note }</span>
            </td>
        </tr>
    }
}
