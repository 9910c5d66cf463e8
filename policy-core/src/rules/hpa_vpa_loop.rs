use super::Findings;
use super::autoscaled::utilization;
use crate::admission::Applied;
use crate::model::{MEMORY, UpdateMode};

rule! {
    /// An HPA divides by a request that a VPA rewrites.
    ///
    /// The VPA steers utilization to about 85%, and the HPA to its own target. Below about 75%, requests shrink and
    /// replicas grow, over days, until `maxReplicas`. From about 90%, requests grow and replicas fall. It is a one-way
    /// ratchet, seldom an oscillation. Only a Utilization target on a resource that the VPA can move makes it.
    ///
    /// ```yaml
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: web}
    /// spec:
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - name: app
    ///         image: web:1
    ///         resources: {requests: {cpu: 500m, memory: 1Gi}}
    /// ---
    /// apiVersion: autoscaling/v2
    /// kind: HorizontalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   maxReplicas: 10
    ///   metrics:
    ///   - type: Resource
    ///     resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    /// ```
    ///
    /// Use an AverageValue target, or leave that resource out of `controlledResources`. `podfit simulate` tries each.
    "hpa-vpa-loop", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for vertical in autoscaled.patching() {
        for (horizontal, (metric, place)) in
            autoscaled.horizontals_of(vertical.target).flat_map(|it| it.metrics().map(move |metric| (it, metric)))
        {
            let Some(percent) = utilization(metric) else { continue };
            // With pod-level requests the HPA divides by those, which the VPA never touches.
            let is_pod_level = metric.container.is_none()
                && vertical.target.spec.pod_level().is_some_and(|pod| pod.requests.has(&metric.name));
            let mut moved =
                vertical.controlled().filter(|it| it.resource.name() == metric.name && it.can_move() && !is_pod_level);
            let Some(moved) = moved.find(|it| metric.container.as_ref().is_none_or(|name| *name == it.container.name))
            else {
                continue;
            };

            let drift = match percent {
                ..=76 if metric.name == MEMORY => {
                    "More replicas seldom lower each pod's memory, so it runs straight to the maximum."
                }
                ..=76 => "The VPA aims near 85%, so requests shrink and replicas grow, over days, up to the maximum.",
                77..=89 => {
                    "That is near where the VPA aims, so a steady load can rest; a spiky one drifts to fewer, larger \
                     pods."
                }
                _ => "The VPA aims near 85%, so requests grow and replicas fall towards the minimum.",
            };
            let pace = if vertical.config.mode == UpdateMode::Initial {
                " In mode Initial it advances only when pods are made."
            } else {
                ""
            };
            let resource = &metric.name;
            findings
                .add(place, format!("{} and {} form a feedback loop on {resource}", horizontal.head, vertical.vpa.head))
                .why(format!(
                    "The HPA holds usage at {percent}% of the request of {}, and the VPA rewrites that request. \
                     {drift}{pace}",
                    moved.container.name
                ))
                .fix(format!(
                    "Use an AverageValue target, or leave {resource} out of the VPA's controlledResources. `podfit \
                     simulate` tries each."
                ));
        }
    }
}
