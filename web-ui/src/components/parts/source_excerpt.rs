use policy_api::Excerpt;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) excerpt: Excerpt,
}

#[component]
pub(super) fn SourceExcerpt(Props { excerpt }: &Props) -> Html {
    let (before, marked, after) = split(excerpt).unwrap_or((&excerpt.text, "", ""));
    let numbers: Vec<_> =
        (u64::from(excerpt.first_line)..).zip(excerpt.text.lines()).map(|(number, _)| number.to_string()).collect();
    html! {
        <div class="excerpt">
            <pre class="muted" aria-hidden="true">{ numbers.join("\n") }</pre>
            <pre tabindex="0">{ before }<mark>{ marked }</mark>{ after }</pre>
        </div>
    }
}

fn split(Excerpt { text, marked, .. }: &Excerpt) -> Option<(&str, &str, &str)> {
    let (rest, after) = text.split_at_checked(marked.end.try_into().ok()?)?;
    let (before, marked) = rest.split_at_checked(marked.start.try_into().ok()?)?;
    Some((before, marked, after))
}
