//! What the server refuses to change in a workload that exists.

use rustc_hash::FxHashSet;

use super::Cause;
use crate::model::capacity::Toleration;
use crate::model::{Kind, PodSpec, Release, Update, Workload};

/// A field that differs.
#[derive(Clone, Copy)]
pub(crate) struct Edited<'a> {
    /// Its path without subscripts, such as `spec.containers.image`.
    pub(crate) route: &'a str,
    pub(crate) is_addition: bool,
}

impl Edited<'_> {
    pub(crate) fn is_under(self, parent: &str) -> bool {
        self.route.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// Whether it is a request or limit of the pod spec at `spec`.
    pub(crate) fn is_size(self, spec: &str) -> bool {
        let rest = self.route.strip_prefix(spec).unwrap_or_default();
        let rest = rest.strip_prefix(".containers").or(rest.strip_prefix(".initContainers")).unwrap_or(rest);
        matches!(rest, ".resources" | ".resources.requests" | ".resources.limits")
    }
}

pub(crate) fn causes(kind: Kind, old: &Workload, new: &Workload, edits: &[Edited<'_>], release: Release) -> Vec<Cause> {
    let touches = |path: &str| edits.iter().any(|edit| edit.is_under(path));
    let immutable = |path: &str| {
        // The server prints the whole value, in Go's own spelling.
        Cause::invalid(path, "…", "field is immutable")
            .why(format!("{path} cannot change once the {kind} exists."))
            .fix(format!("Delete the {kind} before applying this, or give it a new name."))
    };
    match (kind, old.update) {
        (_, Update::Anew) => Vec::new(),
        _ if new.update == Update::Anew => Vec::new(),
        (Kind::Pod, _) => pod(old, new, edits),
        (Kind::Job, Update::Immutable { is_suspended, is_indexed }) => {
            let is_frozen = |edit: &Edited<'_>| {
                edit.is_under("spec.template") && !(is_suspended && may_change_while_suspended(*edit, release))
            };
            let fields = ["spec.selector", "spec.completionMode", "spec.podFailurePolicy", "spec.successPolicy"];
            let fields = fields.into_iter().chain((!is_indexed).then_some("spec.completions"));
            let template = edits.iter().any(is_frozen).then_some("spec.template");
            fields.filter(|path| touches(path)).chain(template).map(immutable).collect()
        }
        (Kind::StatefulSet, _) => {
            const FROZEN: [&str; 4] =
                ["spec.selector", "spec.serviceName", "spec.volumeClaimTemplates", "spec.podManagementPolicy"];
            const MESSAGE: &str = "updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', \
                'updateStrategy', 'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' \
                are forbidden";
            Vec::from_iter(FROZEN.into_iter().find(|path| touches(path)).map(|path| {
                let Cause { why, fix, .. } = immutable(path);
                Cause::forbidden("spec", MESSAGE).at(path).why(why).fix(fix)
            }))
        }
        (Kind::Deployment | Kind::DaemonSet | Kind::ReplicaSet, _) if touches("spec.selector") => {
            vec![immutable("spec.selector")]
        }
        _ => Vec::new(),
    }
}

/// Scheduling directives, and sizes under `MutablePodResourcesForSuspendedJobs`, which is on from 1.36.
fn may_change_while_suspended(edit: Edited<'_>, release: Release) -> bool {
    let directives =
        ["metadata", "spec.nodeSelector", "spec.tolerations", "spec.affinity.nodeAffinity", "spec.schedulingGates"];
    directives.iter().any(|path| edit.is_under(&format!("spec.template.{path}")))
        || (release.is_at_least(36) && edit.is_size("spec.template.spec") && edit.route.contains("ontainers."))
}

/// Without their `tolerationSeconds`, which may change, and the two that admission adds again to an update.
fn tolerations(spec: &PodSpec) -> FxHashSet<&Toleration> {
    spec.steering.iter().flat_map(|steering| &steering.tolerations).collect()
}

/// `ValidatePodUpdate`.
fn pod(old: &Workload, new: &Workload, edits: &[Edited<'_>]) -> Vec<Cause> {
    let (before, after) = (&old.pod.spec, &new.pod.spec);
    let counts = [
        ("spec.containers", before.containers.len() != after.containers.len()),
        ("spec.initContainers", before.init_containers.len() != after.init_containers.len()),
    ];
    // The server looks no further than this. An injected container that the manifest lacks is no edit, and stays.
    let is_edited = |path| edits.iter().any(|edit| edit.route == path);
    if let Some((path, _)) = counts.into_iter().find(|(path, differs)| *differs && is_edited(*path)) {
        return vec![frozen(Cause::forbidden(path, "pod updates may not add or remove containers"), path)];
    }
    let is_retolerated = edits.iter().any(|edit| edit.is_under("spec.tolerations"));
    lost_toleration(before, after).filter(|_| is_retolerated).into_iter().chain(frozen_field(edits)).collect()
}

/// `validateOnlyAddedTolerations`.
fn lost_toleration(old: &PodSpec, new: &PodSpec) -> Option<Cause> {
    let forgoes_default = |it: &PodSpec| it.steering.as_ref().is_some_and(|it| it.forgoes_default_toleration);
    let why = match () {
        () if !tolerations(old).is_subset(&tolerations(new)) => "A pod's tolerations can only be added to.",
        () if forgoes_default(new) && !forgoes_default(old) => {
            "The new toleration takes the place of one that admission gave the pod, for a node that is not ready or \
             unreachable."
        }
        () => return None,
    };
    let detail = "existing toleration can not be modified except its tolerationSeconds";
    Some(Cause::forbidden("spec.tolerations", detail).why(why).fix("Delete the pod before applying this."))
}

fn frozen(cause: Cause, path: &str) -> Cause {
    cause.why(format!("{path} cannot change once the pod exists.")).fix("Delete the pod before applying this.")
}

fn frozen_field(edits: &[Edited<'_>]) -> Option<Cause> {
    const MESSAGE: &str = "pod updates may not change fields other than `spec.containers[*].image`,\
        `spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing \
        tolerations),`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)";
    let is_mutable = |edit: &&Edited<'_>| match edit.route {
        "spec.containers.image" | "spec.initContainers.image" | "spec.activeDeadlineSeconds" => true,
        "spec.schedulingGates" => !edit.is_addition,
        _ => edit.is_under("spec.tolerations"),
    };
    let (edit, cause) = (edits.iter().find(|edit| !is_mutable(edit))?, Cause::forbidden("spec", MESSAGE));
    Some(if edit.is_size("spec") {
        cause
            .why("A pod's requests and limits change only through pods/resize, which apply does not use.")
            .fix("Resize the pod in place first, or delete it before applying this.")
    } else {
        frozen(cause, edit.route)
    })
}
