use rustc_hash::FxHashMap;

use super::Findings;
use super::autoscaled::utilization;
use crate::admission::Applied;
use crate::autoscale::hpa;
use crate::model::Kind;

rule! {
    /// The selector of an HPA's target also catches another workload's pods.
    ///
    /// The HPA averages over every pod that the selector matches, whoever owns it. The other pods skew the figure, or
    /// make it `<unknown>` if they lack the request. If they have an HPA too, both stop.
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
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: migrate}
    /// spec:
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - name: app
    ///         image: web:1
    /// ---
    /// apiVersion: autoscaling/v2
    /// kind: HorizontalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   maxReplicas: 10
    /// ```
    ///
    /// Give the target a label that only its own pods have, and select on it. A Deployment must be made anew for that.
    "hpa-selector-overlap", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    let (cluster, mut by_label) = (&applied.cluster, FxHashMap::<_, Vec<_>>::default());
    let rows = applied
        .rows()
        .filter(|(row, fate)| !autoscaled.horizontals.is_empty() && !row.is_overridden && fate.replicas > 0);
    for (row, pod) in rows.filter_map(|(row, fate)| Some((row, fate.pod.as_ref().filter(|pod| !pod.is_finished())?))) {
        pod.labels
            .iter()
            .for_each(|label| by_label.entry((row.namespace.as_str(), label)).or_default().push((row, pod)));
    }
    for (horizontal, target) in
        autoscaled.scaling().filter(|(it, _)| it.spec.metrics.iter().any(|metric| metric.kind.is_per_pod()))
    {
        let Some((selector, template)) = target.row.workload.selector.as_ref().zip(target.row.template.as_ref()) else {
            continue;
        };
        let sharing = selector.labels.iter().filter_map(|label| by_label.get(&(target.row.namespace.as_str(), label)));
        let mut candidates = sharing.min_by_key(|rows| rows.len()).into_iter().flatten();
        let Some((other, pod)) = candidates.find(|(row, pod)| {
            !row.workload.is(&target.row.workload) && !row.workload.is(template) && selector.matches(&pod.labels)
        }) else {
            continue;
        };

        let fails = horizontal.spec.metrics.iter().any(|metric| {
            utilization(metric).is_some() && hpa::pod_request(&pod.spec, metric, cluster.release).is_err()
        });
        let effect = match () {
            () if other.head().kind != Kind::Pod && !cluster.hpas_of(other).is_empty() => {
                "That has an HPA too, so both stop with AmbiguousSelector."
            }
            () if fails => "They lack the request that it divides by, so while one exists the metric is <unknown>.",
            () => "Their usage is averaged in with the target's own.",
        };
        findings
            .add(
                target.row.head().field("spec.selector"),
                format!("{} also counts the pods of {}", horizontal.head, other.head()),
            )
            .why(format!("The selector of {} matches them. {effect}", target.row.head()))
            .fix("Select on a label that only the target's pods have.");
    }
}
