use std::collections::BTreeMap;

use policy_api::Severity;

use super::Findings;
use crate::admission::Applied;
use crate::admission::limit_range::{default_for, resources_of};
use crate::model::{LimitRange, LimitRangeItem, LimitType, Object, Quantity, Section};

rule! {
    /// The LimitRanges of a namespace contradict each other.
    ///
    /// The server visits them in no fixed order, so of two defaults a pod gets either, at random. A default can also
    /// break the other's bounds. If a minimum is above a maximum, no pod can be admitted, and the finding is an error.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: LimitRange
    /// metadata: {name: small}
    /// spec: {limits: [{type: Container, default: {cpu: 500m}}]}
    /// ---
    /// apiVersion: v1
    /// kind: LimitRange
    /// metadata: {name: large}
    /// spec: {limits: [{type: Container, default: {cpu: 2}}]}
    /// ```
    ///
    /// Keep one LimitRange in a namespace.
    "limit-range-conflict", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    for (_, policies) in applied.policies.iter().filter(|(namespace, _)| applied.cluster.reports_on(namespace)) {
        let mut by_resource = BTreeMap::<_, Vec<_>>::new();
        for range in &policies.limit_ranges {
            for item in range.items.iter().filter(|item| item.limit_type != LimitType::Other) {
                resources_of(item)
                    .into_iter()
                    .for_each(|resource| by_resource.entry(resource).or_default().push((range, item)));
            }
        }
        for (resource, items) in by_resource.iter().filter(|(_, items)| items.len() > 1) {
            check_resource(resource, items, findings);
        }
    }
}

/// A figure, and where it was typed.
#[derive(Clone, Copy)]
struct Stated<'a> {
    value: Quantity,
    field: &'static str,
    range: &'a Object<LimitRange>,
    item: &'a LimitRangeItem,
}

fn check_resource(resource: &str, items: &[(&Object<LimitRange>, &LimitRangeItem)], findings: &mut Findings<'_>) {
    let stated = |pick: &dyn Fn(&LimitRangeItem) -> Option<(Quantity, &'static str)>| -> Vec<_> {
        items
            .iter()
            .filter_map(|&(range, item)| pick(item).map(|(value, field)| Stated { value, field, range, item }))
            .collect()
    };
    let mut report = |at: Stated<'_>, other: Stated<'_>, relation: &str, why: &str, severity| {
        let [this, that] =
            [at, other].map(|stated| format!("{} of {} in {}", stated.field, stated.value, stated.range.head));
        let place = at.range.head.field(format!("spec.limits[{}].{}[{resource}]", at.item.index, at.field));
        findings
            .add(place, format!("For {resource}, the {this} {relation} the {that}"))
            .severity(severity)
            .why(why)
            .fix("Make them agree, or keep one LimitRange.");
    };
    let mins = stated(&|item| Some((item.min.get(resource)?, "min")));
    let maxes = stated(&|item| Some((item.max.get(resource)?, "max")));
    // A pod is at least as large as any of its containers, so a container's minimum also meets a pod's maximum.
    let floor = |of: LimitType| {
        mins.iter()
            .filter(|min| min.item.limit_type == LimitType::Container || of == LimitType::Pod)
            .max_by_key(|min| min.value)
            .copied()
    };

    let impossible =
        maxes.iter().find_map(|max| Some((floor(max.item.limit_type).filter(|min| min.value > max.value)?, *max)));
    if let Some((min, max)) = impossible {
        return report(min, max, "is above", "No pod can meet both, so the namespace admits none.", Severity::Error);
    }
    for section in [Section::Limits, Section::Requests] {
        let defaults = stated(&|item| default_for(item, section, resource));
        let Some(&first) = defaults.first() else { continue };
        let noun = section.noun();
        let refused =
            format!("A container without a {resource} {noun} is given that value, and its pod is then refused.");
        if let Some(&other) = defaults.iter().find(|other| other.value != first.value) {
            let why = format!(
                "A container without a {resource} {noun} gets one or the other, at random. podfit shows the first."
            );
            return report(other, first, "differs from", &why, Severity::Warning);
        } else if let Some(&max) = maxes.iter().find(|max| first.value > max.value) {
            return report(first, max, "is above", &refused, Severity::Warning);
        } else if let Some(min) = floor(LimitType::Container).filter(|min| first.value < min.value) {
            return report(first, min, "is below", &refused, Severity::Warning);
        }
    }
}
