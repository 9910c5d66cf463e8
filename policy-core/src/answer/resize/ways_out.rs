//! The suggestions of the search, in words.

use policy_api::{Outcome, SizeChange, WayOut};

use crate::admission::{self, Applied};
use crate::kubelet::sizes;
use crate::model::Section;
use crate::prose::listed;
use crate::resize::target::Found;
use crate::resize::{Change, Setting, Subject, Verdict, command, way_out};

/// `only` are the pods that it is for, unless that is all of them.
pub(super) fn describe(
    way: way_out::Found,
    found: Found<'_>,
    failed: &Verdict<'_>,
    only: Option<&Vec<Subject<'_>>>,
) -> WayOut {
    let changes = size_changes(&way.settings);
    let sizes = changes.iter().map(|change| {
        let parts = [("requests", &change.requests), ("limits", &change.limits)]
            .into_iter()
            .filter(|(_, amounts)| !amounts.is_empty());
        let parts = listed(parts.map(|(section, amounts)| format!("{section} {amounts}")));
        format!("{parts} for {}", change.container.as_deref().unwrap_or("the pod"))
    });
    let lands = match way.outcome {
        Outcome::Restart => format!("lands, restarting {},", listed(&way.restarts)),
        _ => "lands live".to_owned(),
    };
    let bound =
        if way.bound_by.is_empty() { String::new() } else { format!(" It is bound by {}.", listed(&way.bound_by)) };
    let (sizes, spec) = (sizes.collect::<Vec<_>>().join("; "), &failed.subject.pod.spec);
    let is_withdrawal = Change::between(spec, &sizes::actual(&failed.subject.pod)).is_some() && way.bound_by.is_empty();
    let mut summary = match is_withdrawal {
        true => format!(
            "No step towards this size is known to land. Going back to {sizes} withdraws the unfinished resize."
        ),
        false => format!("The nearest resize that {lands} is {sizes}.{bound}"),
    };
    if way.bound_by.iter().any(|bound| bound.starts_with("the memory that")) {
        summary += " That leaves a quarter above the use, for page cache and peaks.";
    }
    let pods: Vec<_> = only.into_iter().flatten().map(Subject::name).collect();
    if !pods.is_empty() {
        summary += &format!(" It is for {} alone: the others run at other sizes.", listed(&pods));
    }
    let change = Change::Sizes(way.settings);
    WayOut {
        summary,
        command: match pods.as_slice() {
            [] => command::kubectl_patch(found, &change, spec),
            pods => command::for_pods(pods, &found.row.namespace, &change, spec),
        },
        pods,
        changes,
        outcome: way.outcome,
        restarts: way.restarts,
        bound_by: way.bound_by,
    }
}

pub(super) fn size_changes(settings: &[Setting]) -> Vec<SizeChange> {
    let mut changes = Vec::<SizeChange>::new();
    for setting in settings {
        let container = setting.container.as_deref().map(str::to_owned);
        let change = match changes.iter().position(|change| change.container == container) {
            Some(index) => &mut changes[index],
            None => changes.push_mut(SizeChange { pod_level: container.is_none(), container, ..SizeChange::default() }),
        };
        let amounts = if setting.section == Section::Requests { &mut change.requests } else { &mut change.limits };
        amounts.set(&setting.resource, setting.value.to_string());
    }
    changes
}

/// What to say when the search finds nothing. `None` where the patch itself is at fault, and its cause says how.
pub(super) fn dead_end(applied: &Applied, failed: &Verdict<'_>) -> Option<String> {
    let is_malformed = failed.refusal.as_ref().is_some_and(|refusal| refusal.step == admission::Step::Decode)
        || !failed.subject.pod.spec.all_containers().map(|it| &it.container.name).eq(failed
            .asked
            .spec
            .all_containers()
            .map(|it| &it.container.name));
    let is_hopeless = admission::resize::obstacle(&failed.subject.pod, applied.cluster.release).is_some();
    let bound = failed.causes().first().map(|cause| cause.binder()).unwrap_or_default();
    let needs_room = failed
        .refusal
        .as_ref()
        .is_some_and(|refusal| refusal.step >= admission::Step::LimitRange && refusal.step != admission::Step::Node);
    Some(match failed.outcome {
        _ if is_malformed && !is_hopeless => return None,
        Outcome::Restart => {
            "No part of it lands live. The resizePolicy is fixed, so only a new pod can have another.".to_owned()
        }
        Outcome::Deferred | Outcome::Blocked => {
            format!("No step towards this size lands now, because of {bound}. Wait, or use a new pod.")
        }
        _ if needs_room => format!("No step towards this size lands, because of {bound}, which binds a new pod too."),
        _ => "No resize towards this size lands. Only a new pod will do.".to_owned(),
    })
}
