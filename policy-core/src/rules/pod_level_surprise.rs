use policy_api::{QosClass, Severity};

use super::Findings;
use crate::admission::{Applied, qos};
use crate::model::{Gate, PodSpec};

rule! {
    /// `spec.resources` does not do what it seems to.
    ///
    /// Without the feature gate `PodLevelResources` it is silently dropped. Before 1.37, one without CPU or memory
    /// makes the pod BestEffort whatever its containers have. And a `resources` block one level too shallow is valid,
    /// and sizes the pod instead of its container; that is reported as information.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: web}
    /// spec:
    ///   containers:
    ///   - name: app
    ///     image: web:1
    ///   resources:
    ///     limits: {cpu: 1, memory: 1Gi}
    /// ```
    ///
    /// Indent it under the container, remove it, or turn the gate on.
    "pod-level-surprise", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let release = applied.cluster.release;
    for (row, fate) in applied.rows() {
        let Some((template, pod)) =
            row.template.as_ref().zip(fate.pod.as_ref()).filter(|(_, pod)| pod.status.is_none())
        else {
            continue;
        };
        let (typed, head) = (&template.pod.spec, row.head());
        let Some(resources) = &typed.resources else { continue };
        let place = template.head.field(template.head.kind.template_path("spec.resources"));
        let misplaced = match typed.containers.as_slice() {
            [only] if only.resources.is_empty() && typed.init_containers.is_empty() && !resources.is_empty() => {
                Some(&only.name)
            }
            _ => None,
        };
        let indent = misplaced.map(|name| format!("Did you mean to indent it under container {name}?"));
        let without = || qos::compute(&PodSpec { resources: None, ..(*pod.spec).clone() }, release);

        if !release.has(Gate::PodLevelResources) && !resources.is_empty() {
            findings
                .add(place, format!("The pod-level resources of {head} are silently dropped"))
                .why(format!("In Kubernetes {release} they need {}.", release.way_to(Gate::PodLevelResources)))
                .fix(indent.unwrap_or_else(|| "Set requests and limits on the containers.".to_owned()));
        } else if qos::of(pod, release) == QosClass::BestEffort && without() != QosClass::BestEffort {
            findings
                .add(place, format!("This makes {head} BestEffort instead of {}", without()))
                .why("When spec.resources is present it alone decides the class, even if it is empty.")
                .fix("Remove it.");
        } else if let Some(indent) = indent {
            findings
                .add(place, format!("These resources are those of the whole pod of {head}, not of its container"))
                .severity(Severity::Info)
                .why(
                    "Level with `containers`, it is valid as pod-level resources, which LimitRanges, autoscalers and \
                     resizes treat differently.",
                )
                .fix(indent);
        }
    }
}
