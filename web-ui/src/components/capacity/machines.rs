//! Nodes as boxes, and pods as the dots in them.

use policy_api::NewMachines;
use yew::prelude::*;

use crate::components::parts::{counted, grouped};

const MOST_NODES: u32 = 60;
/// In a node, and in a heap of pods that have none.
const MOST_DOTS: u32 = 260;
/// From one dot to the next, in pixels.
const PITCH: u32 = 8;
const INSET: u32 = 3;

/// A report has the pods of all such nodes together, so they are drawn spread evenly.
pub(super) fn filled(machines: &NewMachines, is_estimate: bool) -> Html {
    let NewMachines { machine_type, spot, nodes, pods, .. } = machines;
    let (each, spare) = (pods / nodes.max(&1), pods % nodes.max(&1));
    let most = (each + u32::from(spare > 0)).clamp(1, MOST_DOTS);
    let rows = (most / 2).isqrt().clamp(2, 6).min(most);
    let notes = [spot.then_some(", Spot"), is_estimate.then_some(" (size estimated)")];
    html! {
        <>
            <div class="nodes" aria-hidden="true">
                for node in 0..MOST_NODES.min(*nodes) {
                    { dots("node", each + u32::from(node < spare), most, rows) }
                }
                if *nodes > MOST_NODES {
                    <span class="muted small">{ format!("+{}", grouped((nodes - MOST_NODES) as usize)) }</span>
                }
            </div>
            <p class="small">
                <b>{ counted(*pods as usize, "pod") }</b>
                { format!(" on {} × {machine_type}", grouped(*nodes as usize)) }
                { for notes.into_iter().flatten() }
            </p>
        </>
    }
}

pub(super) fn loose(pods: u32) -> Html {
    // In tens, so that they wrap.
    let tens = (0..pods.min(MOST_DOTS)).step_by(10).map(|first| dots("loose", (pods - first).min(10), 10, 2));
    html! {
        <div class="nodes" aria-hidden="true">
            { for tens }
            if pods > MOST_DOTS {
                <span class="muted small">{ format!("+{}", grouped((pods - MOST_DOTS) as usize)) }</span>
            }
        </div>
    }
}

fn dots(class: &'static str, count: u32, room: u32, rows: u32) -> Html {
    let centre = |cell: u32| INSET + cell * PITCH + PITCH / 2;
    let path: String =
        (0..count.min(room)).map(|dot| format!("M{} {}h0", centre(dot / rows), centre(dot % rows))).collect();
    let [width, height] = [room.div_ceil(rows), rows].map(|cells| (cells * PITCH + 2 * INSET).to_string());
    html! { <svg {class} {width} {height}><path d={path} /></svg> }
}
