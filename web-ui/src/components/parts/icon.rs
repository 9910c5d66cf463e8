use yew::prelude::*;

/// Strokes on a grid of 16.
const ICONS: &[(&str, &str)] = &[
    ("arrow", "M3 8h10M9 4l4 4-4 4"),
    ("check", "M3 8.5l3.5 3.5L13 4.5"),
    ("copy", "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1"),
    ("cross", "M4 4l8 8M12 4l-8 8"),
    ("down", "M4 6l4 4 4-4"),
    ("download", "M8 2.5V10M5 7l3 3 3-3M3 11v2.5h10V11"),
    ("info", "M8 3.2v.1M6.5 7H8v6M6 13h4"),
    ("link", "M6 10l4-4M7 4.5l1-1a3.18 3.18 0 014.5 4.5l-1 1M9 11.5l-1 1A3.18 3.18 0 013.5 8l1-1"),
    ("plus", "M8 3v10M3 8h10"),
    ("undo", "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 010 7H7"),
    ("up", "M4 10l4-4 4 4"),
    ("upload", "M8 10V2.5M5 5.5l3-3 3 3M3 11v2.5h10V11"),
    ("warn", "M8 2.5v7M8 13v.1"),
];

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) name: &'static str,
}

/// Decoration: a word always stands beside it, or in its button's label.
#[component]
pub(crate) fn Icon(Props { name }: &Props) -> Html {
    let path = ICONS.iter().find(|(known, _)| known == name).map(|(_, path)| *path);
    html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
}
