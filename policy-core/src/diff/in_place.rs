//! The same change of size, asked of the resize engine in place of a rollout.

use policy_api::{InPlaceReport, PatchType};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::caveats::Caveats;
use super::values::Values;
use super::{Comparison, Pair, Version, is_in_template};
use crate::admission::Applied;
use crate::model::{Kind, PodSpec};
use crate::resize::target::Found;
use crate::resize::{Change, Resizer, Setting, command};

/// Resizes workload after workload, so that those of a namespace share its quotas.
pub(crate) struct InPlace<'a> {
    old: &'a Applied,
    new: &'a Applied,
    resizers: FxHashMap<&'a str, Resizer<'a>>,
    /// Some resize lowers a memory limit, and the input does not give the use.
    pub(crate) assumes_memory_use: bool,
}

impl Comparison {
    /// Puts the old side's pods under the new side's LimitRanges and quotas, which are applied either way. The old
    /// side's findings must be taken first.
    pub(crate) fn apply_policies(&mut self) {
        self.old.policies = std::mem::take(&mut self.interim);
    }
}

impl<'a> InPlace<'a> {
    pub(crate) fn new(comparison: &'a Comparison) -> Self {
        Self { old: &comparison.old, new: &comparison.new, resizers: FxHashMap::default(), assumes_memory_use: false }
    }

    /// `None` if no running pod would change size.
    pub(crate) fn resize(&mut self, pair: &Pair) -> Option<InPlaceReport> {
        let [Some(Version { row, fate }), Some(after)] = pair.versions(self.old, self.new) else { return None };
        let (found, kind) = (Found { object: &row.workload, row, fate }, row.head().kind);
        let is_running = !found.stored_pods().is_empty() || (fate.admitted > 0 && kind != Kind::CronJob);
        if !is_running || !pair.values.resizes() {
            return None;
        }
        let subjects = found.subjects().ok()?;
        let spec = std::rc::Rc::clone(&subjects.first()?.pod.spec);
        let change = change(&pair.values, &spec, &after.fate.pod.as_ref()?.spec);

        let resizer = self.resizers.entry(&row.namespace).or_insert_with(|| Resizer::new(self.old, &row.namespace));
        let mut verdicts = Vec::new();
        for subject in subjects {
            verdicts.extend(resizer.resize(subject, &change).ok()?);
        }
        let worst = verdicts.iter().rev().max_by_key(|verdict| verdict.outcome)?;
        let is_alike = verdicts.iter().all(|verdict| verdict.outcome == worst.outcome);
        let has_more = !pair.values.policies.is_empty() || pair.others(kind).any(|other| is_in_template(other, kind));
        self.assumes_memory_use |=
            verdicts.iter().any(|verdict| verdict.outcome.lands() && !verdict.node.unknown_usage.is_empty());
        let caveats = Caveats::of(&verdicts);
        let scope = if is_alike { "" } else { "For some of the pods: " };
        Some(InPlaceReport {
            outcome: worst.outcome,
            summary: format!("{scope}{}{}", worst.summary(), caveats.sentences()),
            messages: worst.messages(),
            restarts: worst.restarts(),
            oom_risks: caveats.risks.into_keys().collect(),
            needs_restart: caveats.lags.into_keys().collect(),
            is_whole_change: !has_more,
            command: worst.outcome.lands().then(|| command::kubectl_patch(found, &change, &spec)),
        })
    }
}

fn change(values: &Values, before: &PodSpec, after: &PodSpec) -> Change {
    let settings = values.sizes.iter().map(|size| {
        let (container, resource) = (size.container.clone(), size.resource.clone());
        Some(Setting { container, section: size.section, resource, value: size.after? })
    });
    match settings.collect() {
        Some(settings) if values.added.is_empty() && values.removed.is_empty() => Change::Sizes(settings),
        _ => Change::Patch(PatchType::Strategic, patch(values, before, after)),
    }
}

/// Only a patch can ask for a value or container to go, or for a container to come.
fn patch(values: &Values, before: &PodSpec, after: &PodSpec) -> Value {
    let resources = |container: Option<&str>| {
        let mut resources = json!({});
        for size in values.sizes.iter().filter(|size| size.container.as_deref() == container) {
            resources[size.section.key()][size.resource.as_str()] = size.after.map(|value| value.to_string()).into();
        }
        (resources != json!({})).then_some(resources)
    };
    let mut spec = json!({});
    let lists = [
        ("initContainers", &before.init_containers, &after.init_containers),
        ("containers", &before.containers, &after.containers),
    ];
    for (key, before, after) in lists {
        let kept = before.iter().filter_map(|container| match container.name.as_str() {
            name if values.removed.contains(&container.name) => Some(json!({"name": name, "$patch": "delete"})),
            name => Some(json!({"name": name, "resources": resources(Some(name))?})),
        });
        let added = after.iter().filter(|container| values.added.contains(&container.name)).map(|container| {
            let resources = resources(Some(&container.name));
            json!({"name": container.name.as_str(), "image": container.image.as_str(), "resources": resources})
        });
        let entries: Vec<_> = kept.chain(added).collect();
        if !entries.is_empty() {
            spec[key] = entries.into();
        }
    }
    if let Some(resources) = resources(None) {
        spec["resources"] = resources;
    }
    json!({ "spec": spec })
}
