use super::Findings;
use crate::admission::Applied;
use crate::model::Gate;

rule! {
    /// The release silently drops a field of an HPA.
    ///
    /// `tolerance` needs the feature gate `HPAConfigurableTolerance`, which is on from 1.35. Without it the field is
    /// accepted and forgotten.
    ///
    /// ```yaml
    /// apiVersion: podfit/v1
    /// kind: Scenario
    /// spec: {kubeVersion: "1.34"}
    /// ---
    /// apiVersion: autoscaling/v2
    /// kind: HorizontalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   maxReplicas: 10
    ///   behavior:
    ///     scaleUp: {tolerance: "0.02"}
    /// ```
    ///
    /// Turn the gate on, or allow for the controller's own tolerance.
    "hpa-field-dropped", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let (cluster, release) = (&applied.cluster, applied.cluster.release);
    let hpas = cluster.scalers.hpas.iter().map(|it| (&it.head, &it.spec.behavior, "spec"));
    let scaled = cluster
        .scalers
        .scaled_objects
        .iter()
        .map(|it| (&it.head, &it.behavior, "spec.advanced.horizontalPodAutoscalerConfig"));
    for (head, behavior, path) in hpas.chain(scaled).filter(|_| !release.has(Gate::HPAConfigurableTolerance)) {
        let directions =
            behavior.iter().flat_map(|behavior| [("scaleUp", &behavior.scale_up), ("scaleDown", &behavior.scale_down)]);
        for (direction, _) in
            directions.filter(|(_, rules)| rules.tolerance.is_some() && cluster.reports_on(cluster.namespace_of(head)))
        {
            findings
                .add(
                    head.field(format!("{path}.behavior.{direction}.tolerance")),
                    format!("The {direction} tolerance of {head} is silently dropped"),
                )
                .why("The controller's own tolerance applies instead, which is 10% by default.")
                .fix(format!("It needs {}.", release.way_to(Gate::HPAConfigurableTolerance)));
        }
    }
}
