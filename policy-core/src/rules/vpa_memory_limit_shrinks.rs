use super::Findings;
use super::autoscaled::Controlled;
use crate::admission::Applied;
use crate::autoscale::vpa::Resource;

rule! {
    /// A VPA will pull a memory limit down to just above the usual peak.
    ///
    /// With the limit at or near the request, it follows the recommendation: 15% above the 90th percentile of daily
    /// peaks. A rarer peak is then an OOM kill.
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
    ///         resources: {limits: {memory: 2Gi}}
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    /// ```
    ///
    /// Set `minAllowed` for memory, or `controlledValues: RequestsOnly`.
    "vpa-memory-limit-shrinks", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for vertical in autoscaled.patching() {
        let is_tight = |it: &Controlled<'_>| it.limit > 0 && it.limit - it.request <= it.request / 10;
        let unguarded = vertical
            .controlled()
            .filter(|it| it.resource == Resource::Memory && !it.is_requests_only && it.min_allowed == 0);
        for it in unguarded.filter(is_tight) {
            findings
                .add(
                    vertical.policy_place(it.container, "minAllowed"),
                    format!(
                        "{} will shrink the memory limit of {} to just above its usual peak",
                        vertical.vpa.head, it.container.name
                    ),
                )
                .why(format!(
                    "The limit, now {}, follows the request down to 15% above the 90th percentile of daily peaks. A \
                     rarer peak is an OOM kill.",
                    it.shown(it.limit)
                ))
                .fix("Set minAllowed for memory to what the rare peak needs, or use controlledValues: RequestsOnly.");
        }
    }
}
