use policy_api::{RulesReport, RulesRequest, Unanswerable};

use crate::model::{Assumptions, Release};
use crate::rules::ALL;

pub(super) fn answer(request: &RulesRequest) -> Result<RulesReport, Unanswerable> {
    let asked = ALL.iter().filter(|rule| request.name.as_ref().is_none_or(|name| rule.name == name));
    let rules: Vec<_> = asked.map(|rule| rule.doc()).collect();
    match &request.name {
        Some(name) if rules.is_empty() => Err(Unanswerable {
            message: format!(
                "there is no rule {name:?}{}",
                crate::prose::did_you_mean(name, ALL.iter().map(|rule| rule.name))
            ),
            choices: ALL.iter().map(|rule| rule.name.to_owned()).collect(),
        }),
        _ => Ok(RulesReport { header: super::header(Release::default(), Assumptions::default()), rules }),
    }
}
