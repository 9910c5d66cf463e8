use std::rc::Rc;

use policy_api::Finding;
use yew::prelude::*;

use super::edit_preview::EditPreview;
use super::{Badge, Command, Explanation, PlaceLink, Tone, findings::noun, source_excerpt::SourceExcerpt};
use crate::page::Page;
use crate::source;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) page: Page,
    pub(super) finding: Rc<Finding>,
}

#[component]
pub(super) fn FindingCard(Props { page, finding }: &Props) -> Html {
    let tone = Tone::from(finding.severity);
    // A fix may end in a line for the shell.
    let fix = &finding.fix;
    let (fix, command) = fix.split_at(fix.find(": kubectl ").map_or(fix.len(), |colon| colon + 2));
    let onclick = {
        let (page, finding) = (page.clone(), finding.clone());
        move |_| page.apply(&finding.file, &finding.edits)
    };
    html! {
        <article class={classes!("finding", tone.class())}>
            <p class="row small">
                <Badge {tone} text={noun(finding.severity)} />
                <span class="muted mono">{ &finding.rule }</span>
                <PlaceLink page={page.clone()} file={finding.file.clone()} line={finding.line} />
            </p>
            <h3>{ &finding.message }</h3>
            if let Some(excerpt) = finding.excerpt.clone() {
                <SourceExcerpt {excerpt} />
            }
            <Explanation why={finding.why.clone()} fix={fix.to_owned()} />
            if !command.is_empty() {
                <Command text={command.to_owned()} />
            }
            if let Some(file) = source::find(&page.sources, &finding.file).filter(|_| !finding.edits.is_empty()) {
                <div class="apply">
                    <EditPreview text={file.text.clone()} edits={finding.edits.clone()} />
                    <button type="button" class="primary small" {onclick}>{ "Apply" }</button>
                </div>
            }
        </article>
    }
}
