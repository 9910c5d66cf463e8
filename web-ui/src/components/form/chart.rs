use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use crate::components::parts::Icon;

#[wasm_bindgen(raw_module = "podfit/plots")]
extern "C" {
    /// `js/plots.ts`, which says what each argument means.
    #[derive(Clone)]
    pub(crate) type Plots;

    #[wasm_bindgen(constructor)]
    fn new(host: &Element) -> Plots;

    #[wasm_bindgen(method)]
    pub(crate) fn begin(this: &Plots, x: &[f64], unit: &str);

    #[wasm_bindgen(method)]
    pub(crate) fn panel(this: &Plots, title: &str, end: f64, ticks: &[f64], suffix: &str);

    #[wasm_bindgen(method)]
    pub(crate) fn series(this: &Plots, label: &str, style: &str, colour: &str, values: &[f64]);

    #[wasm_bindgen(method)]
    pub(crate) fn lane(this: &Plots, name: &str, colour: &str);

    #[wasm_bindgen(method)]
    pub(crate) fn event(this: &Plots, from: u32, until: u32, message: &str);

    #[wasm_bindgen(method)]
    fn finish(this: &Plots);

    #[wasm_bindgen(method)]
    fn mark(this: &Plots, at: f64, label: &str, colour: &str);

    #[wasm_bindgen(method)]
    fn destroy(this: &Plots);
}

struct Mounted(Plots);

impl Drop for Mounted {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

/// A line across every panel.
#[derive(Clone, PartialEq)]
pub(crate) struct Marker {
    pub(crate) at: u32,
    pub(crate) label: String,
    pub(crate) colour: &'static str,
}

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) title: AttrValue,
    /// Says what to plot. It is called again only when it is another callback.
    pub(crate) draw: Callback<Plots>,
    pub(crate) marker: Option<Marker>,
    pub(crate) on_image: Callback<MouseEvent>,
    pub(crate) on_csv: Callback<MouseEvent>,
    /// Controls above the panels.
    #[prop_or_default]
    pub(crate) children: Html,
    pub(crate) footnote: AttrValue,
}

/// Panels on one axis, with one cursor and one zoom.
#[component]
pub(crate) fn Chart(Props { title, draw, marker, on_image, on_csv, children, footnote }: &Props) -> Html {
    let host = use_node_ref();
    let mounted = use_mut_ref(|| None::<Mounted>);
    let (node, drawn) = (host.clone(), mounted.clone());
    use_effect_with(draw.clone(), move |draw| {
        if let Some(host) = node.cast::<Element>() {
            let plots = drawn.borrow_mut().get_or_insert_with(|| Mounted(Plots::new(&host))).0.clone();
            draw.emit(plots.clone());
            plots.finish();
        }
    });
    use_effect_with(marker.clone(), move |marker| match (&*mounted.borrow(), marker) {
        (Some(Mounted(plots)), Some(Marker { at, label, colour })) => plots.mark((*at).into(), label, colour),
        (Some(Mounted(plots)), None) => plots.mark(f64::NAN, "", ""),
        (None, _) => {}
    });
    html! {
        <section class="chart" aria-label={title}>
            <div class="section-head">
                <h2>{ title }</h2>
                { children.clone() }
                <div class="downloads">
                    for (label, onclick) in [("Image", on_image), ("CSV", on_csv)] {
                        <button type="button" class="quiet small" aria-label={format!("Download {label}")} {onclick}>
                            <Icon name="download" />{ label }
                        </button>
                    }
                </div>
            </div>
            <div ref={host} />
            <p class="muted small">{ footnote }</p>
        </section>
    }
}
