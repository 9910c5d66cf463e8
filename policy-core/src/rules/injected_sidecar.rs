use policy_api::Severity;

use super::Findings;
use crate::admission::{Applied, injection};

rule! {
    /// A label or annotation asks for a sidecar, so the manifest is not the whole pod.
    ///
    /// The injected container has its own requests and limits. It can change the QoS class, and it counts against
    /// LimitRanges and quotas. podfit knows the markers of Istio, Linkerd, Vault, Dapr, Consul, Kuma, OpenTelemetry,
    /// Cloud Storage FUSE and App Mesh.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata:
    ///   name: web
    ///   annotations: {linkerd.io/inject: enabled}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: web:1
    /// ```
    ///
    /// Declare the container under `injectedSidecars` in a Scenario, and podfit counts it.
    "injected-sidecar", Info
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let declared = |injector: &str| {
        applied.cluster.scenario.injected_sidecars.iter().any(|sidecar| sidecar.injector.as_deref() == Some(injector))
    };
    for (row, fate) in applied.rows() {
        let Some((pod, template)) = fate.pod.as_ref().filter(|pod| pod.status.is_none()).zip(row.template.as_ref())
        else {
            continue;
        };
        for marker in
            injection::markers(pod, applied.server(&row.namespace)).iter().filter(|marker| !declared(marker.injector))
        {
            let (injector, key) = (marker.injector, marker.key);
            let (path, holder) = match marker.on_pod {
                Some(map) => {
                    (template.head.kind.template_path(&format!("metadata.{map}[{key}]")), "the pod".to_owned())
                }
                None => (String::new(), format!("namespace {}", row.namespace)),
            };
            findings
                .add(template.head.field(path), format!("The manifest of {} is not the whole pod", row.head()))
                .why(format!(
                    "{key} on {holder} asks for a sidecar, which can change the QoS class and counts against quotas."
                ))
                .fix(format!(
                    "Declare it in a Scenario: injectedSidecars: [{{injector: {injector}, container: {{name: {}, \
                     resources: …}}}}]",
                    marker.container
                ));
        }
    }
    for scenario in applied.cluster.sources.iter().flat_map(|source| &source.scenarios) {
        for (index, sidecar) in scenario.injected_sidecars.iter().enumerate() {
            let Some(name) =
                sidecar.injector.as_ref().filter(|name| !injection::injector_names().any(|known| known == *name))
            else {
                continue;
            };
            findings
                .add(
                    scenario.head.field(format!("spec.injectedSidecars[{index}].injector")),
                    format!("podfit knows no injector {name:?}"),
                )
                .severity(Severity::Error)
                .why("The sidecar is added to no pod.")
                .fix(format!(
                    "Use {}, or pick the pods with a selector.",
                    injection::injector_names().collect::<Vec<_>>().join(", ")
                ));
        }
    }
}
