//! The LimitRanger admission plugin.

mod bounds;
mod validity;

pub(crate) use bounds::check;
pub(super) use validity::faults;

use super::defaults::{Defaulted, Filler, Source};
use crate::model::{LimitRange, LimitRangeItem, LimitType, Object, PodSpec, Quantity, Section};

/// The defaults that an item gives, with the field that each was typed in. A stored `Container` item is completed: a
/// missing `default` takes `max`, and a missing `defaultRequest` takes `default`, or else `min`. A resource can come up
/// more than once, and the first counts.
fn candidates(item: &LimitRangeItem, section: Section) -> impl Iterator<Item = (&str, Quantity, &'static str)> {
    let order =
        [("defaultRequest", &item.default_request), ("default", &item.default), ("max", &item.max), ("min", &item.min)];
    let fields = match (item.limit_type, section) {
        (LimitType::Pod | LimitType::Other, _) => 0..0,
        (LimitType::Container, Section::Limits) => 1..3,
        (LimitType::Container, Section::Requests) => 0..4,
    };
    fields.flat_map(move |index| order[index].1.iter().map(move |(name, value)| (name, value, order[index].0)))
}

pub(crate) fn default_for(item: &LimitRangeItem, section: Section, resource: &str) -> Option<(Quantity, &'static str)> {
    candidates(item, section).find(|(name, ..)| *name == resource).map(|(_, value, field)| (value, field))
}

/// The resources that an item says anything about, each once.
pub(crate) fn resources_of(item: &LimitRangeItem) -> std::collections::BTreeSet<&str> {
    [&item.min, &item.max, &item.default, &item.default_request, &item.max_ratio]
        .into_iter()
        .flat_map(|list| list.names())
        .collect()
}

/// Gives every container what it still lacks. The server visits LimitRanges in no fixed order; this takes the input's.
pub(super) fn fill(spec: &mut PodSpec, ranges: &[Object<LimitRange>], log: &mut Vec<Defaulted>) {
    for container in spec.all_containers_mut() {
        let mut filler = Filler { container: Some(&container.name), log };
        for (range, item) in ranges.iter().flat_map(|range| range.items.iter().map(move |item| (range, item))) {
            for section in Section::BOTH {
                for (name, value, field) in candidates(item, section) {
                    filler.fill(
                        &mut container.resources[section],
                        section,
                        (name, value),
                        Source::LimitRange(range.name().clone(), field),
                    );
                }
            }
        }
    }
}
