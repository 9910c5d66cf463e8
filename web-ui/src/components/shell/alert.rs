use yew::prelude::*;

use crate::components::parts::Icon;
use crate::state::{Action, Dispatch};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) text: AttrValue,
    pub(crate) dispatch: Dispatch,
}

#[component]
pub(crate) fn Alert(Props { text, dispatch }: &Props) -> Html {
    let onclick = Callback::from(dispatch.clone()).reform(|_| Action::Alert(None));
    html! {
        <div class="banner warn" role="alert">
            <Icon name="warn" />
            <p>{ text }</p>
            <button type="button" class="small" {onclick}>{ "Dismiss" }</button>
        </div>
    }
}
