use yew::prelude::*;

use crate::page::Page;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) page: Page,
    pub(crate) file: AttrValue,
    pub(crate) line: u32,
}

/// Puts the editor's cursor on a line.
#[component]
pub(crate) fn PlaceLink(Props { page, file, line }: &Props) -> Html {
    let is_only = matches!(page.sources.as_slice(), [only] if only.name == file.as_str());
    let label = if is_only { format!("line {line}") } else { format!("{file}:{line}") };
    let (page, file, line) = (page.clone(), file.clone(), *line);
    html! { <button type="button" class="link" onclick={move |_| page.go_to(&file, line)}>{ label }</button> }
}
