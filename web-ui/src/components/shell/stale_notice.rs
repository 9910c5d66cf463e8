use policy_api::{CheckReport, Severity};
use yew::prelude::*;

use crate::components::parts::{Icon, PlaceLink};
use crate::engine::Answer;
use crate::page::Page;
use crate::state::{Action, Dispatch};

/// The rule that reports a document that cannot be read.
const UNREADABLE: &str = "syntax-error";

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) page: Page,
    /// The answer about the text that is in the editor.
    pub(crate) latest: Answer<CheckReport>,
    pub(crate) dispatch: Dispatch,
}

/// Says that the results are those of an earlier text, and why.
#[component]
pub(crate) fn StaleNotice(Props { page, latest, dispatch }: &Props) -> Html {
    let cause = match latest {
        Err(reason) => html! { &reason.message },
        Ok(report) => {
            let errors = || report.findings.iter().filter(|finding| finding.severity == Severity::Error);
            html! {
                if let Some(finding) = errors().find(|finding| finding.rule == UNREADABLE).or_else(|| errors().next()) {
                    <PlaceLink page={page.clone()} file={finding.file.clone()} line={finding.line} />
                    { ": " }{ &finding.message }
                }
            }
        }
    };
    html! {
        <div class="banner warn stale-notice" role="alert">
            <Icon name="warn" />
            <p><strong>{ "Stale: these are the last good results." }</strong><br />{ cause }</p>
            if latest.is_ok() {
                <button type="button" class="small" onclick={Callback::from(dispatch.clone()).reform(|_| Action::ShowReadable)}>
                    { "Show what can be read" }
                </button>
            }
        </div>
    }
}
