use super::Findings;
use crate::admission::{Applied, injection};
use crate::model::{ContainerPolicy, Kind};
use crate::prose::{choose, closest, listed};

rule! {
    /// Part of a VPA's `containerPolicies` has no effect.
    ///
    /// An entry for a container that does not exist, for an init container or native sidecar, or for a name already
    /// listed, is ignored. Entries are never merged, so a named one loses all that `"*"` sets.
    ///
    /// ```yaml
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: web}
    /// spec:
    ///   replicas: 3
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - name: app
    ///         image: web:1
    ///         resources: {requests: {cpu: 500m, memory: 1Gi}}
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   resourcePolicy:
    ///     containerPolicies:
    ///     - {containerName: ap, mode: "Off"}
    /// ```
    ///
    /// Name each regular container once, and repeat in its entry what it should keep from `"*"`.
    "vpa-policy-ignored", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    for (row, fate) in applied.rows().filter(|(row, _)| !row.is_overridden && row.head().kind != Kind::Pod) {
        let Some((vpa, pod)) = applied.cluster.vpa_of(row).zip(fate.pod.as_ref()) else { continue };
        let is_whole =
            row.head().filled_in.is_none() && injection::markers(pod, applied.server(&row.namespace)).is_empty();
        let names: Vec<_> = pod.spec.containers.iter().map(|container| container.name.as_str()).collect();
        for policy in &vpa.container_policies {
            let name = policy.container_name.as_str();
            let lost = vpa
                .policy_for("*")
                .filter(|_| name != "*" && !policy.is_off())
                .map(|all| listed(lost_fields(all, policy)))
                .unwrap_or_default();
            let (what, why, fix) = match pod.spec.container(name) {
                _ if vpa.policy_for(name).is_some_and(|used| used.index != policy.index) => (
                    "is ignored".to_owned(),
                    format!("Another entry for {name} is the one that counts."),
                    "Keep one entry.".to_owned(),
                ),
                Some(container) if !names.contains(&name) && !policy.is_off() => (
                    "is ignored".to_owned(),
                    format!("The VPA neither measures nor sizes {container}."),
                    "Remove the entry, and size that container in the template.".to_owned(),
                ),
                // Turning off a sidecar that something else injects is usual, so there only a near miss counts.
                None if name != "*"
                    && is_whole
                    && (!policy.is_off() || closest(name, names.iter().copied()).is_some()) =>
                {
                    (
                        "is ignored".to_owned(),
                        format!(
                            "{} has no container {name}, and a container without an entry is fully controlled.",
                            row.head()
                        ),
                        choose(name, &names),
                    )
                }
                Some(_) if !lost.is_empty() => (
                    format!("loses the {lost} of \"*\""),
                    "Entries are never merged: a named one replaces the other whole.".to_owned(),
                    format!("Repeat {lost} in it."),
                ),
                _ => continue,
            };
            findings
                .add(
                    vpa.head.field(format!("{}.containerName", policy.path())),
                    format!("In {}, the policy for {name} {what}", vpa.head),
                )
                .why(why)
                .fix(fix);
        }
    }
}

fn lost_fields(all: &ContainerPolicy, own: &ContainerPolicy) -> impl Iterator<Item = &'static str> {
    let set = |policy: &ContainerPolicy| {
        [
            !policy.min_allowed.0.is_empty(),
            !policy.max_allowed.0.is_empty(),
            policy.controlled_resources.is_some(),
            policy.controlled_values.is_some(),
        ]
    };
    let fields =
        ["minAllowed", "maxAllowed", "controlledResources", "controlledValues"].into_iter().zip(set(all)).zip(set(own));
    fields.filter(|((_, in_all), in_own)| *in_all && !in_own).map(|((field, _), _)| field)
}
