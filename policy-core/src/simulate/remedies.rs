//! Patches that may cure what a run shows. Each is read back from its own JSON, so the run is of the very patch.

use policy_api::{ObjectName, ProblemKind};
use serde_json::{Value, json};

use super::horizontal::Horizontal;
use super::plan::{Autoscalers, Scaler};
use super::run::Run;
use super::sizes;
use super::subject::quantity;
use super::watch::Track;
use crate::autoscale::hpa::Target;
use crate::autoscale::vpa::Resource;
use crate::manifest;
use crate::model::{Head, Hpa, HpaVersion, MetricSpec, ScaledObject, UpdateMode, Vpa};

/// At most so many are simulated.
const PROPOSALS: usize = 6;
/// The Utilization target nearest to where the VPA steers.
const RESTING_TARGET: i64 = 80;

pub(crate) struct Proposal {
    pub(crate) title: String,
    pub(crate) object: ObjectName,
    pub(crate) patch: String,
    pub(crate) autoscalers: Autoscalers,
}

struct Proposer<'a> {
    run: &'a Run,
    proposals: Vec<Proposal>,
}

/// For a finished run of the manifests as given.
pub(crate) fn propose(run: &Run, problems: impl Iterator<Item = ProblemKind>) -> Vec<Proposal> {
    let mut proposer = Proposer { run, proposals: Vec::new() };
    for problem in problems {
        match problem {
            ProblemKind::Ratchet | ProblemKind::MaskedScaleOut => proposer.break_the_loop(),
            ProblemKind::Starvation => proposer.allow_eviction(),
            ProblemKind::OomKills => proposer.make_room_for_memory(),
            ProblemKind::PodsRefused | ProblemKind::PodsPending => {
                proposer.hold_the_request(Resource::BOTH.as_slice(), "maxAllowed")
            }
            ProblemKind::Flapping => proposer.widen_windows(),
            ProblemKind::Saturated => proposer.raise_max(),
            ProblemKind::HpaNeverMoves | ProblemKind::UnservedDemand => proposer.add_headroom(),
        };
    }
    proposer.proposals
}

fn original(head: &Head) -> Option<Value> {
    head.origin.reread(|node| node.to_json())
}

fn read_back<T>(object: &Value, read: impl FnOnce(manifest::Node<'_>) -> T) -> Option<T> {
    manifest::parse(&object.to_string()).ok()?.root().map(read)
}

impl<'a> Proposer<'a> {
    fn horizontal(&self) -> Option<&'a Horizontal> {
        self.run.horizontal.as_ref()
    }

    /// The first gauge with a Utilization target, of this resource if one is named.
    fn utilization(&self, resource: Option<Resource>) -> Option<(&'a Track, i64)> {
        let tracks = self.run.watch.tracks.iter().filter(|track| resource.is_none_or(|it| it == track.gauge.resource));
        tracks.filter(|track| track.first_request > 0.0).find_map(|track| match track.gauge.target {
            Target::Utilization(percent) => Some((track, percent)),
            _ => None,
        })
    }

    fn break_the_loop(&mut self) -> Option<()> {
        let drift = self.run.drift();
        let (track, percent) = self.utilization(drift.as_ref().map(|drift| drift.resource))?;
        let (resource, name) = (track.gauge.resource, track.gauge.resource.name());
        let value = quantity(resource, (track.first_request * percent as f64 / 100.0).ceil() as i64);
        let title = format!("Give the HPA an AverageValue target of {value} of {name}, which no request moves");
        self.retarget(title, track, "AverageValue", value.to_string().into());

        let other = Resource::BOTH[1 - resource as usize].name();
        self.edit_policies(format!("Let the VPA manage {other} only"), |policy, _| {
            let controls_it = policy["controlledResources"].as_array().is_none_or(|it| it.contains(&other.into()));
            policy["controlledResources"] = if controls_it { json!([other]) } else { json!([]) };
        });
        self.hold_the_request(
            &[resource],
            if drift.is_some_and(|it| it.request_falls) { "minAllowed" } else { "maxAllowed" },
        );
        if percent != RESTING_TARGET {
            let title = format!("Move the HPA's {name} target to {RESTING_TARGET}%, near where the VPA steers");
            self.retarget(title, track, "Utilization", RESTING_TARGET.into());
        }
        Some(())
    }

    /// `bound` is `minAllowed` or `maxAllowed`.
    fn hold_the_request(&mut self, resources: &[Resource], bound: &str) -> Option<()> {
        let names = crate::prose::listed(resources.iter().map(|resource| resource.name()));
        self.edit_policies(
            format!("Set the VPA's {bound} for {names} to the request of the template"),
            |policy, requests| {
                for (resource, amount) in requests.iter().filter(|(resource, _)| resources.contains(resource)) {
                    if !policy[bound].is_object() {
                        policy[bound] = json!({});
                    }
                    policy[bound][resource.name()] = resource.quantity(amount).to_string().into();
                }
            },
        )
    }

    fn allow_eviction(&mut self) -> Option<()> {
        let mode = UpdateMode::InPlaceOrRecreate.name();
        self.patch_vpa(
            format!("Use {mode}, which evicts a pod whose resize is stuck"),
            json!({"updatePolicy": {"updateMode": mode}}),
        )
    }

    fn make_room_for_memory(&mut self) -> Option<()> {
        self.edit_policies("Let the VPA raise limits with requests".to_owned(), |policy, _| {
            if policy["controlledValues"] == "RequestsOnly" {
                policy["controlledValues"] = "RequestsAndLimits".into();
            }
        });
        self.hold_the_request(&[Resource::Memory], "minAllowed");
        let load = &self.run.plan.load;
        (load.memory_per_cpu > 0.0 || load.memory.is_some()).then(|| self.add_headroom())?
    }

    fn widen_windows(&mut self) -> Option<()> {
        let controller = &self.horizontal()?.controller;
        let down = [300, 900, 1800, 3600].into_iter().filter(|seconds| *seconds > controller.window(false)).take(3);
        let up = [180].into_iter().filter(|seconds| *seconds > controller.window(true));
        for (key, way, seconds) in down.map(|it| ("scaleDown", "down", it)).chain(up.map(|it| ("scaleUp", "up", it))) {
            let title = format!("Wait {} before scaling {way}", super::clock::span(seconds));
            let behavior = json!({"behavior": {key: {"stabilizationWindowSeconds": seconds}}});
            self.patch_scaler(
                title,
                behavior.clone(),
                json!({"advanced": {"horizontalPodAutoscalerConfig": behavior}}),
            );
        }
        Some(())
    }

    fn raise_max(&mut self) -> Option<()> {
        let max = self.horizontal()?.max_replicas();
        let wanted = self.run.watch.most_wanted.min(max.saturating_mul(4));
        for raised in
            [wanted.min(max.saturating_mul(2)), wanted].into_iter().filter(|it| self.run.plan.is_within_limit(*it))
        {
            let title = format!("Allow {raised} replicas");
            self.patch_scaler(title, json!({"maxReplicas": raised}), json!({"maxReplicaCount": raised}));
        }
        Some(())
    }

    fn add_headroom(&mut self) -> Option<()> {
        let watch = &self.run.watch;
        if watch.blind.length.max(watch.held_back.length) > self.run.plan.duration / 2 {
            return None;
        }
        if let Some((track, percent)) = self.utilization(Some(Resource::Cpu)) {
            let lower = (percent.min(100) * 3 / 20 * 5).max(5);
            self.retarget(format!("Lower the HPA's cpu target to {lower}%"), track, "Utilization", lower.into());
        }
        let (min, max) = (self.horizontal()?.min_replicas(), self.horizontal()?.max_replicas());
        let floor = ((min + watch.extremes[1].max(min) + 1) / 2).max(min + 1);
        let title = format!("Keep at least {}", crate::prose::counted(floor, "replica"));
        (floor <= max)
            .then(|| self.patch_scaler(title, json!({"minReplicas": floor}), json!({"minReplicaCount": floor})))?
    }

    /// A merge patch replaces a list, so it carries every metric or trigger.
    fn retarget(&mut self, title: String, track: &Track, kind: &str, amount: Value) -> Option<()> {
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
                let is_it = |trigger: &crate::model::Trigger| {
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
    fn patch_scaler(&mut self, title: String, for_hpa: Value, for_keda: Value) -> Option<()> {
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
                *scaled = scaled.with(read_back(&merged(&scaled.head, &for_keda)?, ScaledObject::read)?);
                (scaled.head.clone(), for_keda)
            }
        };
        self.push(title, &head, spec, autoscalers)
    }

    /// `edit` gets the policy that applies to each container that the VPA manages, and that container's requests.
    fn edit_policies(
        &mut self,
        title: String,
        edit: impl Fn(&mut Value, crate::autoscale::vpa::Amounts),
    ) -> Option<()> {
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

    fn patch_vpa(&mut self, title: String, spec: Value) -> Option<()> {
        let mut autoscalers = self.run.plan.given.clone();
        let vpa = autoscalers.vpa.as_mut().filter(|vpa| vpa.mode() != UpdateMode::Off)?;
        *vpa = vpa.with(read_back(&merged(&vpa.head, &spec)?, Vpa::read)?);
        let is_ordered = |policy: &crate::model::ContainerPolicy| {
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
