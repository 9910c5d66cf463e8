use super::Findings;
use crate::admission::Applied;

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
        if vertical.controlled().any(|it| pod.requests.has(it.resource.name()) || pod.limits.has(it.resource.name())) {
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
