use policy_api::Severity;
use rustc_hash::FxHashMap;

use super::Findings;
use crate::admission::Applied;
use crate::model::{Head, UpdateMode};

rule! {
    /// Two autoscalers of one sort have the same target.
    ///
    /// Two HPAs that select the same pods both stop, with `AmbiguousSelector`. A ScaledObject is an HPA too, and KEDA's
    /// webhook refuses it beside another. Of two VPAs only the older acts, which is a warning.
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
    /// ---
    /// apiVersion: autoscaling/v2
    /// kind: HorizontalPodAutoscaler
    /// metadata: {name: second}
    /// spec:
    ///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   maxReplicas: 10
    /// ```
    ///
    /// Keep one, with all the metrics.
    "competing-autoscalers", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    let cluster = &applied.cluster;
    let mut first = FxHashMap::<_, &Head>::default();
    for horizontal in autoscaled.horizontals.iter().filter(|it| !it.spec.target.name.is_empty()) {
        let (head, target) = (horizontal.head, &horizontal.spec.target);
        let other =
            *first.entry((cluster.namespace_of(head), target.kind.to_lowercase(), &target.name)).or_insert(head);
        if !std::ptr::eq(other, head) {
            findings
                .add(head.field("spec.scaleTargetRef.name"), format!("{head} and {other} both scale {target}"))
                .why(
                    "HPAs that select the same pods all stop, with AmbiguousSelector, and KEDA's webhook refuses a \
                     ScaledObject beside another scaler.",
                )
                .fix("Keep one, and give it all the metrics.");
        }
    }
    for vertical in &autoscaled.verticals {
        let rivals = cluster
            .vpas_of(vertical.target.row)
            .iter()
            .filter(|vpa| !vpa.is(vertical.vpa) && vpa.mode() != UpdateMode::Off);
        for rival in rivals {
            findings
                .add(
                    rival.head.field("spec.targetRef.name"),
                    format!("{} never acts, because {} has the same target", rival.head, vertical.vpa.head),
                )
                .severity(Severity::Warning)
                .why("A pod is sized by one VPA: the oldest, and then the first by name.")
                .fix("Merge their policies, or set this one to Off.");
        }
    }
}
