//! From a recommendation to what one pod gets (`capping.go`, `limit_and_request_scaling.go`).

use super::amounts::scaled;
use super::{Amounts, Config, Recommended, Resource, Size};
use crate::admission::limit_range::default_for;
use crate::model::{LimitRange, LimitType, Object, Section};

/// A namespace's LimitRanges as one: the highest min, the lowest max and the last default.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LimitRanges {
    container: Range,
    pod: Range,
    default: Amounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Range {
    min: Amounts,
    max: Amounts,
}

impl LimitRanges {
    pub(super) fn new(ranges: &[Object<LimitRange>]) -> Self {
        let mut merged = Self::default();
        for item in ranges.iter().flat_map(|range| &range.items) {
            let range = if item.limit_type == LimitType::Pod { &mut merged.pod } else { &mut merged.container };
            let (min, max) = (Amounts::of(&item.min), Amounts::of(&item.max));
            for resource in Resource::BOTH {
                range.min[resource] = range.min[resource].max(min[resource]);
                if max[resource] > 0 {
                    range.max[resource] = within(max[resource], 0, range.max[resource]);
                }
                if let Some((default, _)) = default_for(item, Section::Limits, resource.name()) {
                    merged.default[resource] = resource.amount(default);
                }
            }
        }
        merged
    }
}

/// The maximum wins over the minimum, and a zero is no maximum.
pub(super) fn within(value: i64, min: i64, max: i64) -> i64 {
    if max > 0 { value.max(min).min(max) } else { value.max(min) }
}

/// `getProportionalResourceLimit`.
fn proportional_limit(size: &Size, resource: Resource, request: i64, default: i64) -> i64 {
    let limit = if size.limits[resource] > 0 { size.limits[resource] } else { default };
    match size.requests[resource] {
        _ if limit == 0 => 0,
        old if old == 0 || old == limit => request,
        old => scaled(limit, request, old),
    }
}

impl Config {
    /// `Apply`: fits the recommendation to a pod of these sizes, into `capped`.
    pub(crate) fn cap(&self, recommendation: &[Recommended], sizes: &[Size], capped: &mut Vec<Recommended>) {
        const VALUES: [fn(&mut Recommended) -> &mut Amounts; 3] =
            [|it| &mut it.target, |it| &mut it.lower_bound, |it| &mut it.upper_bound];
        capped.clear();
        capped.extend_from_slice(recommendation);
        capped.resize(sizes.len().min(self.containers.len()), Recommended::default());
        if self.limit_ranges.pod != Range::default() {
            for (value, resource) in VALUES.into_iter().flat_map(|value| Resource::BOTH.map(|it| (value, it))) {
                self.fit_pod(capped, sizes, resource, value);
            }
        }
        for (index, (recommended, size)) in capped.iter_mut().zip(sizes).enumerate() {
            for (resource, _) in recommended.target.iter() {
                let Recommended { target, lower_bound, upper_bound, .. } = recommended;
                for value in [target, lower_bound, upper_bound] {
                    value[resource] = self.fit_container(index, size, resource, value[resource]);
                }
            }
        }
    }

    /// `applyPodLimitRange`. The target and each bound are scaled apart, so that they can cross.
    fn fit_pod(
        &self,
        capped: &mut [Recommended],
        sizes: &[Size],
        resource: Resource,
        value: fn(&mut Recommended) -> &mut Amounts,
    ) {
        let (min, max) = (self.limit_ranges.pod.min[resource], self.limit_ranges.pod.max[resource]);
        let (mut requests, mut limits) = (0i64, 0i64);
        for (recommended, size) in capped.iter_mut().zip(sizes) {
            let request = if recommended.is_empty() { size.requests[resource] } else { value(recommended)[resource] };
            requests = requests.saturating_add(request);
            limits = limits.saturating_add(proportional_limit(size, resource, request, 0));
        }
        let (to, from, rounds_up) = match () {
            () if limits == 0 || requests == 0 => return,
            () if requests < min => (min, requests, resource == Resource::Cpu),
            () => (within(limits, min, max), limits, false),
        };
        for amounts in capped.iter_mut().map(value) {
            let is_inexact = || i128::from(amounts[resource]) * i128::from(to) % i128::from(from) != 0;
            amounts[resource] = scaled(amounts[resource], to, from).saturating_add((rounds_up && is_inexact()).into());
        }
    }

    /// The LimitRange, then the policy, then the limit that stays. Each overrides those before it.
    fn fit_container(&self, index: usize, size: &Size, resource: Resource, value: i64) -> i64 {
        let (container, ranges) = (&self.containers[index], &self.limit_ranges);
        let (request, own_limit) = (size.requests[resource], size.limits[resource]);
        let limit = if own_limit > 0 { own_limit } else { ranges.default[resource] };
        // `GetBoundaryRequest`: the request at which the limit would reach the bound.
        let boundary = |bound: i64| match () {
            () if bound == 0 || limit == 0 => 0,
            () if request == 0 => bound,
            () => scaled(request, bound, limit),
        };
        let (min, max) = (ranges.container.min[resource], ranges.container.max[resource]);
        let value = within(value, min.max(boundary(min)), boundary(max));
        let value = within(value, container.min_allowed[resource], container.max_allowed[resource]);
        if container.is_requests_only { within(value, 0, own_limit) } else { value }
    }

    /// A container of this size with these requests. Its limits keep their ratio, and nothing caps them.
    pub(crate) fn with_requests(&self, container: usize, size: &Size, requests: Amounts) -> Size {
        let mut new = *size;
        for (resource, request) in requests.iter() {
            new.requests[resource] = request;
            if !self.containers[container].is_requests_only {
                new.limits[resource] = proportional_limit(size, resource, request, self.limit_ranges.default[resource]);
            }
        }
        new
    }
}
