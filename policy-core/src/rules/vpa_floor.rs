use super::Findings;
use super::autoscaled::Controlled;
use crate::admission::Applied;
use crate::autoscale::vpa::Resource;

rule! {
    /// A VPA will grow a small container to the recommender's floor.
    ///
    /// A pod's containers share a floor of 25m and 250Mi. `minAllowed` cannot lower it; only the recommender's flags
    /// can.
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
    ///         resources: {requests: {cpu: 5m, memory: 32Mi}}
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    /// ```
    ///
    /// Set `maxAllowed`, or the recommender's `--pod-recommendation-min-…` flags.
    "vpa-floor", Info
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for vertical in autoscaled.patching() {
        let floor = vertical.config.floor();
        let is_below = |it: &Controlled<'_>| {
            let (floor, stated) = (floor[it.resource], it.request.max(it.min_allowed));
            (it.max_allowed == 0 || it.max_allowed > stated)
                && ((1..floor).contains(&stated) || (1..floor).contains(&it.min_allowed))
        };
        let Some(it) = vertical.controlled().filter(is_below).max_by_key(|it| it.resource == Resource::Memory) else {
            continue;
        };
        let (resource, floor) = (it.resource.name(), it.shown(floor[it.resource]));
        findings
            .add(
                vertical.policy_place(it.container, "minAllowed"),
                format!(
                    "{} never recommends less than {floor} of {resource} for {}",
                    vertical.vpa.head, it.container.name
                ),
            )
            .why(
                "That is its share of the recommender's floor for a pod, which minAllowed cannot lower. A smaller \
                 container grows to it.",
            )
            .fix(
                "Set maxAllowed, or lower the recommender's --pod-recommendation-min-cpu-millicores and \
                 --pod-recommendation-min-memory-mb.",
            );
    }
}
