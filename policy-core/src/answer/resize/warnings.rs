//! What is surprising in a resize, though it is no reason to refuse it.

use std::rc::Rc;

use policy_api::Outcome;

use crate::admission::{self, Applied};
use crate::model::{Gate, Head, Kind, MEMORY, Quantity};
use crate::resize::target::Found;
use crate::resize::{Change, Verdict};

pub(super) fn of(verdict: &Verdict<'_>, found: Found<'_>, change: &Change, applied: &Applied) -> Vec<String> {
    let (release, head) = (applied.cluster.release, &found.object.head);
    let mut warnings: Vec<_> = verdict.warnings.iter().map(|warning| warning.trim_end().to_owned()).collect();
    warnings.extend(admission::resize::warnings(&verdict.asked.spec));

    let gate = Gate::InPlacePodLevelResourcesVerticalScaling;
    if !release.has(gate)
        && verdict.outcome != Outcome::Rejected
        && !change.as_patch(&verdict.asked.spec).1["spec"]["resources"].is_null()
    {
        warnings.push(format!(
            "The server silently discards the change to spec.resources. Resizing that needs {}.",
            release.way_to(gate)
        ));
    }
    if verdict.node.evicts {
        warnings
            .push("The node has no room, and the pod is critical: the kubelet evicts other pods for it.".to_owned());
    }
    if verdict.outcome == Outcome::Deferred && release.has(Gate::InPlacePodVerticalScalingSchedulerPreemption) {
        warnings.push("The scheduler may preempt pods of lower priority to make the room.".to_owned());
    }
    let controller = if head.kind == Kind::Pod {
        head.meta.owner.as_ref().map(|(kind, name)| format!("{kind} {name}"))
    } else {
        Some(head.to_string())
    };
    if let Some(controller) = controller.filter(|_| verdict.outcome.lands() && verdict.outcome != Outcome::NoChange) {
        warnings.push(format!(
            "The template of {controller} does not change, so a pod that replaces this one starts at the old size."
        ));
    }
    let settings = if let Change::Sizes(settings) = change { settings.as_slice() } else { &[] };
    let unitless = settings.iter().filter(|setting| {
        setting.resource == MEMORY && setting.value.is_positive() && setting.value < Quantity::count(1 << 20)
    });
    warnings.extend(unitless.map(|setting| {
        format!(
            "A memory {} of {} is less than a mebibyte. Is a suffix such as Mi missing?",
            setting.section.noun(),
            setting.value
        )
    }));

    let cluster = &applied.cluster;
    let is_policy = |head: &&Rc<Head>| {
        matches!(head.kind, Kind::LimitRange | Kind::ResourceQuota | Kind::KubeletConfiguration | Kind::Scenario)
    };
    let undecodable = cluster
        .sources
        .iter()
        .flat_map(|source| &source.faulty)
        .filter(is_policy)
        .filter(|head| head.is_undecodable(release));
    let broken = undecodable
        .chain(applied.invalid.iter().map(|(head, _)| head))
        .filter(|head| ["", found.row.namespace.as_str()].contains(&cluster.namespace_of(head)));
    warnings.extend(broken.take(5).map(|head| {
        let effect = if head.kind.has_name() { "is not in force" } else { "may not say what was meant" };
        format!(
            "The {} at {}:{} has an error, and {effect}. `podfit check` says what.",
            head.kind, head.origin.piece.file, head.origin.line
        )
    }));
    let unreadable = applied.cluster.sources.iter().filter(|source| source.unreadable > 0);
    warnings.extend(unreadable.take(3).map(|source| {
        format!(
            "{} has a document that cannot be read, and is judged without it. `podfit check` says where.",
            source.name
        )
    }));
    warnings
}
