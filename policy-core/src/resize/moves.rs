//! The way from one size of a pod to another, value by value.

use policy_api::QosClass;

use super::Setting;
use crate::admission::totals;
use crate::model::{CPU, Name, PodSpec, Quantity, RESIZABLE, Resources, Section};
use Section::{Limits, Requests};

/// So many mebibytes still fit in 64 bits.
pub(super) const MOST_STEPS: i128 = 1 << 42;

/// One value, from what is running to what is wanted.
#[derive(Clone)]
pub(super) struct Move {
    pub(super) wanted: Setting,
    pub(super) from: Option<Quantity>,
}

/// The CPU and memory values of `to` that `from` does not have, grouped by holder and resource.
pub(super) fn wanted_moves(from: &PodSpec, to: &PodSpec) -> Vec<Vec<Move>> {
    let none = Resources::default();
    let containers = from.all_containers().filter_map(|old| {
        Some((Some(&old.container.name), &old.container.resources, &to.container(&old.name)?.container.resources))
    });
    let pod_level = to.resources.as_ref().map(|new| (None, from.resources.as_ref().unwrap_or(&none), new));
    let of_holder = |(container, old, new): (Option<&Name>, &Resources, &Resources)| {
        RESIZABLE.map(|resource| {
            let step = |section: Section| {
                let (from, value) = (
                    old[section].get(resource),
                    new[section]
                        .get(resource)
                        .filter(|value| value.is_positive() || (value.is_zero() && section == Requests))?,
                );
                (from != Some(value)).then(|| Move {
                    wanted: Setting { container: container.cloned(), section, resource: resource.into(), value },
                    from,
                })
            };
            Section::BOTH.into_iter().filter_map(step).collect::<Vec<_>>()
        })
    };
    pod_level.into_iter().chain(containers).flat_map(of_holder).filter(|group| !group.is_empty()).collect()
}

/// The same moves, with each request or limit that was left alone keeping its ratio to the other, for a LimitRange that
/// bounds that. `None` if there is none such.
pub(super) fn in_proportion(groups: &[Vec<Move>], running: &PodSpec) -> Option<Vec<Vec<Move>>> {
    let partner = |Move { wanted, from }: &Move| {
        let resources = wanted
            .container
            .as_ref()
            .map_or(running.resources.as_ref(), |name| Some(&running.container(name)?.container.resources))?;
        let (section, resource) =
            (if wanted.section == Requests { Limits } else { Requests }, wanted.resource.as_str());
        let own = resources[section].positive(resource)?;
        let steps = (own.steps(resource) * wanted.value.steps(resource)).checked_div((*from)?.steps(resource))?;
        Some(Move {
            wanted: Setting { section, value: Quantity::of_steps(resource, steps.min(MOST_STEPS)), ..wanted.clone() },
            from: Some(own),
        })
    };
    let paired: Vec<Vec<_>> = groups
        .iter()
        .map(|group| group.iter().cloned().chain(partner(&group[0]).filter(|_| group.len() == 1)).collect())
        .collect();
    (paired.iter().flatten().count() > groups.iter().flatten().count()).then_some(paired)
}

/// These settings, with others that are added or take their place.
pub(super) fn with(base: &[Setting], changes: impl Iterator<Item = Setting>) -> Vec<Setting> {
    let mut settings = base.to_vec();
    for change in changes {
        settings.retain(|setting| !setting.is_same_field(&change));
        settings.push(change);
    }
    settings
}

/// Applies the settings, and drags along the values that must keep up with them.
pub(super) fn completed(running: &PodSpec, settings: &[Setting], class: QosClass) -> PodSpec {
    let mut spec = running.clone();
    let decides_class = |container: Option<&Name>| {
        class == QosClass::Guaranteed && container.is_none() == running.pod_level().is_some()
    };
    // Limits go first, so that of a request and a limit that disagree the request prevails.
    for section in [Limits, Requests] {
        for setting in settings.iter().filter(|setting| setting.section == section) {
            let Some(resources) = spec
                .resources_mut(setting.container.as_ref())
                .filter(|resources| resources[section].get(&setting.resource) != Some(setting.value))
            else {
                continue;
            };
            set_in_step(
                resources,
                section,
                &setting.resource,
                setting.value,
                decides_class(setting.container.as_ref()),
            );
        }
    }
    for resource in RESIZABLE {
        let requested = totals::of_containers(&spec, Requests).get(resource);
        let largest_limit = spec.apps().filter_map(|container| container.resources.limits.get(resource)).max();
        for (section, needed) in [(Requests, requested), (Limits, largest_limit)] {
            if let Some((pod, needed)) = spec
                .resources
                .as_mut()
                .zip(needed)
                .filter(|(pod, needed)| pod[section].get(resource).is_some_and(|value| value < *needed))
            {
                set_in_step(pod, section, resource, needed, decides_class(None));
            }
        }
    }
    spec
}

fn set_in_step(resources: &mut Resources, section: Section, resource: &str, value: Quantity, keep_equal: bool) {
    resources[section].set(resource, value);
    if let Some((request, limit)) = resources.requests.get(resource).zip(resources.limits.get(resource))
        && (keep_equal || request > limit)
    {
        resources[if section == Requests { Limits } else { Requests }].set(resource, value);
    }
}

impl Quantity {
    /// In the steps that a suggestion is rounded to: millicores or mebibytes.
    pub(super) fn steps(self, resource: &str) -> i128 {
        i128::from(if resource == CPU { self.milli_value() } else { self.value() >> 20 }).min(MOST_STEPS)
    }

    pub(super) fn of_steps(resource: &str, steps: i128) -> Self {
        if resource == CPU { Self::from_milli(steps as i64) } else { Self::from_bytes((steps as i64) << 20) }
    }
}
