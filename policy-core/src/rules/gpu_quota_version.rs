use super::Findings;
use crate::admission::Applied;
use crate::capacity::gke::labels;

rule! {
    /// A CapacityQuota limits GPUs or TPUs, which not every autoscaler enforces.
    ///
    /// Early revisions of Cluster Autoscaler count a node's accelerators under the value of its accelerator label, such
    /// as `nvidia-l4`. There a limit on `nvidia.com/gpu` shows in `status.used` and stops nothing. Later ones count
    /// both, as GKE's documentation says and as podfit assumes. Which GKE versions have the change is not known.
    ///
    /// ```yaml
    /// apiVersion: autoscaling.x-k8s.io/v1beta1
    /// kind: CapacityQuota
    /// metadata: {name: l4}
    /// spec:
    ///   selector:
    ///     matchLabels: {cloud.google.com/gke-accelerator: nvidia-l4}
    ///   limits:
    ///     resources: {nvidia.com/gpu: 16}
    /// ```
    ///
    /// Add a limit on `nodes`, or under the accelerator's name, which every revision counts.
    "gpu-quota-version", Info
}

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    for (quota, _) in survey.quotas().filter(|(quota, cap)| cap.inert.is_none() && !quota.limits.has("nodes")) {
        for (key, label, prefix) in [("nvidia.com/gpu", labels::GPU, "nvidia-"), ("google.com/tpu", labels::TPU, "tpu")]
        {
            let has_model = quota.limits.names().any(|name| name.starts_with(prefix));
            let Some(limit) = quota.limits.get(key).filter(|_| !has_model) else { continue };
            let draft = findings
                .add(
                    quota.head.field(format!("spec.limits.resources[{key}]")),
                    format!("{} limits {key}, which only later autoscalers enforce", quota.head),
                )
                .why(
                    "Earlier ones count accelerators under their label's value, and show this key's use without \
                     stopping at it.",
                );
            match quota.selector.labels.get(label) {
                Some(model) => draft
                    .fix(format!("To be safe on both, also limit {model} to {limit}."))
                    .set(format!("spec.limits.resources[{model}]"), limit.value()),
                None => draft
                    .fix(format!("To be safe on both, also limit nodes, or the value of the nodes' label {label}.")),
            };
        }
    }
}
