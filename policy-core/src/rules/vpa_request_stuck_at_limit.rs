use policy_api::{QosClass, Severity};

use super::Findings;
use crate::admission::{Applied, qos};
use crate::autoscale::vpa::Resource;

rule! {
    /// Under `RequestsOnly`, a request cannot pass its limit.
    ///
    /// The limit stays, so the request sticks at it and an OOM kill never heals. A Guaranteed pod also loses its class
    /// as soon as a request falls, which is a warning.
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
    ///         resources: {limits: {cpu: 1, memory: 1Gi}}
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   resourcePolicy:
    ///     containerPolicies:
    ///     - {containerName: app, controlledValues: RequestsOnly}
    /// ```
    ///
    /// Leave room under the limit, or let the VPA set limits too.
    "vpa-request-stuck-at-limit", Info
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for vertical in autoscaled.patching() {
        let capped = vertical
            .controlled()
            .filter(|it| it.is_requests_only && it.limit > 0 && (it.max_allowed == 0 || it.max_allowed >= it.limit));
        let Some(it) = capped.max_by_key(|it| it.resource == Resource::Memory) else { continue };
        let place = vertical.policy_place(it.container, "controlledValues");
        let draft = findings.add(
            place,
            format!(
                "The {} request of {} can never pass its limit of {}",
                it.resource.name(),
                it.container.name,
                it.shown(it.limit)
            ),
        );
        let stuck = if it.resource == Resource::Memory {
            "The VPA leaves the limit, so OOM kills there never heal."
        } else {
            "The VPA leaves the limit, so throttling there never heals."
        };
        draft.why(stuck).fix("Keep the limit well above what it may need, or use controlledValues: RequestsAndLimits.");
        if qos::compute(vertical.target.spec, applied.cluster.release) == QosClass::Guaranteed {
            draft
                .severity(Severity::Warning)
                .why(format!("{stuck} And once a request falls below its limit, the pod is no longer Guaranteed."));
        }
    }
}
