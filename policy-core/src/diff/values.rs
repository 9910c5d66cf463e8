//! How two versions of a pod differ in size, defaults included.

use policy_api::ValueChange;

use crate::admission::Fate;
use crate::model::{Container, Name, PodSpec, Quantity, RESIZABLE, Resources, Section};

#[derive(Default)]
pub(crate) struct Values {
    pub(crate) added: Vec<Name>,
    pub(crate) removed: Vec<Name>,
    pub(crate) sizes: Vec<Size>,
    pub(crate) policies: Vec<ValueChange>,
}

pub(crate) struct Size {
    /// Absent for the pod level.
    pub(super) container: Option<Name>,
    pub(super) section: Section,
    pub(super) resource: Name,
    before: Option<Quantity>,
    pub(super) after: Option<Quantity>,
    source: Option<String>,
}

impl Values {
    /// Empty where the size of either is not known. Of a workload that is added, every value is new.
    pub(super) fn new(old: Option<&Fate>, new: &Fate) -> Self {
        let (mut values, nothing) = (Self::default(), PodSpec::default());
        let before = old.map_or(Some(&nothing), |old| Some(&*old.pod.as_ref()?.spec));
        let Some((before, after)) = before.zip(new.pod.as_ref().map(|pod| &*pod.spec)) else { return values };

        values.compare(None, [before.resources.as_ref(), after.resources.as_ref()], old, new);
        for container in after.all_containers() {
            let earlier = before.container(&container.name).map(|earlier| earlier.container);
            values.added.extend((earlier.is_none() && old.is_some()).then(|| container.name.clone()));
            let resources = [earlier.map(|earlier| &earlier.resources), Some(&container.resources)];
            values.compare(Some(&container.name), resources, old, new);
            values.policies.extend(RESIZABLE.into_iter().filter_map(|resource| policy(earlier, &container, resource)));
        }
        let gone = before.all_containers().filter(|container| after.container(&container.name).is_none());
        values.removed = gone.map(|container| container.name.clone()).collect();
        values
    }

    fn compare(&mut self, container: Option<&Name>, sides: [Option<&Resources>; 2], old: Option<&Fate>, new: &Fate) {
        if sides[0] == sides[1] {
            return;
        }
        for section in Section::BOTH {
            let mut names: Vec<_> = sides.iter().flatten().flat_map(|side| side[section].names()).collect();
            names.sort_unstable();
            names.dedup();
            for resource in names {
                let [before, after] = sides.map(|side| side?[section].get(resource));
                if before == after {
                    continue;
                }
                let mut defaults =
                    if after.is_some() { Some(new) } else { old }.into_iter().flat_map(|fate| &fate.defaults);
                let default = defaults.find(|default| {
                    (default.container.as_ref(), default.section, &*default.resource) == (container, section, resource)
                });
                let source = default.map(|default| default.source.to_string());
                self.sizes.push(Size {
                    container: container.cloned(),
                    section,
                    resource: resource.into(),
                    before,
                    after,
                    source,
                });
            }
        }
    }

    /// Whether a running pod would have to change size.
    pub(super) fn resizes(&self) -> bool {
        !(self.sizes.is_empty() && self.added.is_empty() && self.removed.is_empty())
    }
}

fn policy(before: Option<&Container>, after: &Container, resource: &str) -> Option<ValueChange> {
    let name = |restarts: bool| if restarts { "RestartContainer" } else { "NotRequired" }.to_owned();
    let (was, is) = (before.map(|before| before.restarts_for(resource)), after.restarts_for(resource));
    (was.unwrap_or(false) != is).then(|| ValueChange {
        container: Some(after.name.to_string()),
        field: format!("resizePolicy.{resource}"),
        before: was.map(name),
        after: Some(name(is)),
        source: None,
    })
}

impl Size {
    pub(crate) fn report(&self) -> ValueChange {
        ValueChange {
            container: self.container.as_ref().map(Name::to_string),
            field: format!("{}.{}", self.section.key(), self.resource),
            before: self.before.map(|value| value.to_string()),
            after: self.after.map(|value| value.to_string()),
            source: self.source.clone(),
        }
    }
}
