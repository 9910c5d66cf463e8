//! Which containers a resize restarts (`computePodResizeAction`).

use policy_api::ContainerRole;

use crate::model::{ContainerRef, Pod, PodSpec, Quantity, RESIZABLE};
use crate::prose::listed;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Effect {
    #[default]
    Untouched,
    /// Only the pod's cgroup changes, and the container has the size at its next start.
    NotRunning,
    Live,
    Restarts,
}

/// One container, as the runtime has it and as it is to be.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub(crate) before: (&'a PodSpec, ContainerRef<'a>),
    pub(crate) after: (&'a PodSpec, ContainerRef<'a>),
}

/// Init containers first.
pub(crate) fn pairs<'a>(actual: &'a PodSpec, desired: &'a PodSpec) -> impl Iterator<Item = Pair<'a>> {
    actual
        .all_containers()
        .zip(desired.all_containers())
        .map(move |(before, after)| Pair { before: (actual, before), after: (desired, after) })
}

impl Pair<'_> {
    pub(crate) fn requests(self, resource: &str) -> [Option<Quantity>; 2] {
        [self.before, self.after].map(|(_, container)| container.resources.requests.positive(resource))
    }

    /// The effective ones, which may be the pod's.
    pub(crate) fn limits(self, resource: &str) -> [Option<Quantity>; 2] {
        [self.before, self.after].map(|(spec, container)| spec.effective_limit(&container, resource))
    }

    pub(crate) fn changes(self, resource: &str) -> bool {
        let differ = |[before, after]: [_; 2]| before != after;
        differ(self.requests(resource)) || differ(self.limits(resource))
    }

    pub(crate) fn effect(self, pod: &Pod) -> Effect {
        let container = self.after.1;
        let mut changed = RESIZABLE.into_iter().filter(|resource| self.changes(resource)).peekable();
        match () {
            () if changed.peek().is_none() => Effect::Untouched,
            () if !is_running(pod, container) => Effect::NotRunning,
            () if changed.any(|resource| container.restarts_for(resource)) => Effect::Restarts,
            () => Effect::Live,
        }
    }

    /// Empty for a container that is not affected.
    pub(crate) fn explain(self, effect: Effect) -> String {
        let container = self.after.1;
        let changed: Vec<_> = RESIZABLE.into_iter().filter(|resource| self.changes(resource)).collect();
        let restarting: Vec<_> = changed.iter().copied().filter(|resource| container.restarts_for(resource)).collect();
        let is_inherited = |resource: &&str| {
            container.resources.limits.positive(resource).is_none()
                && self.limits(resource)[0] != self.limits(resource)[1]
        };
        let inherited = listed(changed.iter().copied().filter(is_inherited));
        let keeps_limits = restarting.iter().all(|resource| self.limits(resource)[0] == self.limits(resource)[1]);

        let mut reason = match effect {
            Effect::Untouched => return String::new(),
            Effect::NotRunning if container.is_plain_init() => {
                "It has finished or not yet begun, so only what the pod counts for changes.".to_owned()
            }
            Effect::NotRunning => "It is not running, and has the new size when it next starts.".to_owned(),
            Effect::Live => format!("Resized live: its resizePolicy for {} is NotRequired.", listed(&changed)),
            Effect::Restarts if restarting.len() < changed.len() => format!(
                "Its resizePolicy for {} is RestartContainer, and the stricter policy wins.",
                listed(&restarting)
            ),
            Effect::Restarts => format!("Its resizePolicy for {} is RestartContainer.", listed(&restarting)),
        };
        if !inherited.is_empty() {
            reason += &format!(" It has no {inherited} limit of its own, so it inherits the pod's, which changes.");
        }
        if effect == Effect::Restarts && keeps_limits {
            reason += " Only a request changes, and that is enough.";
        }
        if effect == Effect::Restarts && container.role == ContainerRole::Sidecar {
            reason += " A sidecar restarts as any container does, while the others keep running.";
        }
        reason
    }
}

/// A pod without container statuses is taken to be past its init containers, unless it is Pending or has finished.
pub(crate) fn is_running(pod: &Pod, container: ContainerRef<'_>) -> bool {
    let Some(status) = &pod.status else { return !container.is_plain_init() };
    status
        .container(&container.name)
        .and_then(|status| status.is_running)
        .unwrap_or(status.phase == "Running" && !container.is_plain_init())
}

/// The seconds before a container that has crashed starts again (`doBackOff`). `last` is its wait after the crash
/// before, and `ran` how long it has run since.
pub(crate) fn back_off(last: Option<i64>, ran: i64) -> i64 {
    const FIRST: i64 = 10;
    const LONGEST: i64 = 300;
    match last.filter(|_| ran < 2 * LONGEST) {
        None => 0,
        Some(last) => (last * 2).clamp(FIRST, LONGEST),
    }
}
