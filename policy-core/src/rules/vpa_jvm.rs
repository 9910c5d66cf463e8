use policy_api::{Runtime, Severity};

use super::Findings;
use crate::admission::Applied;
use crate::autoscale::vpa::Resource;

rule! {
    /// A VPA sizes a JVM, of which it sees only the outside.
    ///
    /// It measures the process, which keeps its heap whether or not it needs it. A fixed heap can end up above a shrunk
    /// limit, and a relative one grows with each raise. A short burst of CPU at start-up is outside the 90th
    /// percentile, so a shrunk CPU limit slows every start; that is information.
    ///
    /// ```yaml
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: web}
    /// spec:
    ///   replicas: 3
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - name: app
    ///         image: web:1
    ///         command: [java, -Xmx1g, -jar, app.jar]
    ///         resources: {requests: {memory: 1500Mi}}
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    /// ```
    ///
    /// Leave memory out of `controlledResources`, or bound it both ways. For start-up, use a boost or no CPU limit.
    "vpa-jvm", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for vertical in autoscaled.patching() {
        for it in vertical.controlled().filter(|it| it.can_move()) {
            let Some(process) = it.container.process.as_ref().filter(|process| process.runtime == Runtime::Jvm) else {
                continue;
            };
            let (head, name, place) =
                (&vertical.vpa.head, &it.container.name, vertical.policy_place(it.container, "controlledResources"));
            if it.resource == Resource::Memory && (it.min_allowed == 0 || it.max_allowed == 0) {
                findings
                    .add(place, format!("{head} sizes the memory of {name}, which runs a JVM"))
                    .why(format!(
                        "The hint is {}. The VPA sees the process and not the heap: a fixed heap can end up above a \
                         shrunk limit, and a relative one grows with each raise.",
                        process.sign
                    ))
                    .fix("Leave memory out of controlledResources, or set both minAllowed and maxAllowed for it.");
            } else if it.resource == Resource::Cpu
                && it.limit > 0
                && !it.is_requests_only
                && it.min_allowed == 0
                && vertical.vpa.boost_for(name).is_none()
            {
                findings
                    .add(place, format!("{head} will shrink the CPU limit that {name} starts under"))
                    .severity(Severity::Info)
                    .why(
                        "A JVM needs a burst of CPU to start, too short to reach the 90th percentile. Throttled, it \
                         can fail its probes.",
                    )
                    .fix("Add a startupBoost, set minAllowed for cpu, or drop the CPU limit.");
            }
        }
    }
}
