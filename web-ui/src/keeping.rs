//! Where work comes from and where it is kept: the address, the browser's storage and files.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use serde::Deserialize;
use wasm_bindgen::prelude::*;
use web_sys::FileList;
use yew::platform::spawn_local;
use yew::prelude::*;

use crate::browser;
use crate::example::{EXAMPLES, Example};
use crate::plugins::{self, PluginChange};
use crate::source::{Source, Sources};
use crate::state::{Action, Dispatch, Origin, State};
use crate::work::Work;

#[wasm_bindgen(raw_module = "podfit/keeping")]
extern "C" {
    #[wasm_bindgen(js_name = watchAddress)]
    fn watch_address(on_arrival: &Closure<dyn Fn(JsValue)>);

    #[wasm_bindgen(js_name = keepOwn, catch)]
    async fn keep_own(json: &str, title: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = keepVisit)]
    fn keep_visit(json: &str, example: Option<&str>);

    /// What is kept from here on is a work of its own, with its own entry in the history.
    #[wasm_bindgen(js_name = startAnother)]
    fn start_another();

    #[wasm_bindgen(js_name = listKept)]
    async fn list_kept() -> JsValue;

    #[wasm_bindgen(js_name = openKept)]
    pub(crate) fn open_kept(id: &str);

    #[wasm_bindgen(js_name = forgetKept)]
    pub(crate) async fn forget_kept(id: &str);
}

/// What the address leads to. `js/keeping.ts` has the same type.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Arrival {
    example: Option<String>,
    json: Option<String>,
    own: bool,
    blank: bool,
    problem: Option<String>,
}

/// A work in the browser's storage.
#[derive(Clone, PartialEq, Deserialize)]
pub(crate) struct Kept {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) when: String,
    pub(crate) open: bool,
}

/// The latest first.
pub(crate) async fn kept() -> Vec<Kept> {
    serde_wasm_bindgen::from_value(list_kept().await).unwrap_or_default()
}

/// Opens manifests as tabs, or a file from the Share button as a work of its own.
pub(crate) fn open_files(files: FileList, dispatch: Dispatch) {
    let (dropped, on_plugin) = (files.clone(), dispatch.clone());
    spawn_local(async move {
        for plugin in plugins::read(dropped).await {
            on_plugin.dispatch(Action::Plugins(PluginChange::Add(plugin)));
        }
    });
    spawn_local(async move {
        let (mut sources, mut problems) = (Vec::new(), Vec::new());
        for (name, text) in browser::read_files(files).await {
            match text {
                Ok(text) if Work::is_json(&text) => match Work::from_json(&text) {
                    Ok(work) => {
                        start_another();
                        dispatch.dispatch(Action::Open(work, Origin::Own));
                    }
                    Err(reason) => problems.push(format!("{name} was not opened: {reason}.")),
                },
                Ok(text) => sources.push(Source::new(name, text)),
                Err(reason) => problems.push(format!("{name} was not opened: {reason}.")),
            }
        }
        dispatch.dispatch(Action::AddFiles(sources));
        if !problems.is_empty() {
            dispatch.dispatch(Action::Alert(Some(problems.join(" "))));
        }
    });
}

fn arrive(Arrival { example, json, own, blank, mut problem }: Arrival, dispatch: &Dispatch) {
    let what = if own { "Your saved work" } else { "This link" };
    let mut refuse = |reason: &dyn std::fmt::Display| problem = Some(format!("{what} cannot be opened: {reason}."));
    let named = example.as_deref().map(Example::find);
    let stored = json.and_then(|json| Work::from_json(&json).inspect_err(|reason| refuse(reason)).ok());
    let (work, origin) = match (stored, named) {
        (Some(work), _) if own => (work, Origin::Own),
        (Some(work), named) => (work, named.flatten().map_or(Origin::Visit, Origin::Example)),
        (None, _) if blank => (Work::default(), Origin::Visit),
        (None, named) => {
            match named {
                Some(None) => refuse(&"there is no such example"),
                // What could not be read must not be written over.
                _ if own => start_another(),
                _ => {}
            }
            let example = named.flatten().unwrap_or(&EXAMPLES[0]);
            (example.work(), Origin::Example(example))
        }
    };
    dispatch.dispatch(Action::Open(work, origin));
    dispatch.dispatch(Action::Alert(problem));
}

/// Opens what the address names, now and whenever it changes, and keeps each change. Says whether all is kept.
#[hook]
pub(crate) fn use_keeping(state: &UseReducerHandle<State>) -> bool {
    /// Settings change many times a second under a slider. The editor paces changes of text itself.
    const SETTLE: Duration = Duration::from_millis(250);

    use_effect_with(state.dispatcher(), |dispatch| {
        let (arriving, dropping) = (dispatch.clone(), dispatch.clone());
        let on_arrival =
            Closure::new(move |arrival| arrive(serde_wasm_bindgen::from_value(arrival).unwrap_or_default(), &arriving));
        let on_drop = Closure::new(move |files| open_files(files, dropping.clone()));
        watch_address(&on_arrival);
        browser::watch_drops(&on_drop);
        move || drop((on_arrival, on_drop))
    });

    let kept = use_state(|| None::<Work>);
    let seen = use_mut_ref(|| (0, Sources::default()));
    let has_warned = use_mut_ref(|| false);
    let (origin, dispatch, set_kept) = (state.origin, state.dispatcher(), kept.setter());
    let (title, live) = (title(state), state.clone());
    use_effect_with((state.loads, state.work.clone()), move |(loads, work)| {
        let (last_loads, last_files) = seen.replace((*loads, work.files.clone()));
        let (work, wanted) = (work.clone(), Rc::new(Cell::new(true)));
        let (is_wanted, is_opened, loads) = (wanted.clone(), *loads != last_loads || *loads == 0, *loads);
        spawn_local(async move {
            if !is_opened && (origin != Origin::Own || last_files == work.files) {
                gloo_timers::future::sleep(SETTLE).await;
                // Another work may be open before this effect is cleaned up.
                if !is_wanted.get() || live.loads != loads {
                    return;
                }
            }
            match origin {
                Origin::Own => match keep_own(&work.to_json(), &title).await {
                    Ok(()) => set_kept.set(Some(work)),
                    Err(error) if !has_warned.replace(true) => dispatch.dispatch(Action::Alert(Some(format!(
                        "This browser would not save your text, so a reload will lose it. Share offers it as a file. {}",
                        browser::message(&error)
                    )))),
                    Err(_) => {}
                },
                // The address still says it all.
                _ if is_opened => {}
                Origin::Example(example) => keep_visit(&work.to_json(), Some(example.id)),
                Origin::Visit => keep_visit(&work.to_json(), None),
            }
        });
        move || wanted.set(false)
    });
    kept.as_ref() == Some(&state.work)
}

/// What the list of saved work calls it: its files, and the first name in them.
fn title(state: &State) -> String {
    let files = &state.work.files;
    let lines = files.iter().flat_map(|file| file.text[..file.text.floor_char_boundary(4096)].lines());
    let name = lines.filter_map(|line| line.split_once("name: ")?.1.split([',', '}', ' ']).next()).next();
    let more = if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
    let lead = name.map(|name| format!("{} in ", name.trim_matches(['"', '\'']))).unwrap_or_default();
    format!("{lead}{}{more}", files[0].name)
}
