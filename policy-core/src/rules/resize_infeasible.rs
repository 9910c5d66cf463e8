use super::{Findings, stuck};
use crate::admission::Applied;

rule! {
    /// A pod asks for a size that its kubelet will never apply.
    ///
    /// The spec shows the new size while the containers keep the old, and the kubelet does not try again.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   nodeName: a
    ///   containers: [{name: app, image: "web:1", resources: {requests: {cpu: 2}}}]
    /// status:
    ///   phase: Running
    ///   conditions: [{type: PodResizePending, status: "True", reason: Infeasible}]
    /// ```
    ///
    /// Patch it back to its allocated size, or replace the pod.
    "resize-infeasible", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    for (pod, status) in stuck::pods(applied).filter(|(_, status)| status.is_resize_infeasible()) {
        let Some(pending) = stuck::pending(pod, status) else { continue };
        findings
            .add(
                stuck::place(pod, pending),
                format!("The resize of {} is Infeasible{}", pod.head, stuck::quoting(pending)),
            )
            .why("The spec shows the new size while the containers keep the old, and the kubelet will not try again.")
            .fix(format!("Replace the pod, or {}", stuck::withdrawal(applied, pod)));
    }
}
