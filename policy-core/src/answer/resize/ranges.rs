//! The outcome at each stop of a slider. Every stop is tried on the engine itself.

use policy_api::{
    Amounts, Moves, Outcome, ResizeRanges, ResizeRangesRequest, SizeChange, Slider, Stop, Track, Unanswerable,
};

use crate::admission::Applied;
use crate::model::{CPU, Name, PodSpec, Quantity, RESIZABLE, Section};
use crate::resize::{Change, Resizer, Setting, Subject, target};

/// Pods tried, over all stops. A workload of hundreds gets fewer stops.
const TRIALS: usize = 40_000;
const MOST_STOPS: usize = 100;
const FEWEST_STOPS: usize = 4;
const MOST_SLIDERS: usize = 500;
/// A slider reaches so many times the request, or twice the limit if that is more.
const REACH: i64 = 4;
/// In millicores or mebibytes. It keeps every stop within 64 bits.
const LARGEST: i64 = 1 << 36;

pub(in crate::answer) fn ranges(
    applied: &Applied,
    request: &ResizeRangesRequest,
) -> Result<ResizeRanges, Unanswerable> {
    if request.sliders.len() > MOST_SLIDERS {
        return Err(Unanswerable::new(format!("a request may have {MOST_SLIDERS} sliders at most")));
    }
    let found = target::find(applied, &request.target)?;
    let subjects = found.subjects()?;
    let readable = policy_api::Change::Sizes(request.changes.iter().map(readable).collect());
    let others = match Change::new(&readable, &subjects[0].pod)? {
        Change::Sizes(settings) => settings,
        Change::Patch(..) => Vec::new(),
    };
    let tracer = Tracer {
        start: Resizer::new(applied, &found.row.namespace),
        stops: (TRIALS / subjects.len().saturating_mul(request.sliders.len()).max(1)).clamp(FEWEST_STOPS, MOST_STOPS),
        is_never_made: found.never_made().is_some(),
        subjects,
        others,
    };
    Ok(ResizeRanges { tracks: request.sliders.iter().map(|slider| tracer.track(slider)).collect::<Result<_, _>>()? })
}

fn readable(change: &SizeChange) -> SizeChange {
    let kept = |amounts: &Amounts| amounts.iter().filter(|(_, text)| text.trim().parse::<Quantity>().is_ok()).collect();
    SizeChange { requests: kept(&change.requests), limits: kept(&change.limits), ..change.clone() }
}

struct Tracer<'a> {
    start: Resizer<'a>,
    subjects: Vec<Subject<'a>>,
    others: Vec<Setting>,
    stops: usize,
    is_never_made: bool,
}

impl Tracer<'_> {
    fn track(&self, slider: &Slider) -> Result<Track, Unanswerable> {
        let resource = slider.resource.as_str();
        if !RESIZABLE.contains(&resource) {
            return Err(Unanswerable::new("a slider is for a resource that can be resized").with_choices(RESIZABLE));
        }
        let sections: &[Section] = match slider.moves {
            Moves::Request => &[Section::Requests],
            Moves::Limit => &[Section::Limits],
            Moves::Both => &Section::BOTH,
        };
        let container = slider.container.as_deref().map(Name::new);
        let setting =
            |section, value| Setting { container: container.clone(), section, resource: resource.into(), value };
        let spec = &self.subjects[0].pod.spec;
        let [request, limit] = Section::BOTH.map(|section| present(spec, container.as_ref(), section, resource));
        let own = if slider.moves == Moves::Limit { limit } else { request };

        let mut values = scale(resource, request, limit, self.stops);
        values.extend([request, limit].into_iter().flatten());
        values.sort();
        values.dedup();
        let field = setting(sections[0], Quantity::default());
        let asked = self.others.iter().rfind(|other| other.is_same_field(&field)).map(|other| other.value);
        let distance = |index: &usize, to: Quantity| units(resource, values[*index]).abs_diff(units(resource, to));

        let stop = |value: &Quantity| {
            let moved = sections.iter().map(|section| setting(*section, *value));
            let outcome = self.outcome(&Change::Sizes(self.others.iter().cloned().chain(moved).collect()))?;
            Ok(Stop { value: value.to_string(), outcome })
        };
        Ok(Track {
            slider: slider.clone(),
            stops: values.iter().map(stop).collect::<Result<_, Unanswerable>>()?,
            present: values.iter().position(|value| Some(*value) == own),
            asked: asked.and_then(|asked| (0..values.len()).min_by_key(|index| distance(index, asked))),
        })
    }

    fn outcome(&self, change: &Change) -> Result<Outcome, Unanswerable> {
        let mut worst = if self.is_never_made { Outcome::Rejected } else { Outcome::NoChange };
        let mut resizer = self.start.clone();
        for subject in &self.subjects {
            worst = resizer.resize(subject.clone(), change)?.iter().map(|it| it.outcome).fold(worst, Outcome::max);
            if worst == Outcome::Rejected {
                break;
            }
        }
        Ok(worst)
    }
}

fn present(spec: &PodSpec, container: Option<&Name>, section: Section, resource: &str) -> Option<Quantity> {
    let resources = container.map_or(spec.resources.as_ref(), |name| Some(&spec.container(name)?.container.resources));
    resources?[section].positive(resource)
}

/// Millicores or mebibytes.
fn units(resource: &str, value: Quantity) -> i64 {
    (if resource == CPU { value.milli_value() } else { value.value() >> 20 }).clamp(0, LARGEST)
}

/// At most `most` round values, evenly spaced. A request and its limit share them, so that their sliders line up.
fn scale(resource: &str, request: Option<Quantity>, limit: Option<Quantity>, most: usize) -> Vec<Quantity> {
    let [request, limit] = [request, limit].map(|value| value.map(|value| units(resource, value)));
    let usual = if resource == CPU { 500 } else { 512 };
    let end = (request.or(limit).unwrap_or(usual).max(1) * REACH).max(limit.unwrap_or(0) * 2).unsigned_abs();
    let least = end.div_ceil(most as u64);
    let step = match resource {
        CPU => (0..15).flat_map(|power| [1, 2, 5].map(|it| it * 10u64.pow(power))).find(|step| *step >= least),
        _ => Some(least.next_power_of_two()),
    };
    let step = step.unwrap_or(least);
    let value =
        |units: i64| if resource == CPU { Quantity::from_milli(units) } else { Quantity::from_bytes(units << 20) };
    (1..=end.div_ceil(step)).map(|index| value((index * step) as i64)).collect()
}
