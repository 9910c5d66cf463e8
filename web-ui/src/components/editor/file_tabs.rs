use yew::prelude::*;

use crate::components::parts::Icon;
use crate::hooks::use_centred;
use crate::state::{Action, Dispatch};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) names: Vec<String>,
    pub(super) open: String,
    pub(super) dispatch: Dispatch,
}

#[component]
pub(super) fn FileTabs(Props { names, open, dispatch }: &Props) -> Html {
    let act = Callback::from(dispatch.clone());
    let list = use_centred(open.clone());
    let tab = |name: &String| {
        let (shown, closed) = (name.clone(), name.clone());
        html! {
            <li key={name.as_str()} class={classes!((name == open).then_some("open"))}>
                <button
                    type="button"
                    title={name.clone()}
                    aria-current={(name == open).then_some("true")}
                    onclick={act.reform(move |_| Action::ShowFile(shown.clone()))}
                >
                    <span>{ name }</span>
                </button>
                if names.len() > 1 && name == open {
                    <button
                        type="button"
                        class="quiet close"
                        aria-label={format!("Close {name}")}
                        onclick={act.reform(move |_| Action::CloseFile(closed.clone()))}
                    >
                        <Icon name="cross" />
                    </button>
                }
            </li>
        }
    };
    html! { <ul ref={list} class="files plain" aria-label="Files">{ for names.iter().map(tab) }</ul> }
}
