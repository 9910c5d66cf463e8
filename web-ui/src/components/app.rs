use yew::prelude::*;

use super::editor::EditorPane;
use super::results::Results;
use super::shell::{Alert, Gallery, PaneSwitch, ReleasePicker, SavedWork, ShareButton, Splitter, ToastBar};
use crate::engine::Engines;
use crate::keeping::use_keeping;
use crate::page::Page;
use crate::state::{Action, Origin, Pane, State};

/// The whole page.
#[component]
pub fn App() -> Html {
    let state = use_reducer(State::default);
    let dispatch = state.dispatcher();
    let engines = use_memo((), |()| Engines::new(&Callback::from(dispatch.clone()).reform(Action::Worker)));
    let is_kept = use_keeping(&state);

    let (job, on_answer) = (engines.job(state.check_pace(), Callback::noop()), dispatch.clone());
    let key = (state.loads, state.outrun_checks, state.check_query(), state.plugins.clone());
    use_effect_with(key, move |(.., query, plugins)| {
        if let Some(query) = query.clone() {
            let (job, plugins) = (job.clone(), plugins.clone());
            yew::platform::spawn_local(async move {
                job.debounce().await;
                if let Some(answer) = crate::plugins::ask(&job, &query, &plugins).await.filter(|_| job.is_wanted()) {
                    on_answer.dispatch(Action::Checked(query, answer));
                }
            });
        }
        move || job.cancel()
    });

    // Settled when a work is opened, so that an edit never moves the page.
    let opens_with_gallery = use_memo(state.loads, |_| state.origin != Origin::Own);
    let gallery_choice = use_state(|| None);
    let has_gallery = gallery_choice.unwrap_or(*opens_with_gallery);
    let example = if let Origin::Example(example) = state.origin { Some(example.id) } else { None };
    let page = Page::of(&state, engines.clone(), dispatch.clone());
    let on_gallery = gallery_choice.setter();

    html! {
        <>
            <header>
                <div class="bar">
                    <h1><img src="icon.svg" alt="" />{ "podfit" }</h1>
                    <p>{ "What Kubernetes will do to your pods, before you apply." }</p>
                    <button
                        type="button"
                        class="quiet"
                        aria-expanded={has_gallery.to_string()}
                        onclick={move |_| on_gallery.set(Some(!has_gallery))}
                    >
                        { "Examples" }
                    </button>
                    <SavedWork />
                    <ReleasePicker
                        options={state.work.options.clone()}
                        answered={page.as_ref().map(|page| page.check.header.kube_version.clone())}
                        sources={state.work.manifests()}
                        {engines}
                        dispatch={dispatch.clone()}
                    />
                    <ShareButton work={state.work.clone()} />
                </div>
                if has_gallery {
                    <Gallery current={example} />
                }
                if let Some(text) = state.alert.clone() {
                    <Alert {text} dispatch={dispatch.clone()} />
                }
            </header>
            <main class={if state.pane == Pane::Editor { "shows-editor" } else { "shows-results" }}>
                if state.loads > 0 {
                    <EditorPane state={state.clone()} {is_kept} />
                    <Splitter />
                    <Results state={state.clone()} {page} />
                    <PaneSwitch pane={state.pane} dispatch={dispatch.clone()} />
                }
                <ToastBar toast={state.toast.clone()} {dispatch} />
            </main>
        </>
    }
}
