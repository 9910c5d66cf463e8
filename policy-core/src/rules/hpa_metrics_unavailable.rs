use super::Findings;
use crate::admission::Applied;
use crate::model::MetricKind;
use crate::prose::listed;

rule! {
    /// A dump shows that an HPA cannot get its metrics.
    ///
    /// Either the APIService that serves them is not available, or the HPA's own status says that a metric fails. It
    /// then holds its count, however the load changes.
    ///
    /// ```yaml
    /// apiVersion: autoscaling/v2
    /// kind: HorizontalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   maxReplicas: 10
    /// ---
    /// apiVersion: apiregistration.k8s.io/v1
    /// kind: APIService
    /// metadata: {name: v1beta1.metrics.k8s.io}
    /// status:
    ///   conditions: [{type: Available, status: "False", reason: MissingEndpoints}]
    /// ```
    ///
    /// Mend metrics-server or the adapter.
    "hpa-metrics-unavailable", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    let cluster = &applied.cluster;
    for service in cluster.sources.iter().flat_map(|source| &source.api_services) {
        let Some((reason, message)) = &service.outage else { continue };
        let group = service.name().split_once('.').map_or("", |(_, group)| group);
        let needing = autoscaled
            .horizontals
            .iter()
            .filter(|it| it.spec.metrics.iter().any(|metric| api_group(metric.kind) == group));
        let needing = listed(needing.map(|it| it.head));
        if !needing.is_empty() {
            findings
                .add(
                    service.head.field("status.conditions"),
                    format!("{group} is not available, so {needing} will show <unknown>"),
                )
                .why(format!("{} says {reason}. {message}", service.head).trim_end())
                .fix("Check the pods and the Service behind it: metrics-server, or the adapter.");
        }
    }
    for hpa in cluster.scalers.hpas.iter().filter(|hpa| cluster.reports_on(cluster.namespace_of(&hpa.head))) {
        let mut failing = hpa
            .status
            .conditions
            .iter()
            .filter(|it| it.kind == "ScalingActive" && !it.is_true && it.reason != "ScalingDisabled");
        if let Some(condition) = failing.next() {
            findings
                .add(hpa.head.field("status.conditions"), format!("{} is not scaling: {}", hpa.head, condition.reason))
                .why(format!("Its status says: {}", condition.message))
                .fix("`podfit hpa` on the same dump, with its pods and metrics, shows the step that fails.");
        }
    }
}

fn api_group(kind: MetricKind) -> &'static str {
    match kind {
        MetricKind::Resource | MetricKind::ContainerResource => "metrics.k8s.io",
        MetricKind::Pods | MetricKind::Object => "custom.metrics.k8s.io",
        MetricKind::External => "external.metrics.k8s.io",
    }
}
