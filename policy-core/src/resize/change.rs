//! What is asked for: new sizes, or a patch.

use policy_api::{Amounts, PatchType, SizeChange, Unanswerable};
use serde_json::{Value, json};

use super::moves::wanted_moves;
use super::{Subject, patched};
use crate::admission::Cause;
use crate::limits;
use crate::manifest::{self, Rereader};
use crate::model::{Name, Pod, PodSpec, Quantity, Release, Resources, Section};

#[derive(Clone)]
pub(crate) enum Change {
    Sizes(Vec<Setting>),
    Patch(PatchType, Value),
}

/// One value to set.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    /// Absent for the pod level.
    pub(crate) container: Option<Name>,
    pub(crate) section: Section,
    pub(crate) resource: Name,
    pub(crate) value: Quantity,
}

impl Setting {
    pub(crate) fn is_same_field(&self, other: &Self) -> bool {
        (&self.container, self.section, &self.resource) == (&other.container, other.section, &other.resource)
    }
}

impl Change {
    /// `pod` says which container is meant where none is named.
    pub(crate) fn new(change: &policy_api::Change, pod: &Pod) -> Result<Self, Unanswerable> {
        match change {
            policy_api::Change::Sizes(sizes) => {
                let settings: Result<Vec<_>, _> = sizes.iter().map(|change| settings(change, pod)).collect();
                Ok(Self::Sizes(settings?.concat()))
            }
            policy_api::Change::Patch(patch) => Ok(Self::Patch(patch.patch_type, parse_patch(&patch.text)?)),
            policy_api::Change::Scenario => Err(policy_api::Change::unsaid()),
        }
    }

    /// The CPU and memory values of `to` that `from` does not have, if there are any.
    pub(crate) fn between(from: &PodSpec, to: &PodSpec) -> Option<Self> {
        let settings: Vec<_> = wanted_moves(from, to).into_iter().flatten().map(|step| step.wanted).collect();
        (!settings.is_empty()).then_some(Self::Sizes(settings))
    }

    /// The spec that the server decodes from the patched pod, or why it cannot.
    pub(super) fn apply<'a>(
        &self,
        subject: &Subject<'a>,
        sources: &mut Rereader<'a>,
        release: Release,
        warnings: &mut Vec<String>,
    ) -> Result<Result<PodSpec, Box<Cause>>, Unanswerable> {
        let settings = match self {
            Self::Patch(patch_type, patch) => {
                return Ok(patched::apply(subject, sources, *patch_type, patch, release, warnings));
            }
            Self::Sizes(settings) => settings,
        };
        let mut spec = (*subject.pod.spec).clone();
        for setting in settings {
            let resources = spec.resources_mut(setting.container.as_ref());
            let resources = resources
                .ok_or_else(|| no_such_container(&subject.pod, setting.container.as_deref().unwrap_or_default()))?;
            resources[setting.section].set(&setting.resource, setting.value);
        }
        Ok(Ok(spec))
    }

    /// As a patch to send. It lists containers in the pod's order, since any other would reorder them.
    pub(crate) fn as_patch(&self, spec: &PodSpec) -> (PatchType, Value) {
        let settings = match self {
            Self::Patch(patch_type, patch) => return (*patch_type, patch.clone()),
            Self::Sizes(settings) => settings,
        };
        let resources_of = |container: Option<&Name>| {
            let mut resources = Resources::default();
            let own = settings.iter().filter(|setting| setting.container.as_ref() == container);
            own.for_each(|setting| resources[setting.section].set(&setting.resource, setting.value));
            (!resources.is_empty()).then(|| patched::resources_json(&resources))
        };
        let mut patch = json!({});
        for (key, containers) in [("initContainers", &spec.init_containers), ("containers", &spec.containers)] {
            let entries = containers
                .iter()
                .filter_map(|c| Some(json!({"name": c.name.as_str(), "resources": resources_of(Some(&c.name))?})));
            let entries: Vec<_> = entries.collect();
            if !entries.is_empty() {
                patch[key] = entries.into();
            }
        }
        if let Some(resources) = resources_of(None) {
            patch["resources"] = resources;
        }
        (PatchType::Strategic, json!({ "spec": patch }))
    }
}

fn parse_patch(text: &str) -> Result<Value, Unanswerable> {
    if text.len() > limits::PATCH_BYTES {
        return Err(Unanswerable::new(format!(
            "the patch is larger than the API server's {} MiB",
            limits::PATCH_BYTES >> 20
        )));
    }
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).or_else(|error| {
        // kubectl takes YAML too, unless the patch starts as JSON does.
        let tree = manifest::parse(text).ok().filter(|_| !text.trim_start().starts_with(['{', '[']));
        let patch = tree.as_ref().and_then(|tree| tree.root()).filter(|root| root.is_map() || root.is_list());
        patch.map(|root| root.to_json()).ok_or_else(|| Unanswerable::new(format!("the patch is not JSON: {error}")))
    })
}

fn settings(change: &SizeChange, pod: &Pod) -> Result<Vec<Setting>, Unanswerable> {
    let container = match &change.container {
        _ if change.pod_level => None,
        Some(name) => Some(pod.spec.container(name).ok_or_else(|| no_such_container(pod, name))?.name.clone()),
        None => Some(default_container(pod)?),
    };
    let of_section = |(section, amounts): (Section, &Amounts)| -> Vec<_> {
        let setting = |(resource, text): (&str, &str)| match text.trim().parse::<Quantity>() {
            Ok(value) => Ok(Setting {
                container: container.clone(),
                section,
                resource: resource.into(),
                value: value.rounded_to_milli(),
            }),
            Err(_) => Err(Unanswerable::new(format!(
                "{text:?} is not a quantity for the {resource} {}; write {}",
                section.noun(),
                Quantity::likely_meant(text).unwrap_or_else(|| "something like 500m, 2 or 512Mi".to_owned())
            ))),
        };
        amounts.iter().map(setting).collect()
    };
    [(Section::Requests, &change.requests), (Section::Limits, &change.limits)]
        .into_iter()
        .flat_map(of_section)
        .collect()
}

fn default_container(pod: &Pod) -> Result<Name, Unanswerable> {
    let annotated =
        pod.annotations.get("kubectl.kubernetes.io/default-container").and_then(|name| pod.spec.container(name));
    match (annotated, pod.spec.containers.as_slice()) {
        (Some(container), _) => Ok(container.name.clone()),
        (None, [only]) => Ok(only.name.clone()),
        _ => Err(with_containers("name the container to resize".to_owned(), pod)),
    }
}

fn no_such_container(pod: &Pod, name: &str) -> Unanswerable {
    let is_ephemeral = pod.spec.ephemeral_containers.iter().any(|ephemeral| ephemeral == name);
    let message = if is_ephemeral {
        format!("{name:?} cannot be resized: {}", patched::EPHEMERAL)
    } else {
        format!("the pod has no container {name:?}")
    };
    with_containers(message, pod)
}

fn with_containers(message: String, pod: &Pod) -> Unanswerable {
    Unanswerable::new(message)
        .with_choices(pod.spec.apps().chain(pod.spec.inits()).map(|container| container.name.to_string()))
}
