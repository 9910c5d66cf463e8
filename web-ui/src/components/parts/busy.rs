use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    /// From 0 to 1, where it is known.
    #[prop_or_default]
    pub(crate) progress: Option<f32>,
    pub(crate) label: AttrValue,
}

/// Fades in late, so that a prompt answer causes no flicker.
#[component]
pub(crate) fn Busy(Props { progress, label }: &Props) -> Html {
    let percent = progress.map(|fraction| ((fraction * 100.0) as u32).to_string());
    html! { <p class="busy"><progress aria-label={label} max="100" value={percent} />{ label }{ "…" }</p> }
}
