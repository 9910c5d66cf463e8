use std::rc::Rc;

use gloo_timers::callback::Timeout;
use yew::prelude::*;

use crate::components::parts::Icon;
use crate::state::{Action, Dispatch, Toast};

const SHOWN_MILLISECONDS: u32 = 6000;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) toast: Option<Rc<Toast>>,
    pub(crate) dispatch: Dispatch,
}

/// Says what was just done. One that can be undone stays until the next edit.
#[component]
pub(crate) fn ToastBar(Props { toast, dispatch }: &Props) -> Html {
    let act = Callback::from(dispatch.clone());
    let dismiss = dispatch.clone();
    use_effect_with(toast.clone(), move |toast| {
        let passing = toast.as_ref().filter(|toast| toast.undo.is_none());
        let timer = passing.map(|_| Timeout::new(SHOWN_MILLISECONDS, move || dismiss.dispatch(Action::DismissToast)));
        move || drop(timer)
    });
    html! {
        <div class="toasts" aria-live="polite">
            if let Some(toast) = toast {
                <div class="toast">
                    <p>{ &toast.text }</p>
                    if toast.undo.is_some() {
                        <button type="button" class="small" onclick={act.reform(|_| Action::Undo)}>
                            <Icon name="undo" />{ "Undo" }
                        </button>
                    }
                    <button type="button" class="quiet small" aria-label="Close" onclick={act.reform(|_| Action::DismissToast)}>
                        <Icon name="cross" />
                    </button>
                </div>
            }
        </div>
    }
}
