use gloo_timers::callback::Timeout;
use web_sys::HtmlInputElement;
use yew::prelude::*;

/// In milliseconds. Without it, `1Gi` would be answered as one byte on the way.
const PAUSE: u32 = 450;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) label: AttrValue,
    pub(crate) value: Option<String>,
    #[prop_or_default]
    pub(crate) placeholder: AttrValue,
    /// What stands beside it already says what it is.
    #[prop_or_default]
    pub(crate) hides_label: bool,
    pub(crate) on_change: Callback<String>,
}

/// A short value, reported after a pause in the typing, or at once on Enter.
#[component]
pub(crate) fn TextField(Props { label, value, placeholder, hides_label, on_change }: &Props) -> Html {
    let typed = use_state(|| None::<String>);
    let timer = use_mut_ref(|| None::<Timeout>);
    let text_of = |event: &Event| event.target_unchecked_into::<HtmlInputElement>().value();
    let oninput = {
        let (typed, timer, on_change) = (typed.setter(), timer.clone(), on_change.clone());
        move |event: InputEvent| {
            let (text, on_change) = (text_of(&event), on_change.clone());
            typed.set(Some(text.clone()));
            timer.replace(Some(Timeout::new(PAUSE, move || on_change.emit(text))));
        }
    };
    let onchange = {
        let (typed, on_change) = (typed.setter(), on_change.clone());
        move |event: Event| {
            timer.take();
            on_change.emit(text_of(&event));
            typed.set(None);
        }
    };
    html! {
        <label class="field short">
            <span class={classes!(hides_label.then_some("visually-hidden"))}>{ label }</span>
            <input
                type="text"
                spellcheck="false"
                autocomplete="off"
                autocapitalize="off"
                value={typed.as_ref().or(value.as_ref()).cloned().unwrap_or_default()}
                {placeholder}
                {oninput}
                {onchange}
                onblur={Callback::from(typed.setter()).reform(|_| None)}
            />
        </label>
    }
}
