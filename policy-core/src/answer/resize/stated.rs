//! The target and the change of a request, which may leave both to the Scenario.

use policy_api::{Change, Patch, ResizeRequest, Target, Unanswerable};

use crate::admission::Applied;
use crate::resize::pasted;
use crate::resize::target::{self, Found};

pub(super) fn resolve<'a>(applied: &'a Applied, request: &ResizeRequest) -> Result<(Found<'a>, Change), Unanswerable> {
    if request.change != Change::Scenario {
        return Ok((target::find(applied, &request.target)?, request.change.clone()));
    }
    super::super::mind_scenario(&applied.cluster, "spec.resizes")?;
    let resizes = &applied.cluster.scenario.resizes;
    let last = resizes.last().ok_or_else(Change::unsaid)?;
    let found =
        target::find(applied, if request.target == Target::default() { &last.target } else { &request.target })?;
    let is_for_it = |named: &Target| {
        *named == Target::default()
            || target::find(applied, named)
                .is_ok_and(|it| it.object.is(found.object) || it.object.is(&found.row.workload))
    };
    let stated = resizes.iter().rfind(|stated| is_for_it(&stated.target)).ok_or_else(Change::unsaid)?;
    let change = match &stated.patch {
        None => Change::Sizes(stated.sizes.clone()),
        Some(_) if !stated.sizes.is_empty() => {
            return Err(Unanswerable::new("an entry of the Scenario's resizes has sizes or a patch, and not both"));
        }
        Some(text) => {
            let patch_type = stated.patch_type.as_deref().map(pasted::patch_type).transpose()?.unwrap_or_default();
            Change::Patch(Patch { patch_type, text: text.clone() })
        }
    };
    Ok((found, change))
}
