//! What a resize needs of each component.

use policy_api::Prerequisite;

use crate::model::{Gate, Machine, Release};
use crate::resize::Verdict;

pub(super) fn of(verdict: &Verdict<'_>, server: Release, machine: &Machine<'_>) -> Vec<Prerequisite> {
    let (before, asked) = (&verdict.subject.pod.spec, &verdict.asked.spec);
    let need = |component: &str, needs: String, met| Prerequisite { component: component.to_owned(), needs, met };
    let mut needs = vec![
        need("kubectl", "1.32 or later, for --subresource resize".to_owned(), None),
        need("RBAC", "patch on pods/resize, which the roles edit and admin lack".to_owned(), None),
    ];

    let changes_init = before
        .inits()
        .zip(asked.inits())
        .any(|(before, asked)| before.is_plain_init() && before.resources != asked.resources);
    let gates = [
        (Gate::InPlacePodVerticalScaling, true, "kube-apiserver, kube-scheduler"),
        (Gate::InPlacePodLevelResourcesVerticalScaling, asked.pod_level().is_some(), "kube-apiserver, kube-scheduler"),
        (Gate::InPlacePodVerticalScalingInitContainers, changes_init, "kube-apiserver"),
        (Gate::InPlacePodVerticalScalingMemoryBackedVolumes, before.volumes != asked.volumes, "kube-apiserver"),
    ];
    let knows_kubelet = machine.kubelet.is_some() || machine.version().is_some();
    for (gate, _, control_plane) in gates.into_iter().filter(|(_, is_needed, _)| *is_needed) {
        let named = || format!("feature gate {}", gate.name());
        needs.push(need(control_plane, named(), Some(server.has(gate))));
        needs.push(need("kubelet", named(), knows_kubelet.then(|| machine.release.has(gate))));
    }

    let containerd = machine.node.and_then(|node| node.runtime.as_deref()?.strip_prefix("containerd://"));
    let version = containerd
        .map(|version| version.split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect::<Vec<u32>>());
    let runtime =
        "Linux, and a runtime that updates and reports a container's resources, such as containerd 1.6.9 or later";
    let met = if machine.is_windows() {
        Some(false)
    } else {
        version.filter(|version| version.len() > 1).map(|version| version >= vec![1, 6, 9])
    };
    needs.push(need("node", runtime.to_owned(), met));
    needs
}
