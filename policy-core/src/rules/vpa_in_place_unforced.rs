use super::Findings;
use crate::admission::Applied;
use crate::model::{Gate, UpdateMode};

rule! {
    /// In mode `InPlace`, nothing ever forces a resize that is stuck.
    ///
    /// The updater never evicts in this mode. A pod whose node is full keeps its old size for as long as it lives,
    /// while the HPA and the scheduler already count the new one.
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
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   updatePolicy: {updateMode: InPlace}
    /// ```
    ///
    /// Use `InPlaceOrRecreate`, or alert on `PodResizePending` and replace such pods yourself.
    "vpa-in-place-unforced", Info
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    // With this gate the scheduler makes room.
    let is_forced = applied.cluster.release.has(Gate::InPlacePodVerticalScalingSchedulerPreemption);
    for vertical in autoscaled.patching().filter(|it| it.config.mode == UpdateMode::InPlace && !is_forced) {
        findings
            .add(vertical.mode_place(), format!("Nothing forces a stuck resize of {}", vertical.target.row.head()))
            .why("In mode InPlace the updater never evicts, so a pod on a full node starves at its old size.")
            .fix("Use InPlaceOrRecreate, or alert on PodResizePending and replace such pods yourself.");
    }
}
