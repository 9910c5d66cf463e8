use policy_api::{Runtime, RuntimeReport};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) report: RuntimeReport,
}

/// Whether one container's process can use the resize: the cgroup's limit, the heap, and what is left beside it.
#[component]
pub(super) fn Ceilings(Props { report }: &Props) -> Html {
    let later = report.after_restart.as_ref().filter(|later| **later != report.after);
    let moments = [("Before", Some(&report.before)), ("After", Some(&report.after)), ("After a restart", later)];
    let moments: Vec<_> = moments.into_iter().filter_map(|(when, ceilings)| Some((when, ceilings?))).collect();
    let most = moments.iter().filter_map(|(_, it)| it.limit_bytes.max(it.heap_bytes)).max().unwrap_or(1).max(1);
    let width = |bytes: Option<i64>| format!("{}%", (bytes.unwrap_or(0) as f64 / most as f64 * 100.0) as u32);

    let stale = report.stale_variables.join(", ");
    let stale = (!stale.is_empty()).then(|| format!("{stale}, until the container restarts"));
    let facts = [
        ("Risk", &report.risk),
        ("Memory", &report.memory),
        ("CPU", &report.cpu),
        ("Stale", &stale),
        ("From", &report.hint),
    ];
    let title = match report.runtime {
        Runtime::Unknown => format!("Inside {}", report.container),
        runtime => format!("Inside {} ({})", report.container, runtime.describe()),
    };

    html! {
        <section class="stack" aria-label={title.clone()}>
            <h2>{ title }</h2>
            if !report.ceilings().is_empty() {
                <table class="data ceilings">
                    <thead>
                        <tr>
                            <td colspan="2" />
                            <th scope="col" class="number"><i class="swatch own" />{ "Heap" }</th>
                            <th scope="col" class="number"><i class="swatch growth" />{ "Off-heap" }</th>
                            <th scope="col" class="number">{ "Limit" }</th>
                        </tr>
                    </thead>
                    <tbody>
                        for (when, ceilings) in &moments {
                            <tr>
                                <th scope="row">{ *when }</th>
                                <td class="room">
                                    <svg aria-hidden="true">
                                        <rect class="over" y="3" height="14" width={width(ceilings.heap_bytes)} />
                                        <rect class="growth" y="3" height="14" width={width(ceilings.limit_bytes)} />
                                        <rect
                                            class="own"
                                            y="3"
                                            height="14"
                                            width={width(ceilings.heap_bytes.min(ceilings.limit_bytes.or(ceilings.heap_bytes)))}
                                        />
                                        if ceilings.limit_bytes.is_some() {
                                            <line x1={width(ceilings.limit_bytes)} x2={width(ceilings.limit_bytes)} y2="100%" />
                                        }
                                    </svg>
                                </td>
                                for ceiling in [&ceilings.heap, &ceilings.off_heap, &ceilings.limit] {
                                    <td class="number">{ ceiling.to_string() }</td>
                                }
                            </tr>
                        }
                    </tbody>
                </table>
            }
            <dl class="facts">
                for (label, text) in facts {
                    if let Some(text) = text {
                        <dt>{ label }</dt>
                        <dd>{ text.as_str() }</dd>
                    }
                }
            </dl>
        </section>
    }
}
