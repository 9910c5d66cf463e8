use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

#[wasm_bindgen(raw_module = "podfit/splitter")]
extern "C" {
    #[wasm_bindgen(js_name = makeSplitter)]
    fn make_splitter(element: Element);
}

/// The line between the editor and the results, which a pointer or the arrow keys move.
#[component]
pub(crate) fn Splitter() -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| node.cast().into_iter().for_each(make_splitter));
    html! {
        <div ref={node} class="splitter" role="separator" aria-orientation="vertical" aria-label="Editor width" tabindex="0" />
    }
}
