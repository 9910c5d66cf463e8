use super::Findings;
use crate::admission::Applied;
use crate::model::Kind;
use crate::prose::counted;

rule! {
    /// A workload has too few pods for the VPA's updater.
    ///
    /// The updater leaves alone a group of fewer than `minReplicas` pods, 2 by default, even in place. With
    /// `minReplicas: 1` it evicts the only pod, which is an outage.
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
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    /// ```
    ///
    /// Run two pods, or accept that only new pods are sized.
    "vpa-too-few-replicas", Warning
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for vertical in autoscaled.patching().filter(|it| it.config.mode.evicts() || it.config.mode.resizes()) {
        let (pods, needed, workload) =
            (autoscaled.fewest_pods(vertical.target), vertical.config.min_replicas, vertical.target.row.head());
        let is_lifted = vertical.config.mode.resizes() && autoscaled.flags.in_place_skips_budget;
        let place = vertical.vpa.head.field("spec.updatePolicy.minReplicas");
        if pods == 0 || workload.kind == Kind::DaemonSet || workload.kind.runs_to_completion() {
            continue;
        } else if i64::from(pods) < needed && !is_lifted {
            findings
                .add(
                    place,
                    format!("{} never updates {workload} while it has {}", vertical.vpa.head, counted(pods, "pod")),
                )
                .why(format!(
                    "The updater leaves alone a group of fewer than {needed}, even in place. Only new pods are sized."
                ))
                .fix(format!("Run at least {needed} pods, or lower updatePolicy.minReplicas."));
        } else if pods == 1 && needed <= 1 && vertical.config.mode.evicts() {
            findings
                .add(place, format!("{} can evict the only pod of {workload}", vertical.vpa.head))
                .why("Each eviction is then an outage, until the new pod is ready.")
                .fix("Run two pods, or use mode Initial or InPlace.");
        }
    }
}
