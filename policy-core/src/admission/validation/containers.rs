//! `validateContainers` and `validateInitContainers`.

use policy_api::ContainerRole;
use rustc_hash::FxHashSet;

use super::resources::{Holder, requirements};
use crate::admission::Cause;
use crate::admission::refusal::{quoted, resource_name};
use crate::model::{ContainerRef, Gate, PodSpec, RESIZABLE, Release};
use crate::prose::capitalised;

const POLICIES: [&str; 2] = ["NotRequired", "RestartContainer"];

pub(super) fn check(spec: &PodSpec, release: Release, causes: &mut Vec<Cause>) {
    if spec.containers.is_empty() {
        causes.push(Cause::required("spec.containers", "").why("The pod has no containers.").fix("Add one."));
    }
    let mut names = FxHashSet::default();
    for container in spec.apps().chain(spec.inits()) {
        identity(container, !names.insert(container.container.name.as_str()), causes);
        requirements(&container.resources, Holder::Container(container), release, causes);
        resize_policy(container, spec, release, causes);
        restart_policy(container, release, causes);
    }
}

/// What is refused only at create, so that pods stored by earlier releases stay valid.
pub(super) fn check_new(spec: &PodSpec, release: Release, causes: &mut Vec<Cause>) {
    for container in spec.inits().filter(|container| container.is_plain_init() && release.is_at_least(36)) {
        let restarting = container.resize_policy.iter().enumerate().filter(|(_, (_, policy))| policy == POLICIES[1]);
        causes.extend(restarting.map(|(index, (_, policy))| {
            let field = format!("{}.resizePolicy[{index}].restartPolicy", container.path());
            Cause::invalid(
                field,
                quoted(policy),
                "must not be set to 'RestartContainer' for non-sidecar initContainers",
            )
            .why(format!("{} runs once, so it cannot be restarted for a resize.", capitalised(container)))
            .fix("Use NotRequired, or make it a sidecar with restartPolicy: Always.")
        }));
    }
}

fn identity(container: ContainerRef<'_>, is_repeated: bool, causes: &mut Vec<Cause>) {
    let name = container.name.as_str();
    let field = format_args!("{}.name", container.path());

    if name.is_empty() {
        causes.push(Cause::required(field, "").why("A container has no name.").fix("Give it one."));
    } else if is_repeated {
        let why = format!("Two containers are named {name}; init containers and sidecars count too.");
        causes.push(Cause::duplicate(field, quoted(name)).why(why).fix("Rename one."));
    } else if crate::manifest::Templating::of(name).is_none() {
        causes.extend(super::names::label_faults(name, field, "A container's name is a DNS label."));
    }
    if container.image.is_empty() {
        let cause = Cause::required(format!("{}.image", container.path()), "");
        causes.push(cause.why(format!("{} has no image.", capitalised(container))).fix("Give it one."));
    }
}

fn resize_policy(container: ContainerRef<'_>, spec: &PodSpec, release: Release, causes: &mut Vec<Cause>) {
    for (index, (resource, policy)) in container.resize_policy.iter().enumerate() {
        let field = format_args!("{}.resizePolicy", container.path());
        let entry = format_args!("{field}[{index}]");
        if container.resize_policy[..index].iter().any(|(earlier, _)| earlier == resource) {
            let cause = Cause::duplicate(entry, resource_name(resource, release));
            causes.push(
                cause.why(format!("The resizePolicy of {container} names {resource} twice.")).fix("Keep one entry."),
            );
        }
        let parts = [("resourceName", resource, RESIZABLE), ("restartPolicy", policy, POLICIES)];
        for (key, value, supported) in parts.into_iter().filter(|(_, value, all)| !all.contains(&value.as_str())) {
            let shown = if supported == RESIZABLE { resource_name(value, release) } else { quoted(value) };
            let cause = if value.is_empty() {
                Cause::required(field, "")
            } else {
                Cause::unsupported(field, shown, &supported)
            };
            let cause = cause
                .at(format!("{entry}.{key}"))
                .why(format!("An entry in the resizePolicy of {container} has no valid {key}."));
            causes.push(cause.fix(format!("Set it to {}.", supported.join(" or "))));
        }
        if spec.restart_policy.as_deref() == Some("Never") && policy != POLICIES[0] {
            causes.push(
                Cause::invalid(field, quoted(policy), "must be 'NotRequired' when `restartPolicy` is 'Never'")
                    .at(format!("{entry}.restartPolicy"))
                    .why("A pod that never restarts cannot restart a container for a resize, and there is no fallback.")
                    .fix("Use NotRequired, or give the pod restartPolicy: OnFailure."),
            );
        }
    }
}

fn restart_policy(container: ContainerRef<'_>, release: Release, causes: &mut Vec<Cause>) {
    let Some(policy) = container.restart_policy.as_deref() else { return };
    let field = format_args!("{}.restartPolicy", container.path());
    let has_rules = release.has(Gate::ContainerRestartRules);
    let supported: &[&str] = if has_rules { &["Always", "Never", "OnFailure"] } else { &["Always"] };
    if container.role == ContainerRole::App && !has_rules {
        causes.push(
            Cause::forbidden(field, "may not be set for non-init containers")
                .why(format!("In Kubernetes {release} only an init container has a restartPolicy of its own."))
                .fix("Remove it, or move the container to initContainers to make it a sidecar."),
        );
    } else if !supported.contains(&policy) {
        causes.push(
            Cause::unsupported(field, quoted(policy), supported)
                .why(format!("{} cannot have that restart policy.", capitalised(container))),
        );
    }
}
