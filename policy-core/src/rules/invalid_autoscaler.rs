use policy_api::Severity;

use super::Findings;
use super::autoscaled::needs_only_a_gate;
use crate::admission::Applied;
use crate::autoscale::{keda, vpa};
use crate::prose::{capitalised, listed};

rule! {
    /// An HPA, a VPA or a ScaledObject is refused.
    ///
    /// The API server, the VPA's admission controller and KEDA's webhook each validate their own. What needs only one
    /// of the VPA's feature gates is a warning, since that may be on: say so with `vpaFlags` in a Scenario.
    ///
    /// ```yaml
    /// apiVersion: autoscaling/v2
    /// kind: HorizontalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    ///   maxReplicas: 10
    ///   minReplicas: 12
    /// ```
    ///
    /// The finding gives the message, and what would be accepted.
    "invalid-autoscaler", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    let (cluster, release) = (&applied.cluster, applied.cluster.release);
    let hpas = autoscaled.refused.iter().map(|(it, causes)| (&it.head, causes.clone()));
    let scaled = cluster.scalers.scaled_objects.iter().map(|it| (&it.head, keda::refusals(it, applied)));
    let vpas = cluster.vertical.vpas.iter().map(|it| (&it.head, vpa::faults(it, &autoscaled.flags)));
    for (head, causes) in hpas.chain(scaled).chain(vpas) {
        // What cannot be decoded has its own findings, and so has a rival for the target.
        for cause in causes.iter().filter(|cause| {
            !cause.message().contains("already managed by")
                && !head.is_undecodable(release)
                && cluster.reports_on(cluster.namespace_of(head))
        }) {
            let (lead, severity) = match needs_only_a_gate(cause) {
                true => (format!("without {}", cause.binder()), Severity::Warning),
                false => ("as it stands".to_owned(), Severity::Error),
            };
            findings
                .add(head.field(&cause.at), format!("{head} is refused {lead}: {}", cause.message()))
                .severity(severity)
                .why(&cause.why)
                .fix(&cause.fix);
        }
    }
    let scenario = cluster.sources.iter().flat_map(|source| &source.scenarios).last();
    if let Some((scenario, error)) = scenario.zip(vpa::Flags::of(&cluster.scenario).err()) {
        findings
            .add(scenario.head.field("spec.vpaFlags"), capitalised(&error.message))
            .why("The VPAs are judged with the default flags instead.")
            .fix(format!("Correct it. {}", listed(&error.choices)).trim_end());
    }
}
