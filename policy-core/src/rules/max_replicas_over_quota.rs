use super::Findings;
use crate::admission::Applied;
use crate::admission::quota::Bill;

rule! {
    /// A ResourceQuota cannot hold an autoscaler's maximum.
    ///
    /// The HPA raises the count and reports success, while the quota refuses the pods. It shows only under the highest
    /// load. The other workloads are counted as they stand.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: ResourceQuota
    /// metadata: {name: compute}
    /// spec: {hard: {requests.cpu: 3}}
    /// ---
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
    /// ```
    ///
    /// Raise the quota, or lower the maximum to what fits.
    "max-replicas-over-quota", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for (horizontal, target) in autoscaled.scaling().filter(|(_, target)| target.fate.refusal.is_none()) {
        let Some((ledger, pod)) = applied.ledger(&target.row.namespace).zip(target.fate.pod.as_ref()) else { continue };
        let Some(tightest) = ledger.tightest(&Bill::new(pod, applied.cluster.release)) else { continue };
        let (max, field) = (horizontal.spec.max_replicas.unsigned_abs(), horizontal.max_field());
        let fit = target.fate.admitted.saturating_add(tightest.room());
        if fit < max {
            let needed = tightest.used + tightest.each.times(max - target.fate.admitted);
            findings
                .add(
                    horizontal.head.field(format!("spec.{field}")),
                    format!(
                        "{} may ask for {max} pods, and {} has room for {fit}",
                        horizontal.head, tightest.quota.head
                    ),
                )
                .why(format!(
                    "Each takes {} of {}. The rest are refused at the peak, while the HPA reports success.",
                    tightest.each, tightest.key
                ))
                .fix(format!("Raise the quota's {} to {needed}, or lower {field} to {fit}.", tightest.key));
        }
    }
}
