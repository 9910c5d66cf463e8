use super::Findings;
use super::autoscaled::{Controlled, utilization};
use crate::admission::Applied;
use crate::autoscale::vpa::Amounts;
use crate::model::{CPU, UpdateMode};

rule! {
    /// An HPA and a VPA form no loop, but one can still mislead the other.
    ///
    /// An AverageValue target ignores the request, but the VPA can shrink the limit below it, and it is then out of
    /// reach. A start-up boost raises new pods' requests, which lowers CPU utilization just after a scale-out.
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
    ///         resources: {limits: {cpu: 1}}
    /// ---
    /// apiVersion: autoscaling/v2
    /// kind: HorizontalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   maxReplicas: 10
    ///   metrics:
    ///   - type: Resource
    ///     resource: {name: cpu, target: {type: AverageValue, averageValue: 400m}}
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    /// ```
    ///
    /// Set `minAllowed`, or `controlledValues: RequestsOnly`; with a boost, use an AverageValue target.
    "hpa-vpa-side-effect", Info
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for vertical in &autoscaled.verticals {
        for (horizontal, (metric, place)) in
            autoscaled.horizontals_of(vertical.target).flat_map(|it| it.metrics().map(move |metric| (it, metric)))
        {
            let is_measured =
                |name: &str| metric.kind.is_resource() && metric.container.as_ref().is_none_or(|own| own == name);
            let is_boosted = vertical
                .target
                .spec
                .containers
                .iter()
                .any(|it| is_measured(&it.name) && vertical.vpa.boost_for(&it.name).is_some());
            if metric.name == CPU && utilization(metric).is_some() && is_boosted {
                findings
                    .add(
                        place,
                        format!("The start-up boost of {} lowers what {} reads", vertical.vpa.head, horizontal.head),
                    )
                    .why("Boosted requests count in the divisor, so utilization looks low just after a scale-out.")
                    .fix("Use an AverageValue target, or keep the boost short.");
                continue;
            }
            let Some(wanted) = metric.target.average_value.filter(|_| vertical.config.mode != UpdateMode::Off) else {
                continue;
            };
            let mut scaled = vertical.controlled().filter(|it| {
                it.resource.name() == metric.name
                    && is_measured(&it.container.name)
                    && it.limit > 0
                    && !it.is_requests_only
            });
            let can_fall_below = |it: &Controlled<'_>| {
                let least =
                    Amounts::from_fn(|resource| if resource == it.resource { it.min_allowed.max(1) } else { 0 });
                vertical.config.with_requests(it.index, &vertical.config.containers[it.index].template, least).limits
                    [it.resource]
                    <= it.resource.amount(wanted)
            };
            if let Some(shrinking) = scaled.find(can_fall_below) {
                findings
                    .add(place, format!("{} can put the target of {} out of reach", vertical.vpa.head, horizontal.head))
                    .why(format!(
                        "This is no loop, since the target ignores the request. But the {} limit of {} shrinks with \
                         its request, and below {wanted} usage can never reach the target.",
                        metric.name, shrinking.container.name
                    ))
                    .fix(
                        "Set minAllowed so that the limit stays above the target, or use controlledValues: \
                         RequestsOnly.",
                    );
            }
        }
    }
}
