use super::Findings;
use super::autoscaled::Controlled;
use crate::admission::{Applied, totals};
use crate::model::Section;

rule! {
    /// A VPA sizes the containers of a pod that has pod-level resources.
    ///
    /// It never reads `spec.resources`. Once the containers that it has patched exceed those, every new pod is refused.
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
    ///       resources: {limits: {cpu: 1, memory: 2Gi}}
    ///       containers:
    ///       - name: app
    ///         image: web:1
    ///         resources: {requests: {cpu: 500m, memory: 1Gi}}
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    /// ```
    ///
    /// Use mode `Off`, drop the pod-level resources, or keep `maxAllowed` within them.
    "vpa-pod-level", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for vertical in autoscaled.patching() {
        let Some(pod) = vertical.target.spec.pod_level() else { continue };
        let greatest = vertical.at_max_allowed();
        let requested = totals::of_containers(&greatest, Section::Requests);
        let can_exceed = |it: Controlled<'_>| {
            let resource = it.resource.name();
            let Some(budget) = pod.requests.get(resource).or(pod.limits.get(resource)) else { return false };
            let own_limit = greatest.containers[it.index].resources.limits.get(resource);
            it.max_allowed == 0
                || requested.get(resource) > Some(budget)
                || pod.limits.get(resource).is_some_and(|limit| own_limit > Some(limit))
        };
        if vertical.controlled().any(can_exceed) {
            findings
                .add(
                    vertical.mode_place(),
                    format!(
                        "{} does not know of the pod-level resources of {}",
                        vertical.vpa.head,
                        vertical.target.row.head()
                    ),
                )
                .why("It patches the containers alone. Once they exceed spec.resources, every new pod is refused.")
                .fix("Use mode Off, drop spec.resources, or keep the sum of maxAllowed within it.");
        }
    }
}
