//! What applying a workload does to its pods, by its kind and strategy.

use policy_api::{ApplyEffect, ApplyReport};

use super::{Pair, Version};
use crate::admission::Applied;
use crate::admission::rollout::Course;
use crate::model::{Kind, Update};
use crate::prose::counted;

pub(super) fn of(pair: &Pair, old: &Applied, new: &Applied) -> ApplyReport {
    let (effect, summary) = match pair.versions(old, new) {
        [_, None] => (
            ApplyEffect::Deletes,
            "Its pods go once it is deleted or pruned; a plain kubectl apply leaves it running.".into(),
        ),
        [_, Some(after)] if after.is_refused() => {
            (ApplyEffect::Refused, "The API server refuses it, so nothing changes.".into())
        }
        [None, Some(after)] => (ApplyEffect::Creates, created(after)),
        [Some(before), Some(after)] if before.never_existed() => (
            ApplyEffect::Creates,
            format!("The server refuses its old version, so it is taken not to exist. {}", created(after)),
        ),
        [Some(before), Some(after)] => changed(pair, before, after),
    };
    ApplyReport { effect, summary }
}

fn created(after: Version<'_>) -> String {
    let pods = counted(after.fate.replicas, "pod");
    match after.row.head().kind {
        Kind::Pod => "It asks for the pod.".to_owned(),
        Kind::CronJob => format!("Each run asks for {pods}."),
        _ => format!("It asks for {pods}."),
    }
}

fn changed(pair: &Pair, before: Version<'_>, after: Version<'_>) -> (ApplyEffect, String) {
    let (kind, update) = (after.row.head().kind, after.row.workload.update);
    let (from, to) = (before.fate.replicas, after.fate.replicas);
    let mut sentences = Vec::new();
    if from != to && kind != Kind::CronJob {
        sentences.push(format!("It goes from {from} to {}.", counted(to, "pod")));
        if after.row.drops_count_of(before.row) {
            sentences.push("Taking the count out of a manifest resets it to 1, even under an autoscaler.".to_owned());
        }
    }
    let (effect, sentence) = match () {
        () if update == Update::NextRun => {
            (ApplyEffect::NextRun, "The next run takes the change; Jobs that exist keep what they have.".into())
        }
        () if update == Update::Anew => {
            (ApplyEffect::Recreates, format!("A new {kind} is made each time, and the next takes the change."))
        }
        () if pair.changes_template(kind) => new_template(pair, after),
        () if pair.values.resizes() => (
            if from == to { ApplyEffect::NewPodsOnly } else { ApplyEffect::Scales },
            "The template is the same, so nothing rolls. Only pods created from now on get the new defaults.".into(),
        ),
        () if from != to => (ApplyEffect::Scales, "The template is the same, so nothing rolls.".into()),
        () => (ApplyEffect::NoPodChange, "The template is the same.".into()),
    };
    sentences.push(sentence);
    if !pair.changes_template(kind) && releases_pods(before.row.workload.update, update) {
        sentences.push("Pods that were held back on an earlier template are now replaced.".to_owned());
    }
    (effect, sentences.join(" "))
}

fn releases_pods(before: Update, after: Update) -> bool {
    match (before, after) {
        (Update::Rolling { partition: was }, Update::Rolling { partition }) => partition < was,
        (Update::Paused | Update::OnDelete, Update::Rolling { .. } | Update::Recreate) => true,
        _ => false,
    }
}

fn new_template(pair: &Pair, after: Version<'_>) -> (ApplyEffect, String) {
    use ApplyEffect::{NewPodsOnly, NoPodChange, Paused, Recreates, Restarts, Rolls};
    let (kind, workload, replicas) = (after.row.head().kind, &after.row.workload, after.fate.replicas);
    let changes_image = || pair.differences.iter().any(|difference| difference.route.ends_with("ontainers.image"));
    match workload.update {
        Update::Paused => {
            (Paused, format!("The {kind} is paused, so its pods keep the old template until it is resumed."))
        }
        _ if replicas == 0 => (NewPodsOnly, "It runs no pods; later ones take the new template.".into()),
        _ if kind == Kind::Pod && changes_image() => {
            (Restarts, "The pod stays, and each running container with a new image restarts.".into())
        }
        _ if kind == Kind::Pod => (NoPodChange, "The pod is updated and keeps running.".into()),
        Update::Recreate => {
            (Recreates, "Every old pod stops before a new one starts, so it is down in between.".into())
        }
        Update::OnDelete => {
            (NewPodsOnly, "With OnDelete, a pod takes the new template only when it is deleted.".into())
        }
        Update::Rolling { partition } if partition >= replicas => {
            (NewPodsOnly, format!("Partition {partition} keeps every pod on the old template."))
        }
        Update::Rolling { partition: 0 } if kind == Kind::StatefulSet => {
            (Rolls, format!("It replaces {} in turn, from the highest ordinal down.", counted(replicas, "pod")))
        }
        Update::Rolling { partition: 0 } => {
            let course = Course::new(kind, workload.surge, replicas, replicas);
            (Rolls, format!("It replaces {}, {course}.", counted(replicas, "pod")))
        }
        Update::Rolling { partition } => (
            Rolls,
            format!(
                "It replaces {} in turn; partition {partition} keeps the rest on the old template.",
                counted(replicas - partition, "pod")
            ),
        ),
        _ => {
            (NewPodsOnly, format!("A {kind} leaves running pods alone; only those that it creates from now on differ."))
        }
    }
}
