use std::rc::Rc;

use policy_api::Edit;
use yew::prelude::*;

use super::{Tone, counted};

const MOST_LINES: usize = 8;
/// Of context on each side of an edit, since a whole file of JSON may be one line.
const MOST_BYTES: usize = 80;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) text: Rc<String>,
    pub(super) edits: Vec<Edit>,
}

/// The lines that Apply would take out and put in.
#[component]
pub(super) fn EditPreview(Props { text, edits }: &Props) -> Html {
    let mut lines: Vec<(bool, String)> = Vec::new();
    for (old, new) in edits.iter().filter_map(|edit| hunk(text, edit)) {
        let only = |these: &str, those: &str, is_new: bool| -> Vec<_> {
            let changed = these.lines().filter(|line| those.lines().all(|other| other != *line));
            changed.map(|line| (is_new, line.to_owned())).collect()
        };
        lines.extend(only(old, &new, false));
        lines.extend(only(&new, old, true));
    }
    let margin = lines.iter().map(|(_, line)| line.len() - line.trim_start_matches(' ').len()).min().unwrap_or(0);
    html! {
        <pre class="edit-preview">
            for (is_new, line) in lines.iter().take(MOST_LINES) {
                if *is_new {
                    <ins class={Tone::Good.class()}>{ format!("+ {}", &line[margin..]) }</ins>
                } else {
                    <del class={Tone::Bad.class()}>{ format!("- {}", &line[margin..]) }</del>
                }
            }
            if lines.len() > MOST_LINES {
                <span class="muted">{ format!("and {}", counted(lines.len() - MOST_LINES, "more line")) }</span>
            }
        </pre>
    }
}

/// The lines that an edit touches, before it and after it.
fn hunk<'a>(text: &'a str, Edit { span, replacement }: &Edit) -> Option<(&'a str, String)> {
    let (start, end) = (usize::try_from(span.start).ok()?, usize::try_from(span.end).ok()?);
    let before = text.get(text.ceil_char_boundary(start.saturating_sub(MOST_BYTES))..start)?.rsplit('\n').next()?;
    let after = text.get(end..text.floor_char_boundary(end.saturating_add(MOST_BYTES)))?.split('\n').next()?;
    Some((text.get(start - before.len()..end + after.len())?, format!("{before}{replacement}{after}")))
}
