//! Writes a remedy as a merge patch. Each is read back from its own JSON, so the run is of the very patch.

use policy_api::ObjectName;
use serde_json::{Value, json};

use super::{Proposal, Proposer};
use crate::autoscale::vpa::Amounts;
use crate::manifest;
use crate::model::{ContainerPolicy, Head, Hpa, HpaVersion, MetricSpec, ScaledObject, Trigger, UpdateMode, Vpa};
use crate::simulate::plan::{Autoscalers, Scaler};
use crate::simulate::sizes;
use crate::simulate::watch::Track;

/// At most so many are simulated.
const PROPOSALS: usize = 6;

impl Proposer<'_> {
    /// A merge patch replaces a list, so it carries every metric or trigger.
    pub(super) fn retarget(&mut self, title: String, track: &Track, kind: &str, amount: Value) -> Option<()> {
        let (index, metrics) = (track.gauge.metric, self.horizontal()?.metrics());
        match self.run.plan.given.horizontal.as_ref()? {
            Scaler::Hpa(hpa) => {
                let typed = original(&hpa.head).filter(|_| hpa.version == HpaVersion::V2).unwrap_or_default();
                let as_json = |(place, metric): (usize, &MetricSpec)| match metric.kind.is_resource() {
                    true if place == index => Some(resource_metric(metric, kind, amount.clone())),
                    true => match metric.target.average_value {
                        Some(value) => Some(resource_metric(metric, "AverageValue", value.to_string().into())),
                        None => Some(resource_metric(metric, "Utilization", metric.target.average_utilization.into())),
                    },
                    false => typed["spec"]["metrics"].get(place).cloned(),
                };
                let metrics: Option<Vec<_>> = metrics.iter().enumerate().map(as_json).collect();
                self.patch_scaler(title, json!({"metrics": metrics?}), Value::Null)
            }
            Scaler::Keda(scaled) => {
                let is_it = |trigger: &Trigger| {
                    trigger.kind == metrics[index].name
                        && trigger.setting("containerName") == metrics[index].container.as_deref()
                };
                let mut triggers = original(&scaled.head)?["spec"]["triggers"].take();
                let trigger = triggers.get_mut(scaled.triggers.iter().position(is_it)?)?;
                let metadata = trigger.get_mut("metadata")?.as_object_mut()?;
                metadata.remove("type");
                metadata.insert("value".into(), amount.as_str().map_or(amount.to_string(), str::to_owned).into());
                trigger["metricType"] = kind.into();
                self.patch_scaler(title, Value::Null, json!({"triggers": triggers}))
            }
        }
    }

    /// Takes the patch to `spec` for an HPA, and that for a ScaledObject.
    pub(super) fn patch_scaler(&mut self, title: String, for_hpa: Value, for_keda: Value) -> Option<()> {
        let mut autoscalers = self.run.plan.given.clone();
        let (head, spec) = match autoscalers.horizontal.as_mut()? {
            Scaler::Hpa(hpa) => {
                // The input may be v1, or fragments, so the patch is laid over the spec and not over the text.
                let patch = read_back(&json!({"spec": for_hpa}), |node| Hpa::read(node, &hpa.head))?.spec;
                let mut spec = hpa.spec.clone();
                spec.min_replicas = patch.min_replicas.or(spec.min_replicas);
                spec.max_replicas = for_hpa.get("maxReplicas").map_or(spec.max_replicas, |_| patch.max_replicas);
                if !patch.metrics.is_empty() {
                    spec.metrics = patch.metrics;
                }
                if let Some(new) = patch.behavior {
                    let old = spec.behavior.get_or_insert_default();
                    for (old, new) in [(&mut old.scale_up, new.scale_up), (&mut old.scale_down, new.scale_down)] {
                        old.stabilization_window = new.stabilization_window.or(old.stabilization_window);
                    }
                }
                *hpa = hpa.with(Hpa { spec, ..Hpa::clone(hpa) });
                (hpa.head.clone(), for_hpa)
            }
            Scaler::Keda(scaled) => {
                // A fragment's target is not in its text.
                let patched = read_back(&merged(&scaled.head, &for_keda)?, ScaledObject::read)?;
                *scaled = scaled.with(ScaledObject { target: scaled.target.clone(), ..patched });
                (scaled.head.clone(), for_keda)
            }
        };
        self.push(title, &head, spec, autoscalers)
    }

    /// `edit` gets the policy that applies to each container that the VPA manages, and that container's requests.
    pub(super) fn edit_policies(&mut self, title: String, edit: &dyn Fn(&mut Value, Amounts)) -> Option<()> {
        let (plan, vpa) = (&self.run.plan, self.run.plan.given.vpa.as_ref()?);
        let typed = original(&vpa.head)?["spec"]["resourcePolicy"]["containerPolicies"].take();
        let mut policies = typed.as_array().cloned().unwrap_or_default();
        let mut has_changed = false;
        for container in &plan.workload.admitted.containers {
            let own = vpa.policy_for(&container.name);
            let before =
                own.and_then(|own| typed.get(own.index)).filter(|it| it.is_object()).cloned().unwrap_or(json!({}));
            let mut policy = before.clone();
            edit(&mut policy, sizes::requested(&container.resources.requests));
            if policy == before || own.is_some_and(|own| own.is_off()) {
                continue;
            }
            has_changed = true;
            // Entries are never merged, so one that takes over from "*" starts as a copy of it.
            match own.filter(|own| own.container_name == container.name || plan.workload.admitted.containers.len() == 1)
            {
                Some(own) => *policies.get_mut(own.index)? = policy,
                None => {
                    policy["containerName"] = container.name.as_str().into();
                    policies.push(policy);
                }
            }
        }
        has_changed.then(|| self.patch_vpa(title, json!({"resourcePolicy": {"containerPolicies": policies}})))?
    }

    pub(super) fn patch_vpa(&mut self, title: String, spec: Value) -> Option<()> {
        let mut autoscalers = self.run.plan.given.clone();
        let vpa = autoscalers.vpa.as_mut().filter(|vpa| vpa.mode() != UpdateMode::Off)?;
        *vpa = vpa.with(read_back(&merged(&vpa.head, &spec)?, Vpa::read)?);
        let is_ordered = |policy: &ContainerPolicy| {
            policy.max_allowed.0.iter().all(|(resource, max)| policy.min_allowed.get(resource) <= Some(*max))
        };
        let head = vpa.head.clone();
        vpa.container_policies.iter().all(is_ordered).then_some(())?;
        self.push(title, &head, spec, autoscalers)
    }

    fn push(&mut self, title: String, head: &Head, spec: Value, autoscalers: Autoscalers) -> Option<()> {
        let namespace = self.run.plan.applied.cluster.namespace_of(head).to_owned();
        let mut metadata = json!({"name": head.meta.name.as_str()});
        if head.meta.namespace.is_some() {
            metadata["namespace"] = namespace.as_str().into();
        }
        let patch = json!({"apiVersion": head.kind.api_version(), "kind": head.kind.name(), "metadata": metadata, "spec": spec});
        let patch = manifest::to_yaml(&patch);
        let object = ObjectName { kind: head.kind.name().to_owned(), namespace, name: head.meta.name.to_string() };
        let is_new = self.proposals.len() < PROPOSALS && self.proposals.iter().all(|known| known.patch != patch);
        is_new.then(|| self.proposals.push(Proposal { title, object, patch, autoscalers }))
    }
}

fn original(head: &Head) -> Option<Value> {
    head.origin.reread(|node| node.to_json())
}

fn read_back<T>(object: &Value, read: impl FnOnce(manifest::Node<'_>) -> T) -> Option<T> {
    manifest::parse(&object.to_string()).ok()?.root().map(read)
}

fn merged(head: &Head, spec: &Value) -> Option<Value> {
    let mut object = original(head)?;
    json_patch::merge(&mut object, &json!({"spec": spec}));
    Some(object)
}

fn resource_metric(metric: &MetricSpec, kind: &str, amount: Value) -> Value {
    let key = if kind == "Utilization" { "averageUtilization" } else { "averageValue" };
    let mut block = json!({"name": metric.name.as_str(), "target": {"type": kind, key: amount}});
    if let Some(container) = &metric.container {
        block["container"] = container.as_str().into();
    }
    json!({"type": metric.kind.name(), metric.kind.key(): block})
}
