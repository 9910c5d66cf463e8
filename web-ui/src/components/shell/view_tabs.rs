use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use crate::state::{Action, Dispatch};
use crate::view::View;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) view: View,
    pub(crate) dispatch: Dispatch,
}

/// One stop for the Tab key; the arrow keys, Home and End move among them.
#[component]
pub(crate) fn ViewTabs(Props { view, dispatch }: &Props) -> Html {
    let act = Callback::from(dispatch.clone());
    let list = use_node_ref();
    let onkeydown = {
        let (list, act) = (list.clone(), act.clone());
        let (place, count) = (View::ALL.iter().position(|it| it == view).unwrap_or(0), View::ALL.len());
        move |event: KeyboardEvent| {
            let next = match event.key().as_str() {
                _ if event.alt_key() || event.meta_key() => return,
                "ArrowRight" => (place + 1) % count,
                "ArrowLeft" => (place + count - 1) % count,
                "Home" => 0,
                "End" => count - 1,
                _ => return,
            };
            event.prevent_default();
            act.emit(Action::Show(View::ALL[next]));
            let selector = format!(":scope > :nth-child({})", next + 1);
            if let Some(tab) = list.cast::<Element>().and_then(|list| list.query_selector(&selector).ok()?) {
                tab.unchecked_ref::<HtmlElement>().focus().ok();
            }
        }
    };
    html! {
        <div ref={list} class="tabs" role="tablist" aria-label="Views" {onkeydown}>
            for tab in View::ALL.iter().copied() {
                <button
                    type="button"
                    role="tab"
                    aria-controls="view"
                    aria-selected={(tab == *view).to_string()}
                    tabindex={if tab == *view { "0" } else { "-1" }}
                    onclick={act.reform(move |_| Action::Show(tab))}
                >
                    { tab.title() }
                </button>
            }
        </div>
    }
}
