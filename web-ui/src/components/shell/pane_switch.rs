use yew::prelude::*;

use crate::state::{Action, Dispatch, Pane};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) pane: Pane,
    pub(crate) dispatch: Dispatch,
}

/// Shown only where the editor and the results do not fit side by side.
#[component]
pub(crate) fn PaneSwitch(Props { pane, dispatch }: &Props) -> Html {
    let act = Callback::from(dispatch.clone());
    html! {
        <div class="pane-switch">
            <div class="segmented">
                for (choice, label) in [(Pane::Editor, "Manifests"), (Pane::Results, "Results")] {
                    <button
                        type="button"
                        aria-pressed={(choice == *pane).to_string()}
                        onclick={act.reform(move |_| Action::ShowPane(choice))}
                    >
                        { label }
                    </button>
                }
            </div>
        </div>
    }
}
