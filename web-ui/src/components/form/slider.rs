use web_sys::HtmlInputElement;
use yew::prelude::*;

/// Positions that fare alike, from one up to where the next stretch begins.
#[derive(Clone, PartialEq)]
pub(crate) struct Stretch {
    pub(crate) from: u32,
    pub(crate) class: &'static str,
}

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) label: AttrValue,
    pub(crate) position: u32,
    /// The last position. With 0 there is nowhere to go yet.
    pub(crate) end: u32,
    /// What a screen reader says for the position.
    pub(crate) spoken: AttrValue,
    pub(crate) stretches: Vec<Stretch>,
    /// Where the manifests have it.
    pub(crate) home: Option<u32>,
    pub(crate) on_move: Callback<u32>,
}

/// The browser's own slider, over a track that shows what each position would bring.
#[component]
pub(crate) fn Slider(Props { label, position, end, spoken, stretches, home, on_move }: &Props) -> Html {
    // In half positions, since a stretch ends midway between two.
    let place = |halves: u64| {
        let thousandths = (halves * 500 / u64::from(*end).max(1)).min(1000);
        format!("{}.{}%", thousandths / 10, thousandths % 10)
    };
    let edge = |stretch: Option<&Stretch>| match stretch {
        Some(stretch) => place((u64::from(stretch.from) * 2).saturating_sub(1)),
        None => "100%".to_owned(),
    };
    let home = home.filter(|home| home != position).map(|home| place(u64::from(home) * 2));
    let oninput =
        on_move.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value_as_number() as u32);
    html! {
        <div class="slider">
            <svg aria-hidden="true">
                <line class="stretch" x1="0" x2="100%" y1="50%" y2="50%" />
                for (index, stretch) in stretches.iter().enumerate() {
                    <line
                        class={classes!("stretch", stretch.class)}
                        x1={edge(Some(stretch))}
                        x2={edge(stretches.get(index + 1))}
                        y1="50%"
                        y2="50%"
                    />
                }
                if let Some(home) = home {
                    <line class="home" x1={home.clone()} x2={home} y1="15%" y2="85%" />
                }
            </svg>
            <input
                type="range"
                aria-label={label}
                aria-valuetext={spoken}
                disabled={*end == 0}
                max={end.to_string()}
                value={position.to_string()}
                {oninput}
            />
        </div>
    }
}
