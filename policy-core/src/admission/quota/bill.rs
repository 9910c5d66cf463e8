//! What a pod, or its resize, is charged (`pkg/quota/v1/evaluator/core/pods.go`).

use policy_api::QosClass;

use crate::admission::{qos, totals};
use crate::model::{ContainerRef, Name, Pod, Quantity, RESIZABLE, Release, ResourceQuota, Resources, Section, names};

/// What a key of `hard` counts.
#[derive(Clone, Debug)]
pub(super) enum Key {
    /// `pods`: those that have not finished.
    Pods,
    /// `count/pods`: all.
    Objects,
    Value(Section, Name),
}

impl Key {
    /// `None` for what pods are never charged to, such as `services` or `limits.nvidia.com/gpu`.
    pub(super) fn parse(key: &str) -> Option<Self> {
        let requested = key.strip_prefix("requests.");
        let limited = key.strip_prefix("limits.");
        match (key, requested, limited) {
            ("pods", ..) => Some(Self::Pods),
            ("count/pods", ..) => Some(Self::Objects),
            (_, Some(name), _) if names::is_for_containers(name) || names::is_extended(name) => {
                Some(Self::Value(Section::Requests, name.into()))
            }
            (_, _, Some(name)) if names::is_for_containers(name) && !names::is_huge_pages(name) => {
                Some(Self::Value(Section::Limits, name.into()))
            }
            _ => names::is_for_containers(key).then(|| Self::Value(Section::Requests, key.into())),
        }
    }

    pub(super) fn section_key(&self) -> &'static str {
        if let Self::Value(section, _) = self { section.key() } else { "" }
    }
}

pub(crate) struct Bill<'a> {
    pod: &'a Pod,
    qos: QosClass,
    totals: Resources,
    /// For a resize, what the pod is already charged.
    before: Option<Resources>,
}

impl<'a> Bill<'a> {
    pub(crate) fn new(pod: &'a Pod, release: Release) -> Self {
        Self { pod, qos: qos::of(pod, release), totals: totals::billed(pod, release), before: None }
    }

    /// Only growth is charged, and nothing is given back.
    pub(crate) fn for_resize(old: &Pod, new: &'a Pod, release: Release) -> Self {
        Self { before: Some(totals::billed(old, release)), ..Self::new(new, release) }
    }

    /// `None` where there is nothing to charge, so that such a key cannot refuse it.
    pub(super) fn charge(&self, key: &Key) -> Option<Quantity> {
        match (key, &self.before) {
            (Key::Objects, None) => Some(Quantity::count(1)),
            _ if self.pod.is_finished() => None,
            (Key::Pods, None) => Some(Quantity::count(1)),
            (Key::Pods | Key::Objects, Some(_)) => None,
            (Key::Value(section, name), before) => {
                let total = self.totals[*section].get(name)?;
                let before = before.as_ref().and_then(|before| before[*section].get(name));
                Some(before.map_or(total, |before| total - before)).filter(|charge| charge.is_positive())
            }
        }
    }

    /// The containers that must have a value for the key and do not.
    pub(super) fn lacking(&self, key: &Key) -> Vec<ContainerRef<'a>> {
        match key {
            Key::Value(section, name) if RESIZABLE.contains(&name.as_str()) && !self.has_pod_level() => {
                let spec = &self.pod.spec;
                spec.apps().chain(spec.inits()).filter(|container| !container.resources[*section].has(name)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn has_pod_level(&self) -> bool {
        self.pod
            .spec
            .resources
            .as_ref()
            .is_some_and(|pod| pod.requests.names().chain(pod.limits.names()).any(names::is_pod_level))
    }

    /// The field that contributes most to a key.
    pub(super) fn largest_share(&self, key: &Key) -> String {
        let Key::Value(section, name) = key else { return String::new() };
        let spec = &self.pod.spec;
        let holder = match spec.all_containers().rev().max_by_key(|container| container.resources[*section].get(name)) {
            Some(container) if spec.pod_level().is_none_or(|pod| !pod[*section].has(name)) => {
                container.path().to_string()
            }
            _ => "spec".to_owned(),
        };
        format!("{holder}.resources.{}[{name}]", section.key())
    }

    pub(super) fn is_in_scope(&self, quota: &ResourceQuota) -> bool {
        let spec = &self.pod.spec;
        quota.scopes.iter().all(|scope| match scope.key.as_str() {
            "BestEffort" => self.qos == QosClass::BestEffort,
            "NotBestEffort" => self.qos != QosClass::BestEffort,
            "Terminating" => spec.has_deadline,
            "NotTerminating" => !spec.has_deadline,
            "PriorityClass" => scope.accepts(spec.priority_class_name.as_deref()),
            "CrossNamespacePodAffinity" => spec.has_cross_namespace_affinity,
            _ => false,
        })
    }
}
