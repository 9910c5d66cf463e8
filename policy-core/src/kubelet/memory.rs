//! The check before a memory limit falls (`validateMemoryResizeAction`). If it fails, no part of the resize is applied.

use super::cgroups::pod_limit;
use super::restarts::{self, Effect};
use crate::admission::Cause;
use crate::model::{MEMORY, Pod, PodSpec, Quantity, Release};
use crate::prose::{capitalised, listed};

pub(crate) enum Check {
    NotNeeded,
    Passed,
    /// A limit falls, and the input does not say what these containers use.
    Unknown(Vec<String>),
    Failed(Box<Cause>),
}

pub(crate) fn check(
    pod: &Pod,
    actual: &PodSpec,
    desired: &PodSpec,
    release: Release,
    usage: impl Fn(&str) -> Option<Quantity>,
) -> Check {
    let falls =
        |[before, after]: [Option<Quantity>; 2]| after.filter(|after| before.is_none_or(|before| *after < before));
    // A container that restarts has been stopped by now.
    let running: Vec<_> = restarts::pairs(actual, desired)
        .filter(|pair| restarts::is_running(pod, pair.after.1) && pair.effect(pod) != Effect::Restarts)
        .collect();
    let pod_usage =
        running.iter().filter_map(|pair| usage(&pair.after.1.name)).fold(Quantity::default(), |sum, used| sum + used);

    let new_pod_limit = falls([actual, desired].map(|spec| pod_limit(spec, MEMORY)));
    let tightened = running
        .iter()
        .filter(|_| release.is_at_least(34))
        .filter_map(|pair| Some((pair.after.1, falls(pair.limits(MEMORY))?)));
    let over_container = tightened.clone().filter_map(|(container, limit)| {
        let used = usage(&container.name).filter(|used| *used >= limit)?;
        Some((format!("container {:?}", container.name.as_str()), container.to_string(), limit, used))
    });
    let over_pod = new_pod_limit
        .filter(|limit| pod_usage >= *limit)
        .map(|limit| ("pod".to_owned(), "the pod".to_owned(), limit, pod_usage));
    let over: Vec<_> = over_pod.into_iter().chain(over_container).collect();

    let Some((_, subject, limit, used)) = over.last() else {
        let checked = running.iter().map(|pair| pair.after.1).filter(|container| {
            new_pod_limit.is_some() || tightened.clone().any(|(tight, _)| tight.name == container.name)
        });
        let unknown: Vec<_> = checked
            .clone()
            .filter(|container| usage(&container.name).is_none())
            .map(|container| container.name.to_string())
            .collect();
        return match checked.count() {
            0 => Check::NotNeeded,
            _ if unknown.is_empty() => Check::Passed,
            _ => Check::Unknown(unknown),
        };
    };
    // Upstream prints the pod's usage in a container's message too.
    let errors: Vec<_> = over
        .iter()
        .map(|(what, _, limit, _)| {
            format!(
                "attempting to set {what} memory limit ({}) below current usage ({})",
                limit.value(),
                pod_usage.value()
            )
        })
        .collect();
    let errors = if errors.len() > 1 { format!("[{}]", errors.join(", ")) } else { listed(errors) };
    let used = used.readable(MEMORY);
    let cause = Cause::plain(format!("cannot decrease memory limits: {errors}"))
        .bound_by(format!("the memory that {subject} uses"))
        .why(format!(
            "{} uses {used}, which is not below the new limit of {limit}. Until it is, the whole resize waits, CPU \
             included.",
            capitalised(subject)
        ))
        .fix(format!("Keep the limit above {used}, or wait for usage to fall: the kubelet tries again at each sync."));
    Check::Failed(Box::new(cause))
}
