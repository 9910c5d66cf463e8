//! `PodValidateLimitFunc`. Each bound reports the first of its tests that fails.

use crate::admission::{Cause, Refusal, Step, totals};
use crate::model::{
    ContainerRef, LimitRange, LimitRangeItem, LimitType, Object, PodSpec, Quantity, Resources, Section,
};
use Section::{Limits, Requests};

/// The first LimitRange that objects answers alone.
pub(crate) fn check(spec: &PodSpec, ranges: &[Object<LimitRange>]) -> Result<(), Refusal> {
    ranges.iter().try_for_each(|range| {
        let mut causes = Vec::new();
        for item in &range.items {
            match item.limit_type {
                LimitType::Container => spec.apps().chain(spec.inits()).for_each(|container| {
                    Subject { range: range.name(), container: Some(container), resources: &container.resources }
                        .check(item, &mut causes);
                }),
                LimitType::Pod => Subject { range: range.name(), container: None, resources: &totals::of_spec(spec) }
                    .check(item, &mut causes),
                LimitType::Other => {}
            }
        }
        Refusal::unless_empty(Step::LimitRange, causes)
    })
}

/// A container, or a pod's totals, under one LimitRange.
struct Subject<'a> {
    range: &'a str,
    container: Option<ContainerRef<'a>>,
    resources: &'a Resources,
}

impl Subject<'_> {
    fn check(&self, item: &LimitRangeItem, causes: &mut Vec<Cause>) {
        causes.extend(item.min.iter().filter_map(|(name, min)| self.bound(name, min, Requests)));
        causes.extend(item.max.iter().filter_map(|(name, max)| self.bound(name, max, Limits)));
        causes.extend(item.max_ratio.iter().filter_map(|(name, ratio)| self.ratio(name, ratio)));
    }

    fn limit_type(&self) -> &'static str {
        if self.container.is_some() { "Container" } else { "Pod" }
    }

    fn cause(&self, message: String, name: &str, section: Section) -> Cause {
        let at = self
            .container
            .map_or("spec.containers".to_owned(), |c| format!("{}.resources.{}[{name}]", c.path(), section.key()));
        Cause::plain(message)
            .bound_by(format!("LimitRange {}", self.range))
            .at(at)
            .about(self.container.map(|container| &container.container.name), name)
    }

    fn describe(&self) -> String {
        self.container.map_or("the whole pod".to_owned(), |container| container.to_string())
    }

    /// A minimum needs a request, and a maximum a limit: that is the `needed` section. Both sections must be within it.
    fn bound(&self, name: &str, bound: Quantity, needed: Section) -> Option<Cause> {
        let (extreme, relation, other, beyond) = match needed {
            Requests => ("minimum", "at least", Limits, std::cmp::Ordering::Less),
            Limits => ("maximum", "at most", Requests, std::cmp::Ordering::Greater),
        };
        let (section, value) = match self.resources[needed].get(name) {
            None => (needed, None),
            Some(_) => [needed, other]
                .into_iter()
                .map(|section| (section, self.resources[section].get(name)))
                .find(|(_, value)| value.is_some_and(|value| value.cmp(&bound) == beyond))?,
        };
        let (noun, subject) = (section.noun(), self.describe());
        let (ending, has) = match value {
            None => (format!(".  No {noun} is specified"), format!("no {name} {noun}")),
            Some(value) => (format!(", but {noun} is {value}"), format!("a {name} {noun} of {value}")),
        };
        let cause =
            self.cause(format!("{extreme} {name} usage per {} is {bound}{ending}", self.limit_type()), name, section);
        let cause = cause.why(format!("LimitRange {} allows {relation} {bound}, and {subject} has {has}.", self.range));
        Some(cause.fix(format!("Give {subject} a {name} {noun} of {relation} {bound}.")))
    }

    fn ratio(&self, name: &str, max: Quantity) -> Option<Cause> {
        let value = |section: Section| self.resources[section].get(name).filter(|value| !value.is_zero());
        let (section, ending, fix) = match (value(Requests), value(Limits)) {
            (None, _) => (Requests, "no request is specified or request is 0".to_owned(), format!("a {name} request")),
            (_, None) => (Limits, "no limit is specified or limit is 0".to_owned(), format!("a {name} limit")),
            (Some(request), Some(limit)) => {
                let scaled = |q: Quantity| if limit.milli_value() < i64::MAX { q.milli_value() } else { q.value() };
                let ratio = scaled(limit) as f64 / scaled(request) as f64;
                if ratio * 1000.0 <= max.milli_value() as f64 {
                    return None;
                }
                (
                    Limits,
                    format!("provided ratio is {ratio:.6}"),
                    format!("a {name} limit of at most {max} times its request"),
                )
            }
        };
        let subject = self.describe();
        let cause = self.cause(
            format!("{name} max limit to request ratio per {} is {max}, but {ending}", self.limit_type()),
            name,
            section,
        );
        let why =
            format!("LimitRange {} bounds how far the {name} limit of {subject} may exceed its request.", self.range);
        Some(cause.why(why).fix(format!("Give {subject} {fix}.")))
    }
}
