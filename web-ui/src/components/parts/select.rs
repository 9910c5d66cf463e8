use web_sys::HtmlSelectElement;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) label: AttrValue,
    pub(crate) options: Vec<String>,
    pub(crate) chosen: usize,
    pub(crate) on_choose: Callback<usize>,
}

#[component]
pub(crate) fn Select(Props { label, options, chosen, on_choose }: &Props) -> Html {
    let select = use_node_ref();
    // Once the user has chosen, the `selected` attribute no longer moves the choice.
    let (node, index) = (select.clone(), *chosen as i32);
    use_effect(move || node.cast::<HtmlSelectElement>().into_iter().for_each(|it| it.set_selected_index(index)));
    let onchange = on_choose
        .reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index().max(0) as usize);
    html! {
        <label class="field">
            <span>{ label }</span>
            <select ref={select} aria-label={label} autocomplete="off" {onchange}>
                for option in options {
                    <option>{ option }</option>
                }
            </select>
        </label>
    }
}
