use std::cmp::Reverse;
use std::rc::Rc;

use policy_api::{Finding, Severity};
use yew::prelude::*;

use super::{counted, finding_card::FindingCard};
use crate::hooks::use_cap_from;
use crate::page::Page;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) page: Page,
    /// Those of the page's check, if absent.
    #[prop_or_default]
    pub(crate) findings: Option<Vec<Finding>>,
    /// How many to draw before the user asks for more.
    #[prop_or(20)]
    pub(crate) first: usize,
}

#[component]
pub(crate) fn Findings(Props { page, findings, first }: &Props) -> Html {
    let mut findings: Vec<_> = findings.as_ref().unwrap_or(&page.check.findings).iter().collect();
    let (shown, more) = use_cap_from(*first, findings.len(), "findings");
    // The gravest first, so that the cap never hides an error behind notes.
    findings.sort_by_key(|finding| Reverse(finding.severity));
    html! {
        <div class="findings">
            for finding in findings.into_iter().take(shown) {
                <FindingCard page={page.clone()} finding={Rc::new(finding.clone())} />
            }
            { more }
        </div>
    }
}

/// Such as `2 errors`, for each severity that occurs, the gravest first.
pub(crate) fn tally(findings: &[Finding]) -> Vec<(Severity, String)> {
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    [Severity::Error, Severity::Warning, Severity::Info]
        .into_iter()
        .filter(|severity| count(*severity) > 0)
        .map(|severity| (severity, counted(count(severity), noun(severity))))
        .collect()
}

pub(super) fn noun(severity: Severity) -> &'static str {
    if severity == Severity::Info { "note" } else { severity.as_str() }
}
