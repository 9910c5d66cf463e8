//! How a view asks the module, and keeps its settings.

use std::rc::Rc;

use gloo_timers::callback::Timeout;
use policy_api::{Question, SimulateReport, SimulateRequest};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

pub(crate) use crate::engine::{Answer, Job, Pace, Query};
use crate::page::Page;
use crate::view::View;

/// The latest answer, which stays while the next is worked out.
pub(crate) struct Asked<T> {
    pub(crate) answer: Option<Answer<T>>,
    /// `answer` is absent, or is to an earlier question.
    pub(crate) is_stale: bool,
    /// How far the next answer is, from 0 to 1.
    pub(crate) progress: Option<f32>,
}

#[hook]
pub(crate) fn use_answer<Q>(page: &Page, query: Option<Query<Q>>, pace: Pace) -> Asked<Q::Answer>
where
    Q: Question + Clone + PartialEq + 'static,
{
    use_task(page, query, pace, |query: Query<Q>, job: Job| async move { job.ask(&query).await })
}

#[hook]
pub(crate) fn use_simulation(page: &Page, query: Option<Query<SimulateRequest>>) -> Asked<SimulateReport> {
    use_task(
        page,
        query,
        Pace::Slow,
        |query: Query<SimulateRequest>, job: Job| async move { job.simulate(&query).await },
    )
}

/// Runs `task` whenever `key` changes, and cancels the run before. The first run is not debounced.
#[hook]
pub(crate) fn use_task<K, T, F, Run>(page: &Page, key: Option<K>, pace: Pace, task: F) -> Asked<T>
where
    K: Clone + PartialEq + 'static,
    T: 'static,
    F: FnOnce(K, Job) -> Run + 'static,
    Run: Future<Output = Option<Answer<T>>> + 'static,
{
    let answered = use_state(|| None::<(K, Answer<T>)>);
    let progress = use_state_eq(|| None::<f32>);
    let has_run = use_mut_ref(|| false);
    let (engines, set_answered, set_progress) = (page.engines.clone(), answered.setter(), progress.setter());
    use_effect_with(key.clone(), move |key| {
        set_progress.set(None);
        let job = engines.job(pace, Callback::from(set_progress).reform(Some));
        if let Some(key) = key.clone() {
            let job = job.clone();
            yew::platform::spawn_local(async move {
                if has_run.replace(true) {
                    job.debounce().await;
                }
                // A slider in motion outruns every answer, so there a late one is better than none.
                if let Some(answer) = task(key.clone(), job.clone()).await
                    && (job.is_wanted() || pace == Pace::Now)
                {
                    set_answered.set(Some((key, answer)));
                }
            });
        }
        move || job.cancel()
    });

    let shown = answered.as_ref().filter(|_| key.is_some());
    let is_stale = shown.map(|(asked, _)| asked) != key.as_ref();
    Asked { answer: shown.map(|(_, answer)| answer.clone()), is_stale, progress: progress.filter(|_| is_stale) }
}

/// Whether a wait has gone on long enough to be shown, so that a prompt answer causes no flicker.
///
/// A delay in CSS would do the same, but has the browser repaint the view at each key and each step of a slider.
#[hook]
pub(crate) fn use_late(is_waiting: bool) -> bool {
    const MILLISECONDS: u32 = 500;
    let is_late = use_state_eq(|| false);
    let set_late = is_late.setter();
    use_effect_with(is_waiting, move |is_waiting| {
        set_late.set(false);
        let timer = is_waiting.then(|| Timeout::new(MILLISECONDS, move || set_late.set(true)));
        move || drop(timer)
    });
    is_waiting && *is_late
}

/// A view's settings, which are saved and shared with the text. `T` is a stored format, so its fields are only added.
#[hook]
pub(crate) fn use_view_state<T>(page: &Page, view: View) -> (Rc<T>, Callback<T>)
where
    T: Serialize + DeserializeOwned + Default + 'static,
{
    let state = use_memo(page.views.get(&view).cloned(), |json| {
        json.as_ref().and_then(|json| serde_json::from_slice::<T>(json.as_bytes()).ok()).unwrap_or_default()
    });
    let page = page.clone();
    let set = use_callback(view, move |state: T, view| {
        if let Ok(json) = serde_json::to_string(&state) {
            page.set_view_state(*view, json);
        }
    });
    (state, set)
}

/// For a strip that scrolls sideways: brings its `aria-current` item to the middle whenever `current` changes.
#[hook]
pub(crate) fn use_centred<T: PartialEq + 'static>(current: T) -> NodeRef {
    let strip = use_node_ref();
    let node = strip.clone();
    use_effect_with(current, move |_| {
        if let Some(strip) = node.cast::<Element>()
            && let Ok(Some(item)) = strip.query_selector("[aria-current]")
        {
            let item: HtmlElement = item.unchecked_into();
            strip.set_scroll_left(item.offset_left() + (item.offset_width() - strip.client_width()) / 2);
        }
    });
    strip
}

/// How many of `total` rows to draw, and a button for more. Drawing is what would freeze the page on a big paste.
#[hook]
pub(crate) fn use_cap(total: usize, noun: &'static str) -> (usize, Html) {
    use_cap_from(20, total, noun)
}

#[hook]
pub(crate) fn use_cap_from(first: usize, total: usize, noun: &'static str) -> (usize, Html) {
    const STEP: usize = 100;
    let cap = use_state(|| first);
    let shown = total.min(*cap);
    let onclick = move |_| cap.set(shown + STEP);
    let more = html! {
        if shown < total {
            <button type="button" class="more small" {onclick}>
                { format!("Show more {noun} ({shown} of {total} shown)") }
            </button>
        }
    };
    (shown, more)
}
