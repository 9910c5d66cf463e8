use super::Findings;
use super::autoscaled::Controlled;
use crate::admission::Applied;
use crate::autoscale::vpa::Amounts;

rule! {
    /// A VPA scales a limit in proportion, past `maxAllowed`.
    ///
    /// `maxAllowed` bounds the request. The limit keeps its ratio to the request, and only a LimitRange caps it: not a
    /// quota, and not the node.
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
    ///         resources: {requests: {cpu: 100m}, limits: {cpu: 1}}
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   resourcePolicy:
    ///     containerPolicies:
    ///     - {containerName: app, maxAllowed: {cpu: 2}}
    /// ```
    ///
    /// Narrow the ratio, or use `controlledValues: RequestsOnly`.
    "vpa-limit-outgrows", Info
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    for vertical in autoscaled.patching() {
        let ranges = applied.server(&vertical.target.row.namespace).limit_ranges;
        let can_outgrow = |it: &Controlled<'_>| {
            // The VPA holds the request down so that the limit stays within a LimitRange.
            let is_capped = ranges.iter().flat_map(|range| &range.items).any(|item| item.max.has(it.resource.name()));
            !it.is_requests_only && it.request > 0 && it.limit > it.request && !is_capped
        };
        let Some(it) = vertical.controlled().find(can_outgrow) else { continue };
        let (resource, name) = (it.resource.name(), &it.container.name);
        let most = Amounts::from_fn(|resource| if resource == it.resource { it.max_allowed } else { 0 });
        let reach = match it.max_allowed {
            0 => "without bound".to_owned(),
            max => {
                let limit = vertical
                    .config
                    .with_requests(it.index, &vertical.config.containers[it.index].template, most)
                    .limits[it.resource];
                format!("to {}, past its maxAllowed of {}", it.shown(limit), it.shown(max))
            }
        };
        findings
            .add(
                vertical.policy_place(it.container, "maxAllowed"),
                format!("{} can raise the {resource} limit of {name} {reach}", vertical.vpa.head),
            )
            .why(format!(
                "The limit keeps its ratio to the request, now {} to {}, and nothing caps it.",
                it.shown(it.limit),
                it.shown(it.request)
            ))
            .fix("Narrow the ratio, or use controlledValues: RequestsOnly.");
    }
}
