//! `SetDefaults_HorizontalPodAutoscaler`, and `dropDisabledFields`.

use crate::model::{Gate, HpaSpec, MetricSpec, Release, ScalingPolicy};

/// The spec as the server stores it. An absent `behavior` stays absent, and so does the scale-down window.
pub(crate) fn defaulted(spec: &HpaSpec, release: Release) -> HpaSpec {
    let mut spec = spec.clone();
    spec.min_replicas.get_or_insert(1);
    if spec.metrics.is_empty() {
        spec.metrics.push(MetricSpec::cpu_utilization(80));
    }
    if let Some(behavior) = &mut spec.behavior {
        let policy = |kind: &str, value| ScalingPolicy { kind: kind.into(), value, period: 15 };
        behavior.scale_up.stabilization_window.get_or_insert(0);
        behavior.scale_up.policies.get_or_insert_with(|| vec![policy("Pods", 4), policy("Percent", 100)]);
        behavior.scale_down.policies.get_or_insert_with(|| vec![policy("Percent", 100)]);
        for rules in [&mut behavior.scale_up, &mut behavior.scale_down] {
            rules.select_policy.get_or_insert_with(|| "Max".into());
            rules.tolerance.take_if(|_| !release.has(Gate::HPAConfigurableTolerance));
        }
    }
    spec
}
