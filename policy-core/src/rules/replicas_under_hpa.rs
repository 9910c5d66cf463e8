use super::Findings;
use crate::admission::Applied;

rule! {
    /// A manifest sets `replicas` on a workload that an HPA scales.
    ///
    /// Each apply puts the count back, at a peak too, until the HPA has caught up again.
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
    /// ---
    /// apiVersion: autoscaling/v2
    /// kind: HorizontalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   maxReplicas: 10
    /// ```
    ///
    /// Remove `replicas`. Client-side apply then drops the count to 1 once, unless you first remove the field with
    /// `kubectl apply edit-last-applied`.
    "replicas-under-hpa", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for (horizontal, target) in autoscaled.scaling() {
        let (workload, head) = (&target.row.workload, target.row.head());
        // A dump always has the count, and says nothing of the manifest.
        if !workload.omits_replicas
            && workload.progress.is_none()
            && head.meta.generation.is_none()
            && head.kind.is_scalable()
        {
            findings
                .add(head.field("spec.replicas"), format!("{head} sets replicas, and {} scales it", horizontal.head))
                .why(format!("Each apply puts the count back to {}, whatever the load.", target.fate.replicas))
                .fix("Remove replicas from the manifest.");
        }
    }
}
