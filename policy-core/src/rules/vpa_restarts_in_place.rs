use super::Findings;
use crate::admission::Applied;

rule! {
    /// A VPA's in-place updates restart a container, outside any PodDisruptionBudget.
    ///
    /// The updater patches every recommended resource and does not look at `resizePolicy`. A resize is not an eviction,
    /// so no budget is consulted.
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
    ///         resources: {requests: {cpu: 500m, memory: 1Gi}}
    ///         resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   updatePolicy: {updateMode: InPlaceOrRecreate}
    /// ```
    ///
    /// Leave that resource out of `controlledResources`, or use `Recreate`, which respects budgets.
    "vpa-restarts-in-place", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for vertical in autoscaled.patching().filter(|it| it.config.mode.resizes()) {
        for it in vertical.controlled().filter(|it| it.can_move() && it.container.restarts_for(it.resource.name())) {
            let (resource, name) = (it.resource.name(), &it.container.name);
            findings
                .add(
                    vertical.mode_place(),
                    format!("Each new {resource} target of {} restarts {name}", vertical.vpa.head),
                )
                .why(format!(
                    "Its resizePolicy for {resource} is RestartContainer. A resize is not an eviction, so no \
                     PodDisruptionBudget holds it back."
                ))
                .fix(format!(
                    "Leave {resource} out of controlledResources, or use mode Recreate, which respects budgets."
                ));
        }
    }
}
