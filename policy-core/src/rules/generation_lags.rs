use super::{Findings, stuck};
use crate::admission::Applied;

rule! {
    /// The kubelet has not seen a pod's latest spec.
    ///
    /// `status.observedGeneration` follows `metadata.generation` within seconds. While it lags, the resize conditions
    /// describe an earlier spec, and their absence proves nothing.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web, generation: 3}
    /// spec:
    ///   nodeName: a
    ///   containers: [{name: app, image: "web:1", resources: {requests: {cpu: 2}}}]
    /// status:
    ///   phase: Running
    ///   observedGeneration: 2
    /// ```
    ///
    /// Dump the pod again. If it still lags, check the node and its kubelet.
    "generation-lags", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    for (pod, status) in
        stuck::pods(applied).filter(|(pod, _)| pod.pod.spec.node_name.is_some() && !pod.pod.is_mirror())
    {
        let generations = status.observed_generation.zip(pod.head.meta.generation);
        let Some((seen, latest)) = generations.filter(|(seen, latest)| (1..*latest).contains(seen)) else { continue };
        findings
            .add(
                pod.head.field("status.observedGeneration"),
                format!("The kubelet has seen generation {seen} of {}, not {latest}", pod.head),
            )
            .why("It has not taken in the latest change, so the pod's resize conditions describe an earlier spec.")
            .fix("Dump the pod again. If it still lags, check that the node is Ready and read its kubelet's log.");
    }
}
