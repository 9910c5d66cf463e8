use super::Findings;
use crate::admission::{Applied, limit_range};
use crate::autoscale::vpa::{Amounts, ContainerConfig, Recommended};
use crate::model::{LimitRangeItem, LimitType};

rule! {
    /// A VPA's bounds are at odds with a LimitRange.
    ///
    /// `minAllowed` and `maxAllowed` override the LimitRange in the patch, which the LimitRange then refuses. A
    /// LimitRange of type Pod scales the target and its bounds apart, so with several containers they can cross, and
    /// the updater evicts every minute.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: LimitRange
    /// metadata: {name: caps}
    /// spec: {limits: [{type: Container, max: {cpu: 1}}]}
    /// ---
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
    ///   resourcePolicy:
    ///     containerPolicies:
    ///     - {containerName: app, minAllowed: {cpu: 2}}
    /// ```
    ///
    /// Keep the VPA's bounds, and the limits that follow from them, inside the LimitRange.
    "vpa-against-limit-range", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for vertical in autoscaled.patching().filter(|it| it.target.fate.refusal.is_none()) {
        let (ranges, head) = (applied.server(&vertical.target.row.namespace).limit_ranges, &vertical.vpa.head);
        let Some(first) = vertical.controlled().next().filter(|_| !ranges.is_empty()) else { continue };
        // The present requests as the recommendation: any change to them comes from the bounds.
        let present = |config: &ContainerConfig| {
            let target =
                Amounts::from_fn(
                    |resource| if config.controls(resource) { config.template.requests[resource] } else { 0 },
                );
            Recommended { target, lower_bound: target, upper_bound: target, ..Recommended::default() }
        };
        let (sizes, _) = vertical.config.admit(&vertical.config.containers.iter().map(present).collect::<Vec<_>>());
        let mut patched = vertical.target.spec.clone();
        sizes
            .into_iter()
            .zip(&mut patched.containers)
            .for_each(|(size, container)| size.write(&mut container.resources));

        let is_bounded = |item: &LimitRangeItem| {
            vertical.controlled().any(|it| item.min.has(it.resource.name()) || item.max.has(it.resource.name()))
        };
        let of_pod = ranges
            .iter()
            .find(|range| range.items.iter().any(|item| item.limit_type == LimitType::Pod && is_bounded(item)));
        if let Err(refusal) = limit_range::check(&patched, ranges) {
            findings
                .add(
                    vertical.policy_place(first.container, "minAllowed"),
                    format!("Pods that {head} has sized will be refused: {}", refusal.messages().join("; ")),
                )
                .why(
                    "The VPA's own bounds override the LimitRange in its patch, and the LimitRange then has the last \
                     word.",
                )
                .fix("Keep minAllowed and maxAllowed, and the limits that follow from them, inside the LimitRange.");
        } else if let Some(range) = of_pod.filter(|_| patched.containers.len() > 1 && vertical.config.mode.evicts()) {
            findings
                .add(vertical.mode_place(), format!("{head} can evict every minute under {}", range.head))
                .why(
                    "At a bound of type Pod, the target and its lower and upper bounds are scaled apart. With \
                     several containers they can cross, so that no size is ever within them.",
                )
                .fix(
                    "Set minAllowed and maxAllowed so that the pod stays clear of that bound, or bound containers \
                     instead.",
                );
        }
    }
}
