use super::Findings;
use crate::admission::{self, Applied, qos};
use crate::autoscale::vpa::{Amounts, Size};
use crate::model::UpdateMode;

rule! {
    /// A VPA in an in-place mode has pods that cannot be resized.
    ///
    /// A resize may not change the QoS class, as giving requests to a BestEffort pod would, or lowering a Guaranteed
    /// pod's under `RequestsOnly`. `InPlaceOrRecreate` then evicts instead, and `InPlace` never applies it.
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
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   updatePolicy: {updateMode: InPlaceOrRecreate}
    /// ```
    ///
    /// Give the template requests, of the class that the VPA will keep.
    "vpa-in-place-refused", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    let release = applied.cluster.release;
    for vertical in autoscaled.patching().filter(|it| it.config.mode.resizes()) {
        let Some(pod) = &vertical.target.fate.pod else { continue };
        // Any recommendation will do that is a little below the requests.
        let mut resized = vertical.target.spec.clone();
        for it in vertical.controlled().filter(|it| it.can_move()) {
            let resources = &mut resized.containers[it.index].resources;
            let lower = Amounts::from_fn(|resource| if resource == it.resource { (it.request - 1).max(1) } else { 0 });
            vertical.config.with_requests(it.index, &Size::of(resources), lower).write(resources);
        }
        let (before, after) = (qos::of(pod, release), qos::compute(&resized, release));
        let (why, fix) = match admission::resize::obstacle(pod, release) {
            Some(cause) => (cause.why, cause.fix),
            None if before == after => continue,
            None => (
                format!(
                    "Its patch would turn a {before} pod {after}, which a resize may not do. That lasts until the \
                     pod is replaced by one that the VPA has sized."
                ),
                format!("Make the template {after}, so that pods start in the class that the VPA keeps."),
            ),
        };
        let effect = if vertical.config.mode == UpdateMode::InPlace {
            "will never update"
        } else {
            "will evict, and not resize,"
        };
        findings
            .add(
                vertical.mode_place(),
                format!(
                    "{} {effect} the pods of {} that it has not sized",
                    vertical.vpa.head,
                    vertical.target.row.head()
                ),
            )
            .why(why)
            .fix(fix);
    }
}
