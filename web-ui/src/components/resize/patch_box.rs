use policy_api::{ReadResize, Target};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::stated;
use crate::components::form::{Named, Scenario};
use crate::components::parts::{Lines, NoAnswer};
use crate::hooks::{Job, Pace, use_task};
use crate::page::Page;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) page: Page,
    pub(super) scenario: Scenario,
    pub(super) target: Target,
}

/// Sets the sliders from a patch or a kubectl line, each time that its own text changes.
#[component]
pub(super) fn PatchBox(Props { page, scenario, target }: &Props) -> Html {
    let text = use_state(String::new);
    let field = use_node_ref();
    use_effect_with(field.clone(), |field| drop(field.cast::<HtmlTextAreaElement>().map(|field| field.focus())));

    let (context, scenario, target) = (page.clone(), scenario.clone(), target.clone());
    let key = Some((*text).clone()).filter(|text| !text.trim().is_empty());
    let read = use_task(page, key, Pace::Typed, move |text: String, job: Job| async move {
        let answer = job.ask(&context.query(ReadResize { options: context.options.clone(), target, text })).await?;
        if let Ok(pasted) = answer.clone()
            && job.is_wanted()
        {
            let named = Named::new(pasted.workload.clone(), &context.check);
            named.row.into_iter().for_each(|row| context.select(row));
            scenario.change(move |spec| stated::write(spec, &named, &pasted.change));
        }
        Some(answer)
    });

    let oninput = Callback::from(text.setter())
        .reform(|event: InputEvent| event.target_unchecked_into::<HtmlTextAreaElement>().value());
    html! {
        <div class="stack" aria-busy={read.is_stale.to_string()}>
            <label class="field">
                <span>{ "A patch in JSON or YAML, or a kubectl patch line" }</span>
                <textarea
                    ref={field}
                    rows="3"
                    spellcheck="false"
                    autocapitalize="off"
                    placeholder="kubectl patch pod NAME --subresource resize --patch '…'"
                    value={(*text).clone()}
                    {oninput}
                />
            </label>
            { match read.answer {
                Some(Err(reason)) => html! { <NoAnswer {reason} /> },
                Some(Ok(pasted)) if !pasted.warnings.is_empty() => html! {
                    <div class="callout warn"><Lines lines={pasted.warnings.clone()} noun="warnings" class="plain" /></div>
                },
                _ => Html::default(),
            } }
        </div>
    }
}
