use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::browser;
use crate::components::parts::Icon;
use crate::page::Page;
use crate::source::Source;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) page: Page,
    pub(crate) label: &'static str,
    #[prop_or_default]
    pub(crate) multiple: bool,
    /// Called only if every file could be read.
    pub(crate) on_read: Callback<Vec<Source>>,
}

#[component]
pub(crate) fn FileButton(Props { page, label, multiple, on_read }: &Props) -> Html {
    let input = use_node_ref();
    let (page, on_read, node) = (page.clone(), on_read.clone(), input.clone());
    let onchange = move |event: Event| {
        let (page, on_read, input) = (page.clone(), on_read.clone(), event.target_unchecked_into::<HtmlInputElement>());
        yew::platform::spawn_local(async move {
            let Some(files) = input.files() else { return };
            let read = browser::read_files(files).await.into_iter().map(|(name, text)| match text {
                Ok(text) => Ok(Source::new(name, text)),
                Err(reason) => Err(format!("{name} was not opened: {reason}")),
            });
            // So that the same file can be chosen again.
            input.set_value("");
            match read.collect::<Result<Vec<_>, _>>() {
                Ok(files) if files.is_empty() => {}
                Ok(files) => on_read.emit(files),
                Err(message) => page.notify(message),
            }
        });
    };
    let onclick = move |_| node.cast::<HtmlInputElement>().into_iter().for_each(|input| input.click());
    html! {
        <>
            <button type="button" {onclick}><Icon name="upload" />{ *label }</button>
            <input ref={input} type="file" hidden=true multiple={*multiple} {onchange} />
        </>
    }
}
