//! `ValidateLimitRange`. One that is refused is not in force.

use std::collections::BTreeSet;

use super::{candidates, default_for, resources_of};
use crate::admission::refusal::quoted;
use crate::admission::{Cause, validation};
use crate::model::{LimitRange, LimitRangeItem, LimitType, Quantity, Release, Section, names};
use crate::prose::choose;

const CLAIM: &str = "PersistentVolumeClaim";
const TYPES: [&str; 3] = ["Container", "Pod", CLAIM];

pub(crate) fn faults(range: &LimitRange, release: Release) -> Vec<Cause> {
    let (mut causes, mut types) = (Vec::new(), BTreeSet::new());
    for item in &range.items {
        let path = format!("spec.limits[{}]", item.index);
        causes.extend(type_faults(&item.type_name, &format!("{path}.type")));
        if !types.insert(&item.type_name) {
            let cause = Cause::duplicate(format!("{path}.type"), quoted(&item.type_name));
            causes.push(cause.why("A LimitRange has one item of each type.").fix("Merge the two."));
        }
        name_faults(item, &path, release, &mut causes);
        if item.type_name == CLAIM && !item.min.has("storage") && !item.max.has("storage") {
            let detail = "either minimum or maximum storage value is required, but neither was provided";
            let cause = Cause::required(format!("{path}.limits"), detail);
            causes.push(cause.why("The item bounds nothing of a claim.").fix("Give it min.storage or max.storage."));
        }
        for (field, list) in [("default", &item.default), ("defaultRequest", &item.default_request)] {
            if item.limit_type == LimitType::Pod && !list.is_empty() {
                let cause = Cause::forbidden(format!("{path}.{field}"), "may not be specified when `type` is 'Pod'");
                causes
                    .push(cause.why("Defaults are given to containers.").fix("Move it to an item of type Container."));
            }
        }
        resources_of(item).into_iter().for_each(|name| resource_faults(item, name, &path, &mut causes));
    }
    causes
}

fn type_faults(name: &str, field: &str) -> Vec<Cause> {
    let mut details = validation::qualified_name_faults(name);
    if details.is_empty() && !name.contains('/') && !TYPES.contains(&name) {
        details.push("must be a standard limit type or fully qualified".to_owned());
    }
    let why = if name.is_empty() { "The item has no type." } else { "There is no such type." };
    let cause = |detail| Cause::invalid(field, quoted(name), detail).why(why).fix(choose(name, &TYPES));
    details.into_iter().map(cause).collect()
}

/// The server completes an item first, so it also names the defaults that a bound gave.
fn name_faults(item: &LimitRangeItem, path: &str, release: Release, causes: &mut Vec<Cause>) {
    let bounds = [("max", &item.max), ("min", &item.min), ("maxLimitRequestRatio", &item.max_ratio)];
    let defaults = [("default", &item.default), ("defaultRequest", &item.default_request)];
    let typed = bounds.into_iter().chain(defaults.into_iter().filter(|_| item.limit_type == LimitType::Other));
    let typed = typed.flat_map(|(field, list)| list.names().map(move |name| (field, name, field)));
    let completed = [("default", Section::Limits), ("defaultRequest", Section::Requests)]
        .into_iter()
        .flat_map(|(field, section)| candidates(item, section).map(move |(name, _, typed_in)| (field, name, typed_in)));
    for (field, name, typed_in) in typed.chain(completed) {
        let field = format!("{path}.{field}[{name}]");
        let mut faults = validation::name_faults(name, &field, release);
        if item.limit_type != LimitType::Other {
            faults.extend(validation::container_name_fault(name, &field, release));
        }
        causes.extend(faults.into_iter().map(|cause| cause.at(format!("{path}.{typed_in}[{name}]"))));
    }
}

fn resource_faults(item: &LimitRangeItem, name: &str, path: &str, causes: &mut Vec<Cause>) {
    let default = |section| match (item.limit_type, section) {
        (LimitType::Other, Section::Limits) => item.default.get(name),
        (LimitType::Other, Section::Requests) => item.default_request.get(name),
        _ => default_for(item, section, name).map(|(value, _)| value),
    };
    let (min, max, limit, request) =
        (item.min.get(name), item.max.get(name), default(Section::Limits), default(Section::Requests));
    let mut fault = |field: &str, value: Quantity, detail: String| {
        let cause = Cause::invalid(format!("{path}.{field}[{name}]"), quoted(value), detail);
        causes.push(
            cause
                .why(format!("Its values for {name} contradict each other."))
                .fix("Keep min ≤ defaultRequest ≤ default ≤ max, with a ratio from 1 to max/min."),
        );
    };
    let ordered = [
        ("min", ("min", min), ("max", max)),
        ("defaultRequest", ("min", min), ("default request", request)),
        ("defaultRequest", ("default request", request), ("max", max)),
        ("defaultRequest", ("default request", request), ("default limit", limit)),
        ("default", ("min", min), ("default", limit)),
        ("default", ("default", limit), ("max", max)),
    ];
    for (field, (lower_name, lower), (upper_name, upper)) in ordered {
        if let Some((lower, upper)) = lower.zip(upper).filter(|(lower, upper)| lower > upper) {
            let shows_upper = matches!((field, lower_name), ("defaultRequest", "min") | ("default", "default"));
            let shown = if shows_upper { upper } else { lower };
            fault(field, shown, format!("{lower_name} value {lower} is greater than {upper_name} value {upper}"));
        }
    }
    if let Some(ratio) = item.max_ratio.get(name) {
        let widest = min.zip(max).map(|(min, max)| max.milli_value() as f64 / min.milli_value() as f64);
        if ratio < Quantity::count(1) {
            fault("maxLimitRequestRatio", ratio, format!("ratio {ratio} is less than 1"));
        } else if let Some(widest) = widest.filter(|widest| ratio.milli_value() as f64 / 1000.0 > *widest) {
            fault("maxLimitRequestRatio", ratio, format!("ratio {ratio} is greater than max/min = {widest:.6}"));
        }
    }
    if let Some((limit, request)) =
        limit.zip(request).filter(|(limit, request)| limit != request && !names::may_overcommit(name))
    {
        fault(
            "defaultRequest",
            request,
            format!("default value {limit} must equal to defaultRequest value {request} in {name}"),
        );
    }
}
