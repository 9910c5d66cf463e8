use yew::prelude::*;

use super::{Command, Icon};
use crate::page::Page;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) page: Page,
    pub(crate) title: AttrValue,
    /// Which object to add.
    pub(crate) text: AttrValue,
    /// A button's label, and the YAML that it appends.
    #[prop_or_default]
    pub(crate) insert: Vec<(&'static str, String)>,
    /// The line that would fetch the object from a cluster.
    #[prop_or_default]
    pub(crate) kubectl: AttrValue,
    #[prop_or_default]
    pub(crate) children: Html,
}

/// A view that has nothing to show yet.
#[component]
pub(crate) fn Empty(Props { page, title, text, insert, kubectl, children }: &Props) -> Html {
    let buttons = insert.iter().cloned().enumerate().map(|(place, (label, yaml))| {
        let page = page.clone();
        html! {
            <button type="button" class={classes!((place == 0).then_some("primary"))} onclick={move |_| page.insert(&yaml)}>
                <Icon name="plus" />{ label }
            </button>
        }
    });
    html! {
        <div class="empty">
            <div><h2>{ title }</h2><p>{ text }</p></div>
            <div class="row">{ for buttons }{ children.clone() }</div>
            if !kubectl.is_empty() {
                <Command text={kubectl} label="Or fetch yours, and paste it" />
            }
        </div>
    }
}
