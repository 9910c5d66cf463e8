use policy_api::Severity;

use super::{Findings, kubelets};
use crate::admission::Applied;
use crate::model::Gate;

rule! {
    /// `PodLevelResourceManagers` makes the kubelet's checkpoints hard to go back from.
    ///
    /// With the gate on, 1.36 writes `cpu_manager_state` and `memory_manager_state` in a form that an older kubelet,
    /// or one with the gate off, cannot read: it stops with `checkpoint is corrupted`. From 1.37 a downgrade to 1.36
    /// loses the pod-level entries, and the memory checkpoint may still stop the kubelet; that is reported as
    /// information.
    ///
    /// ```yaml
    /// apiVersion: podfit/v1
    /// kind: Scenario
    /// spec:
    ///   kubeVersion: "1.36"
    /// ---
    /// apiVersion: kubelet.config.k8s.io/v1beta1
    /// kind: KubeletConfiguration
    /// featureGates: {PodLevelResourceManagers: true}
    /// cpuManagerPolicy: static
    /// reservedSystemCPUs: "0"
    /// ```
    ///
    /// Before going back, drain the node and delete both files.
    "checkpoint-downgrade", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    const GATE: Gate = Gate::PodLevelResourceManagers;
    for (config, machines) in kubelets::configured(&applied.cluster) {
        let gated = machines.iter().filter(|machine| machine.release.has(GATE) && !machine.is_windows());
        let Some(oldest) = gated.map(|machine| machine.release.minor()).min() else { continue };
        let field = match () {
            () if config.feature_gates.contains_key(GATE.name()) => format!("featureGates.{}", GATE.name()),
            () if config.has_static_cpu_policy() => "cpuManagerPolicy".to_owned(),
            () if config.has_static_memory_policy() => "memoryManagerPolicy".to_owned(),
            () => continue,
        };
        let place = config.head.field(format!("{}{field}", config.path));
        let draft = if oldest == 36 {
            findings
                .add(
                    place,
                    "This 1.36 kubelet will not start after a downgrade, or with PodLevelResourceManagers off again",
                )
                .why("With the gate on it writes checkpoints that such a kubelet takes to be corrupted.")
        } else {
            findings
                .add(place, "A downgrade of this kubelet to 1.36 loses its pod-level allocations")
                .severity(Severity::Info)
                .why(
                    "1.36 reads only the older part of the checkpoints, and the memory checkpoint may stop it from \
                     starting.",
                )
        };
        draft.fix("Before going back, drain the node and delete cpu_manager_state and memory_manager_state.");
    }
}
