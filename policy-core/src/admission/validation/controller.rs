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
    if workload.head.filled_in.is_none()
        && workload.selector.as_ref().is_some_and(|selector| !selector.matches(&workload.pod.labels))
    {
        let labels: serde_json::Value = workload.pod.labels.iter().collect();
        let shown = if workload.pod.labels.iter().next().is_none() { serde_json::Value::Null } else { labels };
        let cause = Cause::invalid("metadata.labels", shown, "`selector` does not match template `labels`");
        let cause = cause
            .why(format!("The {kind} would not recognise its own pods."))
            .fix("Give the template every label that the selector asks for.");
        // A Job's controller adds the labels that its generated selector needs.
        of_template.extend((!kind.runs_to_completion()).then_some(cause));
    }

    let negative = workload.negative_counts.iter().map(|(field, count)| super::strategy::negative(field, count));
    let own =
        misnamed.into_iter().chain(negative).chain(empty_selector(workload)).chain(super::strategy::faults(workload));
    own.chain(of_template.into_iter().map(|cause| cause.in_template(kind))).collect()
}

fn empty_selector(workload: &Object<Workload>) -> Option<Cause> {
    let named = match workload.head.kind {
        Kind::Deployment | Kind::ReplicaSet => "deployment",
        Kind::DaemonSet => "daemonset",
        Kind::StatefulSet => "statefulset",
        _ => return None,
    };
    (workload.head.filled_in.is_none() && workload.selector.as_ref()?.is_empty()).then(|| {
        Cause::invalid("spec.selector", "{}", format!("empty selector is invalid for {named}"))
            .why("It would select every pod of the namespace.")
            .fix("Put the template's labels under matchLabels.")
    })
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
