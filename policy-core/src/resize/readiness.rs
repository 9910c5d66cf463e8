//! Whether a workload's CPU and memory could be resized at all, whatever the size.

use policy_api::{QosClass, Readiness, ResizeReadiness, ResourceReadiness};

use crate::admission::{self, Applied, Cause, Fate, qos};
use crate::kubelet::allocation;
use crate::model::{CPU, MEMORY, Pod, RESIZABLE, Row};
use crate::prose::listed;
use crate::runtime::needs_restart_for_memory;

/// Of its pods in the input the worst, or else its template's.
pub(crate) fn of(applied: &Applied, row: &Row, fate: &Fate) -> Option<ResizeReadiness> {
    let running = || row.pods.iter().map(|stored| &stored.pod).filter(|pod| !pod.is_finished());
    let worst = |resource| {
        let pods = running().chain(fate.pod.as_ref().filter(|_| running().next().is_none()));
        pods.map(|pod| of_pod(applied, pod, resource))
            .reduce(|worst, next| if next.readiness > worst.readiness { next } else { worst })
    };
    Some(ResizeReadiness { cpu: worst(CPU)?, memory: worst(MEMORY)? })
}

fn of_pod(applied: &Applied, pod: &Pod, resource: &str) -> ResourceReadiness {
    let (release, spec) = (applied.cluster.release, &pod.spec);
    let machine = applied.cluster.machine_labelled(spec.node_name.as_ref(), &spec.node_selector);
    let is_any_resize = |other: &&str| *other == resource || !machine.release.is_at_least(34);
    let obstacle = admission::resize::obstacle(pod, release)
        .or_else(|| {
            (qos::of(pod, release) == QosClass::BestEffort)
                .then(|| Cause::default().why("A BestEffort pod can never be given CPU or memory."))
        })
        .or_else(|| allocation::unsupported(&machine))
        .or_else(|| {
            RESIZABLE.into_iter().filter(is_any_resize).find_map(|resource| allocation::pinned(pod, &machine, resource))
        });
    if let Some(cause) = obstacle {
        return ResourceReadiness { readiness: Readiness::Impossible, why: cause.why };
    }

    let running = || spec.all_containers().filter(|container| !container.is_plain_init());
    let live = || running().filter(|container| resource == MEMORY && !container.restarts_for(MEMORY));
    if let Some(container) = live().find(|container| allocation::may_swap(pod, *container, &machine)) {
        let why = format!("The memory request of {container} cannot change, because it may swap. Its limit can.");
        return ResourceReadiness { readiness: Readiness::Impossible, why };
    }
    let restarting = listed(
        running().filter(|container| container.restarts_for(resource)).map(|container| &container.container.name),
    );
    if !restarting.is_empty() {
        return ResourceReadiness {
            readiness: Readiness::Restart,
            why: format!("The resizePolicy of {restarting} is RestartContainer."),
        };
    }
    let unusable = live().find_map(|container| needs_restart_for_memory(spec, &container));
    let one_way =
        (resource == MEMORY && !release.is_at_least(34)).then(|| "In 1.33 a limit can only be raised.".to_owned());
    ResourceReadiness {
        readiness: Readiness::Live,
        why: unusable.or(one_way).unwrap_or_else(|| "No container asks for a restart.".to_owned()),
    }
}
