use yew::platform::spawn_local;
use yew::prelude::*;

use crate::components::parts::Icon;
use crate::keeping::{self, Kept};

/// Every work that the user has edited in this browser, so that opening another loses nothing.
#[component]
pub(crate) fn SavedWork() -> Html {
    let works = use_state(|| None::<Vec<Kept>>);
    let doomed = use_state(|| None::<String>);
    // Deletes a work, if it is given one, and lists the rest.
    let refresh = {
        let (set_works, set_doomed) = (works.setter(), doomed.setter());
        Callback::from(move |forgotten: Option<String>| {
            let set_works = set_works.clone();
            set_doomed.set(None);
            spawn_local(async move {
                if let Some(id) = forgotten {
                    keeping::forget_kept(&id).await;
                }
                set_works.set(Some(keeping::kept().await));
            });
        })
    };
    let row = |Kept { id, title, when, open }: &Kept| {
        let (opened, asked, set_doomed) = (id.clone(), id.clone(), doomed.setter());
        let is_doomed = doomed.as_ref() == Some(id);
        let refresh = refresh.clone();
        let on_delete =
            move |_| if is_doomed { refresh.emit(Some(asked.clone())) } else { set_doomed.set(Some(asked.clone())) };
        html! {
            <li key={id.as_str()}>
                <button type="button" class="quiet" popovertarget="saved" onclick={move |_| keeping::open_kept(&opened)}>
                    <span>{ title }</span>
                    <span class="muted small">{ when }{ open.then_some(" · open now") }</span>
                </button>
                <button type="button" class={classes!("small", if is_doomed { "bad" } else { "quiet" })} onclick={on_delete}>
                    { if is_doomed { "Delete for good" } else { "Delete" } }
                </button>
            </li>
        }
    };

    html! {
        <>
            <button type="button" class="quiet" popovertarget="saved" onclick={refresh.reform(|_| None)}>
                { "Saved" }<Icon name="down" />
            </button>
            <div id="saved" class="menu saved" popover="auto" role="dialog" aria-label="Saved work">
                <h2>{ "Saved work" }</h2>
                <p class="muted">{ "Whatever you edit is kept in this browser, and nowhere else." }</p>
                if let Some(works) = &*works {
                    if works.is_empty() {
                        <p>{ "Nothing yet." }</p>
                    } else {
                        <ul class="plain">{ for works.iter().map(row) }</ul>
                    }
                }
            </div>
        </>
    }
}
