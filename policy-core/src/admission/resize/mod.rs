//! A patched pod through `pods/resize`, in the server's order, up to quota.

mod node;
mod validation;

use std::rc::Rc;

use super::{Cause, Judged, Refusal, Server, Step, defaults, limit_range};
use crate::model::{Container, Gate, Machine, Pod, PodSpec, Release, Section, names};

pub(crate) use node::is_checked as checks_node;
pub(crate) use validation::obstacle;

pub(crate) fn admit(old: &Pod, mut patched: PodSpec, server: Server<'_>, machine: &Machine<'_>) -> Judged {
    let release = server.cluster.release;
    let mut log = Vec::new();

    defaults::on_decode(&mut patched, release, &mut log);
    limit_range::fill(&mut patched, server.limit_ranges, &mut log);
    let mut spec = keep_only_resize(patched, &old.spec, release);
    defaults::on_store(&mut spec, release, &mut log);
    log.retain(|default| default.container.is_some() || spec.resources != old.spec.resources);

    let verdict = Refusal::unless_empty(Step::Validation, validation::check(old, &spec, release))
        .and_then(|()| limit_range::check(&spec, server.limit_ranges))
        .and_then(|()| node::check(&old.spec, &spec, machine, release));
    let refusal = verdict.err().map(|refusal| refusal.blame_defaults(&log));
    Judged { pod: Pod { spec: Rc::new(spec), ..old.clone() }, defaults: log, refusal }
}

/// What `GetWarningsForPod` says of sizes.
pub(crate) fn warnings(spec: &PodSpec) -> Vec<String> {
    let mut warnings = Vec::new();
    for container in spec.all_containers() {
        for section in Section::BOTH {
            let fractional =
                container.resources[section].iter().filter(|(name, value)| names::is_bytes(name) && !value.is_whole());
            warnings.extend(fractional.map(|(name, value)| {
                format!(
                    "{}.resources.{}[{name}]: fractional byte value \"{value}\" is invalid, must be an integer",
                    container.path(),
                    section.key()
                )
            }));
        }
    }
    warnings
}

/// The answer of a server whose gate `InPlacePodVerticalScaling` is off.
pub(crate) fn no_subresource() -> Cause {
    let cause = Cause::plain("the server could not find the requested resource").why("The server has no pods/resize.");
    cause.fix("Turn on feature gate InPlacePodVerticalScaling.")
}

/// `dropNonResizeUpdates`. What cannot be matched up with the stored pod is validated as it was sent.
fn keep_only_resize(mut patched: PodSpec, old: &PodSpec, release: Release) -> PodSpec {
    if old.resources.is_none() && !release.has(Gate::PodLevelResources) {
        patched.resources = None;
    }
    if patched.containers.len() != old.containers.len() || patched.init_containers.len() != old.init_containers.len() {
        return patched;
    }
    let merge = |patched: Vec<Container>, old: &[Container]| {
        if patched.iter().zip(old).any(|(new, old)| new.name != old.name) {
            return patched;
        }
        let pairs = patched.into_iter().zip(old);
        pairs
            .map(|(new, old)| Container { resources: new.resources, resize_policy: new.resize_policy, ..old.clone() })
            .collect()
    };
    let mut spec = PodSpec {
        containers: merge(patched.containers, &old.containers),
        init_containers: merge(patched.init_containers, &old.init_containers),
        ..old.clone()
    };
    let is_dropped = patched.resources.is_none() && release.has(Gate::PodLevelResourcesFixDefaulting);
    if release.has(Gate::InPlacePodLevelResourcesVerticalScaling) && !is_dropped {
        spec.resources = patched.resources;
    }
    if release.has(Gate::InPlacePodVerticalScalingMemoryBackedVolumes) {
        spec.volumes = patched.volumes;
    }
    spec
}
