use super::{Findings, stuck};
use crate::admission::Applied;

rule! {
    /// The kubelet has allocated a resize and keeps failing to apply it.
    ///
    /// The usual cause is a memory limit at or below what the container uses, which holds up the CPU change too.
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
    ///   conditions: [{type: PodResizeInProgress, status: "True", reason: Error}]
    /// ```
    ///
    /// Raise the limit above usage, or restart the container. For any other error, read the kubelet's log.
    "resize-failing", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    for (pod, status) in stuck::pods(applied) {
        let Some(failing) = status.resize_in_progress.as_ref().filter(|progress| progress.reason == "Error") else {
            continue;
        };
        let fix = if failing.message.contains("memory") {
            "Raise the memory limit above what is in use, page cache included, or restart the container."
        } else {
            "Read the logs of the kubelet and the container runtime, or replace the pod."
        };
        findings
            .add(
                stuck::place(pod, failing),
                format!("The resize of {} fails on its node{}", pod.head, stuck::quoting(failing)),
            )
            .why("No part of it is applied, and the kubelet tries again at each sync.")
            .fix(fix);
    }
}
