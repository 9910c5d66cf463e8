use std::rc::Rc;

use policy_api::{Cpu, NumaReport};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) report: Rc<NumaReport>,
}

/// A column for each core. Each CPU has its owner's mark as well as a colour.
#[component]
pub(super) fn CpuGrid(Props { report }: &Props) -> Html {
    let legend = report.legend();
    let cpu = |cpu: &Cpu| {
        let mark = report.mark(&cpu.owner);
        let owner = legend.iter().find(|(known, _)| *known == mark).map_or("", |(_, owner)| owner);
        let label = format!("CPU {}: {owner}", cpu.id);
        html! {
            <span class={classes!("cpu", class(mark))} role="img" aria-label={label.clone()} title={label}>
                <small>{ cpu.id }</small>{ letter(mark) }
            </span>
        }
    };
    html! {
        <section class="stack" aria-label="CPUs">
            <h2>
                { format!("The CPUs of {}", report.node.as_deref().unwrap_or("the node")) }
                <span class="muted small">{ " a column is one core" }</span>
            </h2>
            <div class="cells">
                for node in &report.numa_nodes {
                    <div class="card">
                        <h3 class="small">{ node.describe() }</h3>
                        <div class="cores">
                            for core in &node.cores {
                                <div>{ for core.cpus.iter().map(cpu) }</div>
                            }
                        </div>
                    </div>
                }
            </div>
            <ul class="plain key">
                for (mark, meaning) in &legend {
                    <li>{ swatch(*mark) }{ *meaning }</li>
                }
            </ul>
        </section>
    }
}

pub(super) fn swatch(mark: char) -> Html {
    html! { <span class={classes!("cpu", "sample", class(mark))} aria-hidden="true">{ letter(mark) }</span> }
}

fn letter(mark: char) -> Html {
    html! { if mark != '.' { <b>{ mark }</b> } }
}

fn class(mark: char) -> &'static str {
    const OWN: [&str; 4] = ["own series-4", "own series-1", "own series-2", "own series-5"];
    match mark {
        's' => "pooled series-3",
        'i' => "idle series-3",
        'x' => "pooled series-6",
        'r' => "reserved series-6",
        '.' => "free",
        letter => OWN[(letter as usize).saturating_sub('A' as usize) % OWN.len()],
    }
}
