use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::manifest::Templating;
use crate::model::Selector;
use crate::prose::{choose, is_slip};

rule! {
    /// The API server accepts a CapacityQuota, and the autoscaler ignores it.
    ///
    /// A quota is enforced only while its `cluster-autoscaler.kubernetes.io/valid` condition is True. It is not when
    /// the selector is malformed, or on GKE tests the instance type; nor under an autoscaler that is older than 1.35
    /// (GKE 1.36.2-gke.2064000) or lacks `--capacity-quotas-enabled`. A Scenario's `capacity` states the version and
    /// the flags. For a quota taken from a cluster, the condition itself is read; if it is absent, this is a warning.
    ///
    /// ```yaml
    /// apiVersion: autoscaling.x-k8s.io/v1beta1
    /// kind: CapacityQuota
    /// metadata: {name: n4}
    /// spec:
    ///   selector:
    ///     matchExpressions:
    ///     - {key: cloud.google.com/machine-family, operator: in, values: [n4]}
    ///   limits:
    ///     resources: {cpu: 100}
    /// ```
    ///
    /// Mend the selector, or upgrade and configure the autoscaler.
    "inert-capacity-quota", Error
}

const OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];

fn check(_: &Applied, findings: &mut Findings<'_>) {
    let Some(survey) = findings.survey() else { return };
    for (quota, cap) in survey.quotas() {
        let Some(inert) = &cap.inert else {
            if quota.status.is_none() {
                findings.assume("The autoscaler reads CapacityQuotas, unless a Scenario's capacity says otherwise.");
            }
            continue;
        };
        let draft =
            findings.add(quota.head.field(&inert.path), format!("{} is ignored, because {}", quota.head, inert.why));
        draft.why("The API server stores it, and the autoscaler adds nodes as if it were not there.").fix(inert.fix);
        if inert.path == "status" {
            draft.severity(Severity::Warning);
        } else if inert.path.starts_with("spec.selector.") && has_hole(&quota.selector) {
            draft.fix("The selector holds a variable or a placeholder. Fill it in first.");
        }
        for (index, rule) in quota.selector.expressions.iter().enumerate() {
            let path = format!("spec.selector.matchExpressions[{index}]");
            if path == inert.path && !OPERATORS.contains(&rule.operator.as_str()) {
                draft.fix(choose(&rule.operator, &OPERATORS));
                if let Some(meant) = OPERATORS.into_iter().find(|meant| is_slip(&rule.operator, meant)) {
                    draft.fix(format!("Did you mean {meant}?")).set(format!("{path}.operator"), meant);
                }
            }
        }
    }
}

fn has_hole(selector: &Selector) -> bool {
    let listed = selector.expressions.iter().flat_map(|rule| &rule.values).map(|value| value.as_str());
    selector.labels.iter().map(|(_, value)| value).chain(listed).any(|value| Templating::of(value).is_some())
}
