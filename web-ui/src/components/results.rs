use web_sys::Element;
use yew::prelude::*;

use super::open_view::OpenView;
use super::parts::{Busy, NoAnswer};
use super::shell::{StaleNotice, ViewTabs};
use crate::hooks::use_late;
use crate::page::Page;
use crate::state::State;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) state: UseReducerHandle<State>,
    pub(super) page: Option<Page>,
}

/// The tabs, and the view that is open.
#[component]
pub(super) fn Results(Props { state, page }: &Props) -> Html {
    let view = state.work.view;
    let scroller = use_node_ref();
    let node = scroller.clone();
    use_effect_with((view, state.loads), move |_| {
        node.cast::<Element>().into_iter().for_each(|it| it.set_scroll_top(0))
    });

    let is_late = use_late(state.is_checking());

    let withheld = state.withheld().cloned();
    let content = match (page.clone(), &withheld) {
        (Some(page), _) => html! { <OpenView {page} {view} /> },
        (None, Some(Err(reason))) => html! { <NoAnswer reason={reason.clone()} /> },
        (None, _) => html! { <Busy label="Reading the manifests" /> },
    };
    let stale = page.clone().zip(withheld);

    html! {
        <section class={classes!("results", is_late.then_some("late"))} aria-label="Results" aria-busy={state.is_checking().to_string()}>
            <ViewTabs {view} dispatch={state.dispatcher()} />
            if let Some((page, latest)) = stale.clone() {
                <StaleNotice {page} {latest} dispatch={state.dispatcher()} />
            }
            <div class="scroller" ref={scroller}>
                <div
                    key={state.loads}
                    id="view"
                    class={classes!("panel", stale.is_some().then_some("stale"))}
                    role="tabpanel"
                    aria-label={view.title()}
                    tabindex="0"
                >
                    { content }
                </div>
                <footer key="footer">
                    <p>{ "Nothing that you paste leaves this browser." }</p>
                    if let Some(module) = &state.module {
                        <p>{ "Policy module SHA-256 " }<code>{ module }</code></p>
                    }
                </footer>
            </div>
        </section>
    }
}
