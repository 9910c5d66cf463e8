use policy_api::{QosClass, Severity};
use serde_json::json;

use super::Findings;
use crate::admission::{Applied, qos};
use crate::model::MEMORY;
use crate::runtime::needs_restart_for_memory;

rule! {
    /// A runtime sizes its heap at start, and its container is not restarted when its memory is resized.
    ///
    /// Memory that is added in place goes unused by the heap, and a lowered limit can end up under it. This is a
    /// warning where the container has a `resizePolicy`, since it is then meant to be resized. It is not reported where
    /// a restart would not help, as with a literal `-Xmx`, or where the policy cannot be set or used.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: orders}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: orders:1
    ///     command: [java, -XX:MaxRAMPercentage=75, -jar, orders.jar]
    ///     resources:
    ///       limits: {memory: 1Gi}
    /// ```
    ///
    /// Add `{resourceName: memory, restartPolicy: RestartContainer}` to its `resizePolicy`.
    "memory-needs-restart", Info
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    for (row, fate) in applied.rows() {
        let Some((template, pod)) = row.template.as_ref().zip(fate.pod.as_ref()) else { continue };
        // The policy of a stored pod cannot be changed.
        if pod.status.is_some() || pod.spec.is_windows() || pod.spec.restart_policy.as_deref() == Some("Never") {
            continue;
        }
        for container in pod.spec.all_containers().filter(|it| !it.is_plain_init() && !it.restarts_for(MEMORY)) {
            let Some(reason) = needs_restart_for_memory(&pod.spec, &container) else { continue };
            let Some(typed) = template.pod.spec.container(&container.name) else { continue };
            if typed.restart_policy.as_deref() == Some("Never")
                || qos::of(pod, applied.cluster.release) == QosClass::BestEffort
            {
                continue;
            }
            let path = |rest: &str| template.head.kind.template_path(&format!("{}.{rest}", typed.path()));
            let (at, edited, value) = match typed.resize_policy.iter().position(|(resource, _)| resource == MEMORY) {
                Some(index) => {
                    let policy = path(&format!("resizePolicy[{index}].restartPolicy"));
                    (policy.clone(), policy, json!("RestartContainer"))
                }
                None => (
                    path("resources.limits[memory]"),
                    path(&format!("resizePolicy[{}]", typed.resize_policy.len())),
                    json!({"resourceName": MEMORY, "restartPolicy": "RestartContainer"}),
                ),
            };
            let message = format!("In {}, {container} follows a memory resize only if it restarts", row.head());
            findings
                .add(template.head.field(at), message)
                .severity(if typed.resize_policy.is_empty() { Severity::Info } else { Severity::Warning })
                .why(format!("{reason} Resized live, it keeps the old size, even under a lower limit."))
                .fix("Set its resizePolicy for memory to RestartContainer.")
                .set(edited, value);
        }
    }
}
