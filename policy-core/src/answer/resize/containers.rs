//! Each container before and after: its four sizes, its restart and its process.

use policy_api::{Outcome, ResizedContainer, ResizedPodLevel};

use crate::admission::qos;
use crate::kubelet::restarts::{self, Effect};
use crate::kubelet::{oom, sizes};
use crate::model::{MEMORY, Machine, PodSpec, Resources};
use crate::resize::{Settled, Verdict};

pub(super) fn containers(verdict: &Verdict<'_>, settled: &Settled<'_>, machine: &Machine<'_>) -> Vec<ResizedContainer> {
    let (pod, running) = (&verdict.subject.pod, sizes::actual(&verdict.subject.pod));
    let may_land = !matches!(verdict.outcome, Outcome::Rejected | Outcome::Infeasible | Outcome::NoChange);
    let states = pod.spec.all_containers().zip(settled.allocated.all_containers()).zip(settled.actual.all_containers());
    let container =
        restarts::pairs(&running, settled.desired).zip(states).map(|(pair, ((before, allocated), actual))| {
            let (after, effect) = (pair.after.1, if may_land { pair.effect(pod) } else { Effect::Untouched });
            let restarts = effect == Effect::Restarts && verdict.outcome != Outcome::Deferred;
            let (started_with, started_as) = if restarts { pair.after } else { pair.before };
            let when =
                if effect == Effect::Restarts && !restarts { "It restarts once the resize is allocated. " } else { "" };
            ResizedContainer {
                name: before.name.to_string(),
                role: before.role,
                requests: after.resources.requests.amounts(),
                limits: after.resources.limits.amounts(),
                before: before.resources.sizes(),
                asked: verdict.asked.spec.container(&before.name).unwrap_or(before).resources.sizes(),
                allocated: allocated.resources.requests.amounts(),
                actual: if restarts { after } else { actual }.resources.sizes(),
                restarts,
                reason: if verdict.outcome.lands() || effect == Effect::Restarts {
                    format!("{when}{}", pair.explain(effect))
                } else {
                    String::new()
                },
                oom_score_adj: oom::score_adjustment(
                    started_with,
                    started_as,
                    qos::of(pod, machine.release),
                    machine.capacity(MEMORY),
                ),
                runtime: matches!(effect, Effect::Live | Effect::Restarts).then(|| {
                    crate::runtime::after_resize(&running, settled.desired, &before.name, effect == Effect::Restarts)
                }),
            }
        });
    container.collect()
}

pub(super) fn pod_level(verdict: &Verdict<'_>, settled: &Settled<'_>) -> Option<ResizedPodLevel> {
    let (before, asked) = (&verdict.subject.pod.spec, &verdict.asked.spec);
    let sizes = |spec: &PodSpec| spec.resources.as_ref().map(Resources::sizes).unwrap_or_default();
    let now = sizes(settled.desired);
    before.resources.as_ref().or(asked.resources.as_ref())?;
    Some(ResizedPodLevel { requests: now.requests, limits: now.limits, before: sizes(before), asked: sizes(asked) })
}
