//! What the server checks of a controller. Its template gets no defaults, no LimitRange and no quota: only its pods do.

use crate::admission::refusal::quoted;
use crate::admission::{Cause, defaults};
use crate::model::{Kind, Object, Release, Workload};

pub(crate) fn controller(workload: &Object<Workload>, release: Release) -> Vec<Cause> {
    if let Some(cause) = super::names::namespace_fault(&workload.head) {
        return vec![cause];
    }
    let kind = workload.head.kind;
    let misnamed = super::names::of_workload(workload);
    // A custom resource's template is first validated when its controller makes a ReplicaSet of it.
    if matches!(kind, Kind::Pod | Kind::Rollout) {
        return misnamed;
    }
    let mut spec = std::borrow::Cow::Borrowed(&*workload.pod.spec);
    let has_gated_field = spec.resources.is_some()
        || spec.all_containers().any(|c| c.restart_policy.is_some() || !c.resize_policy.is_empty());
    if has_gated_field {
        defaults::drop_disabled_fields(spec.to_mut(), release);
    }

    // Before 1.34, a StatefulSet's pod spec is first validated in its pods.
    let is_unchecked = kind == Kind::StatefulSet && !release.is_at_least(34);
    let mut of_template = if is_unchecked { Vec::new() } else { super::new_pod(&spec, release) };
    of_template.extend(restart_policy(kind, spec.restart_policy.as_deref().unwrap_or("Always")));
    if spec.has_deadline && !kind.runs_to_completion() {
        let named = if kind == Kind::Deployment { Kind::ReplicaSet } else { kind };
        let cause = Cause::forbidden(
            "spec.activeDeadlineSeconds",
            format!("activeDeadlineSeconds in {named} is not Supported"),
        );
        of_template
            .push(cause.why(format!("The pods of a {kind} cannot have a deadline.")).fix("Remove it, or use a Job."));
    }

    let negative = workload.negative_counts.iter().map(|(field, count)| super::strategy::negative(field, count));
    let of_spec = super::selector::faults(workload).into_iter().chain(super::strategy::faults(workload));
    let own = misnamed.into_iter().chain(negative).chain(of_spec);
    own.chain(of_template.into_iter().map(|cause| cause.in_template(kind))).collect()
}

fn restart_policy(kind: Kind, policy: &str) -> Option<Cause> {
    const FIELD: &str = "spec.restartPolicy";
    match (kind.runs_to_completion(), policy) {
        (false, "Always") | (true, "OnFailure" | "Never") => None,
        (false, _) => Some(
            Cause::unsupported(FIELD, quoted(policy), &["Always"]).why(format!("The pods of a {kind} always restart.")),
        ),
        (true, other) if other != "Always" => Some(
            Cause::unsupported(FIELD, quoted(policy), &["OnFailure", "Never"])
                .why("The pods of a Job must be able to finish."),
        ),
        (true, _) => Some(
            Cause::required(FIELD, r#"valid values: "OnFailure", "Never""#)
                .why("The pods of a Job must be able to finish, and the default is Always.")
                .fix("Set restartPolicy to OnFailure or Never."),
        ),
    }
}
