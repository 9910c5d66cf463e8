use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) why: AttrValue,
    pub(crate) fix: AttrValue,
}

#[component]
pub(crate) fn Explanation(Props { why, fix }: &Props) -> Html {
    html! {
        <dl class="facts">
            for (term, text) in [("Why", why), ("Fix", fix)] {
                if !text.is_empty() {
                    <dt>{ term }</dt>
                    <dd>{ text }</dd>
                }
            }
        </dl>
    }
}
