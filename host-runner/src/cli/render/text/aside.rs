//! What goes to standard error.

use crate::render::page::{BAD, BOLD, PLAIN, Page};
use crate::status::Failure;

pub(crate) fn note(page: &mut Page, note: &str) {
    page.line(&[(BOLD, "note:"), (PLAIN, " "), (PLAIN, note)]);
}

pub(crate) fn failure(page: &mut Page, failure: &Failure) {
    let errors = if let Failure::Plugins(each) = failure { each.clone() } else { vec![failure.to_string()] };
    for error in &errors {
        page.line(&[(BAD, "error:"), (PLAIN, " "), (PLAIN, error)]);
    }
    if let Failure::Tool { said, .. } = failure {
        said.trim().lines().for_each(|line| page.line(&[(PLAIN, "  "), (PLAIN, &line.replace('\t', "  "))]));
    }
    if let Failure::Host(podfit::Error::Unanswerable(refusal)) = failure
        && !refusal.choices.is_empty()
    {
        page.heading("Choose from:");
        for choice in &refusal.choices {
            page.line(&[(PLAIN, "  "), (PLAIN, choice)]);
        }
    }
}
