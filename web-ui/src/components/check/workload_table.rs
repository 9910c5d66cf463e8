use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::listing::{Column, Listing};
use super::workload_row::WorkloadRow;
use crate::components::parts::{Icon, counted, grouped};
use crate::hooks::use_view_state;
use crate::page::ViewProps;
use crate::view::View;

/// Rows are drawn in blocks of as many as are in view: those, one block above and two below.
const BLOCK: usize = 10;
/// With fewer rows there is nothing to look for.
const FILTERED_FROM: usize = 6;

/// Draws only the rows near those in view, so that its cost does not grow with their number.
#[component]
pub(crate) fn WorkloadTable(ViewProps { page }: &ViewProps) -> Html {
    let (listing, set_listing) = use_view_state::<Listing>(page, View::Workloads);
    let rows = use_memo((page.check.clone(), listing.clone()), |(report, listing)| listing.rows(&report.workloads));
    let (frame, block) = (use_node_ref(), use_state_eq(|| 0));
    // In pixels. All rows are alike, and taller on a phone.
    let row_height = use_state_eq(|| 50);
    let (set_block, set_height) = (block.setter(), row_height.setter());
    let onscroll = move |event: Event| {
        let frame: Element = event.target_unchecked_into();
        if let Ok(Some(row)) = frame.query_selector("tbody [aria-rowindex]") {
            let height = row.client_height().max(1) as usize;
            set_height.set(height);
            set_block.set(frame.scroll_top().max(0) as usize / (height * BLOCK));
        }
    };
    let node = frame.clone();
    use_effect_with(listing.clone(), move |_| node.cast::<Element>().into_iter().for_each(|it| it.set_scroll_top(0)));

    let end = rows.len().min((*block + 3) * BLOCK);
    let start = end.saturating_sub(4 * BLOCK);
    let gap = |key: &'static str, rows: usize| {
        html! { <tr {key} class="gap" aria-hidden="true"><td colspan="6" height={(rows * *row_height).to_string()} /></tr> }
    };
    let drawn = (start..end)
        .map(|place| html! { <WorkloadRow key={rows[place]} page={page.clone()} row={rows[place]} {place} /> });
    let body: Html = [gap("above", start)].into_iter().chain(drawn).chain([gap("below", rows.len() - end)]).collect();

    let total = page.check.workloads.len();
    let count = if rows.len() < total { format!("{} of ", grouped(rows.len())) } else { String::new() };
    let oninput = {
        let listing = listing.clone();
        set_listing.reform(move |event: InputEvent| Listing {
            filter: event.target_unchecked_into::<HtmlInputElement>().value(),
            ..(*listing).clone()
        })
    };

    html! {
        <section aria-label="Workloads">
            <div class="section-head">
                <h2>{ count }{ counted(total, "workload") }</h2>
                if total >= FILTERED_FROM || !listing.filter.is_empty() {
                    <input
                        type="search"
                        class="filter"
                        aria-label="Filter"
                        placeholder="Filter: a name, BestEffort, refused…"
                        spellcheck="false"
                        value={listing.filter.clone()}
                        {oninput}
                    />
                }
            </div>
            <div class="workloads" ref={frame} {onscroll}>
                <table aria-rowcount={(rows.len() + 1).to_string()}>
                    <thead>
                        <tr aria-rowindex="1">
                            for (column, title) in Column::ALL {
                                { heading(column, title, &listing, &set_listing) }
                            }
                        </tr>
                    </thead>
                    <tbody>{ body }</tbody>
                </table>
            </div>
            <p class="muted small">
                { if rows.is_empty() { "No workload has all of those words." } else { "CPU and memory are one pod's request, over its limit." } }
            </p>
        </section>
    }
}

fn heading(column: Column, title: &'static str, listing: &Listing, set_listing: &Callback<Listing>) -> Html {
    let order = if listing.descending { ("descending", "down") } else { ("ascending", "up") };
    let (order, icon) = (listing.sort == Some(column)).then_some(order).unzip();
    let next = listing.sorted_by(column);
    html! {
        <th scope="col" aria-sort={order}>
            <button type="button" onclick={set_listing.reform(move |_| next.clone())}>
                { title }
                if let Some(name) = icon {
                    <Icon {name} />
                }
            </button>
        </th>
    }
}
