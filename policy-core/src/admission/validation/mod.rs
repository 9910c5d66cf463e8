//! The parts of `ValidatePodSpec`, and of its controllers' validation, that bear on size and resizing.

mod containers;
mod controller;
mod names;
mod resources;
mod selector;
mod strategy;

pub(super) use controller::controller;
pub(crate) use names::{is_label_key, is_label_value};
pub(super) use names::{qualified_name_faults, with_metadata};
pub(super) use resources::{container_name_fault, name_faults, value_faults};

use super::Cause;
use super::refusal::quoted;
use crate::model::{PodSpec, Release};

/// What holds of every pod, new or resized.
pub(super) fn pod(spec: &PodSpec, release: Release) -> Vec<Cause> {
    const RESTART_POLICIES: [&str; 3] = ["Always", "OnFailure", "Never"];
    let mut causes = Vec::new();
    containers::check(spec, release, &mut causes);
    resources::pod_level(spec, release, &mut causes);
    if let Some(policy) = spec.restart_policy.as_deref().filter(|policy| !RESTART_POLICIES.contains(policy)) {
        causes.push(
            Cause::unsupported("spec.restartPolicy", quoted(policy), &RESTART_POLICIES)
                .why("There is no such restart policy."),
        );
    }
    causes
}

pub(super) fn new_pod(spec: &PodSpec, release: Release) -> Vec<Cause> {
    let mut causes = pod(spec, release);
    containers::check_new(spec, release, &mut causes);
    causes
}
