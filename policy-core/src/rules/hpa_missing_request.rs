use std::borrow::Cow;

use super::Findings;
use super::autoscaled::{Target, utilization};
use crate::admission::{Applied, injection};
use crate::autoscale::hpa;
use crate::model::{Cluster, PodSpec, Quantity, UpdateMode};
use crate::prose::choose;

rule! {
    /// An HPA asks for utilization of a request that a container does not have.
    ///
    /// Utilization is usage over the request. One container or sidecar without it fails the metric, which shows as
    /// `<unknown>`. Other metrics can then still scale up, but none can scale down.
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
    /// ---
    /// apiVersion: autoscaling/v2
    /// kind: HorizontalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   maxReplicas: 10
    /// ```
    ///
    /// Set the request, or use a ContainerResource metric or an AverageValue target.
    "hpa-missing-request", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    let cluster = &applied.cluster;
    for (horizontal, target) in autoscaled
        .scaling()
        .filter(|(_, target)| target.row.head().filled_in.is_none() || target.row.head().is_fragment)
    {
        let effect = if horizontal.spec.metrics.len() > 1 {
            "Its other metrics can still scale up, but none can scale down."
        } else {
            "It never scales."
        };
        for (metric, place) in horizontal.metrics().filter(|(metric, _)| metric.kind.is_resource()) {
            let (resource, workload) = (&metric.name, target.row.head());
            let spec = with_supplied(cluster, target, resource);
            let named = metric
                .container
                .as_ref()
                .filter(|name| target.spec.container(name).is_none_or(|container| container.is_plain_init()));
            let (why, fix) =
                match (named, utilization(metric).map(|_| hpa::pod_request(&spec, metric, cluster.release))) {
                    (Some(_), _) if injects(applied, target) => continue,
                    (Some(name), _) => {
                        let names: Vec<_> = target
                            .spec
                            .all_containers()
                            .filter(|it| !it.is_plain_init())
                            .map(|it| it.container.name.as_str())
                            .collect();
                        (format!("{workload} runs no container {name}."), choose(name, &names))
                    }
                    (None, Some(Err(name))) => (
                        format!("Container {name} of {workload} has no {resource} request to divide by."),
                        format!("Give {name} a {resource} request, or use an AverageValue target."),
                    ),
                    (None, Some(Ok(0))) => (
                        format!("The {resource} requests of {workload} add up to 0."),
                        "Request more than 0, or use an AverageValue target.".to_owned(),
                    ),
                    _ => continue,
                };
            findings
                .add(place, format!("The {resource} metric of {} will be <unknown>", horizontal.head))
                .why(format!("{why} {effect}"))
                .fix(fix);
        }
    }
}

/// The pod, with some request wherever a VPA will write one.
fn with_supplied<'a>(cluster: &Cluster, target: Target<'a>, resource: &str) -> Cow<'a, PodSpec> {
    let mut spec = Cow::Borrowed(target.spec);
    let Some(vpa) = cluster.vpa_of(target.row).filter(|vpa| vpa.mode() != UpdateMode::Off) else { return spec };
    for (index, container) in target.spec.containers.iter().enumerate() {
        if container.resources.requests.positive(resource).is_none() && vpa.controls(&container.name, resource) {
            spec.to_mut().containers[index].resources.requests.set(resource, Quantity::count(1));
        }
    }
    spec
}

/// Whether the pod will have containers that the input does not show.
fn injects(applied: &Applied, target: Target<'_>) -> bool {
    target
        .fate
        .pod
        .as_ref()
        .is_some_and(|pod| !injection::markers(pod, applied.server(&target.row.namespace)).is_empty())
}
