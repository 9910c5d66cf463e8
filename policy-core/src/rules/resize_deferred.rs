use super::{Findings, stuck};
use crate::admission::Applied;

rule! {
    /// A resize has waited for room on its node for longer than `--stuck-after`.
    ///
    /// It waits without limit, and meanwhile the scheduler bills the larger size. The time of the dump is `--now`, or
    /// else its latest node heartbeat or metric; with none, every Deferred resize is reported.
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
    ///   conditions: [{type: PodResizePending, status: "True", reason: Deferred}]
    /// ```
    ///
    /// Free room on the node, ask for less, or replace the pod so that it is scheduled afresh.
    "resize-deferred", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let cluster = &applied.cluster;
    for (pod, status) in stuck::pods(applied).filter(|(_, status)| !status.is_resize_infeasible()) {
        let Some(pending) = stuck::pending(pod, status) else { continue };
        let waited = cluster.now.zip(pending.since).map(|(now, since)| now.since(since));
        if waited.is_some_and(|waited| waited <= cluster.stuck_after) {
            continue;
        }
        let length = waited.map_or("is Deferred".to_owned(), |waited| {
            format!("has been Deferred for {}", humantime::format_duration(waited))
        });
        let unknown = if waited.is_none() { " The input does not show for how long it has waited." } else { "" };
        findings
            .add(stuck::place(pod, pending), format!("The resize of {} {length}{}", pod.head, stuck::quoting(pending)))
            .why(format!(
                "It waits without limit for room on the node, while the scheduler bills the larger size.{unknown}"
            ))
            .fix(format!(
                "Free room on the node, replace the pod so that it is scheduled afresh, or {}",
                stuck::withdrawal(applied, pod)
            ));
    }
}
