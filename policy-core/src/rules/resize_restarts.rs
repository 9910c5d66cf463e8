use super::{Findings, stuck};
use crate::admission::Applied;
use crate::kubelet::restarts::{self, Effect};
use crate::kubelet::sizes;

rule! {
    /// A resize restarts a container.
    ///
    /// The container's `resizePolicy` for a resource that changes is `RestartContainer`. The webhook warns of it as the
    /// patch is sent. In a dump it is a Deferred resize, which restarts the container whenever its node has room.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   nodeName: a
    ///   containers:
    ///   - name: app
    ///     image: web:1
    ///     resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
    ///     resources: {requests: {memory: 2Gi}}
    /// status:
    ///   phase: Running
    ///   conditions: [{type: PodResizePending, status: "True", reason: Deferred}]
    ///   containerStatuses: [{name: app, resources: {requests: {memory: 1Gi}}}]
    /// ```
    ///
    /// Resize at a time when the container may restart, or leave that resource as it is.
    "resize-restarts", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    for (stored, status) in stuck::pods(applied).filter(|(_, status)| !status.is_resize_infeasible()) {
        let Some(pending) = stuck::pending(stored, status) else { continue };
        let (pod, actual) = (&stored.pod, sizes::actual(&stored.pod));
        for pair in restarts::pairs(&actual, &pod.spec).filter(|pair| pair.effect(pod) == Effect::Restarts) {
            let message = format!("The Deferred resize of {} will restart {}", stored.head, pair.after.1);
            findings
                .add(stuck::place(stored, pending), message)
                .why(format!("{} That happens whenever the node has room.", pair.explain(Effect::Restarts)))
                .fix(format!("If it may not restart at any time, {}", stuck::withdrawal(applied, stored)));
        }
    }
}
