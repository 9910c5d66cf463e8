use policy_api::Severity;

use super::{Findings, kubelets};
use crate::admission::Applied;
use crate::model::{Gate, Machine};

rule! {
    /// The memory policy `BestEffort` is set where it cannot work.
    ///
    /// Only Windows has it. A Linux kubelet does not start with it, which is an error. And it knows nothing of
    /// pod-level resources, so `PodLevelResourceManagers` does nothing beside it.
    ///
    /// ```yaml
    /// apiVersion: kubelet.config.k8s.io/v1beta1
    /// kind: KubeletConfiguration
    /// featureGates: {PodLevelResourceManagers: true}
    /// memoryManagerPolicy: BestEffort
    /// ```
    ///
    /// On Linux, use `Static` or `None`. On Windows, size the containers and leave the gate off.
    "best-effort-memory-policy", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    for (config, machines) in kubelets::configured(&applied.cluster) {
        if config.memory_manager_policy.as_deref() != Some("BestEffort") {
            continue;
        }
        let place = config.head.field(format!("{}memoryManagerPolicy", config.path));
        // In a mixed cluster, the file is taken to be that of the Windows nodes.
        let linux = machines.iter().find(|machine| machine.os() == Some("linux"));
        if let Some(linux) = linux.filter(|_| !machines.iter().any(Machine::is_windows)) {
            findings
                .add(
                    place,
                    format!("The kubelet of {} does not start with the memory policy BestEffort", linux.describe()),
                )
                .severity(Severity::Error)
                .why("Only Windows has that policy, and this node runs Linux.")
                .fix("Use Static, with reservedMemory, or None.");
        } else if machines.iter().any(|machine| machine.release.has(Gate::PodLevelResourceManagers)) {
            findings
                .add(place, "PodLevelResourceManagers does nothing with the memory policy BestEffort")
                .why("Only Windows has that policy, and a Windows kubelet rejects every pod with spec.resources.")
                .fix("On Linux, use Static. On Windows, size the containers and leave the gate off.");
        }
    }
}
