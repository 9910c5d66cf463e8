//! The nearest resize that lands. Every size is tried on the engine itself, so a suggestion is never a guess.

use policy_api::{Outcome, QosClass};

use super::{Change, Resizer, Setting, Subject, Verdict};
use crate::admission::{qos, totals};
use crate::kubelet::{evidence, restarts, sizes};
use crate::model::{CPU, MEMORY, Name, PodSpec, Quantity, RESIZABLE, Release, Resources, Section};
use Section::{Limits, Requests};

/// Pods tried, over all sizes. It bounds the search for a workload of thousands.
const TRIALS: usize = 100_000;

/// So many mebibytes still fit in 64 bits.
const MOST_STEPS: i128 = 1 << 42;

pub(crate) struct Found {
    pub(crate) settings: Vec<Setting>,
    pub(crate) outcome: Outcome,
    pub(crate) restarts: Vec<String>,
    /// What keeps it from being any nearer.
    pub(crate) bound_by: Vec<String>,
}

/// The nearest that lands at all and, if that restarts something, the nearest that lands live. `failed` is the verdict
/// that it is a way out of, and `subjects` are the pods that it is for.
pub(crate) fn find<'a>(
    start: &Resizer<'a>,
    subjects: &[Subject<'a>],
    failed: &Verdict<'_>,
    release: Release,
) -> Vec<Found> {
    let (start, running) = (&Resizer { wants_headroom: true, ..start.clone() }, sizes::actual(&failed.subject.pod));
    let new_search =
        |worst: Outcome| Search { start, subjects, failed, release, worst, trials: 0, bound_by: Vec::new() };
    let wanted = wanted_moves(&running, &failed.asked.spec);
    // Where only the pod's status says that it is stuck, and not why, no other size can be vouched for.
    let is_blind = failed.asked.spec == failed.subject.pod.spec && !evidence::is_telling(&failed.subject.pod);
    let search = |worst| {
        let nearest = |groups| new_search(worst).run(&running, groups).filter(|_| !is_blind);
        nearest(wanted.clone()).or_else(|| nearest(in_proportion(&wanted, &running)?))
    };
    let withdrawal =
        || new_search(Outcome::InPlace).attempt(&running, &[]).ok().filter(|found| found.outcome == Outcome::InPlace);

    let landing = if failed.outcome.lands() { None } else { search(Outcome::Restart).or_else(withdrawal) };
    let restarts = landing.as_ref().map_or(failed.outcome, |found| found.outcome) == Outcome::Restart;
    landing.into_iter().chain(restarts.then(|| search(Outcome::InPlace)).flatten()).collect()
}

/// The pods that run at the size of the one that failed. Any other could be moved away from what was asked.
pub(crate) fn peers<'a>(subjects: &[Subject<'a>], failed: &Verdict<'_>) -> Vec<Subject<'a>> {
    let running = sizes::actual(&failed.subject.pod);
    let is_alike =
        |other: &PodSpec| wanted_moves(&running, other).is_empty() && wanted_moves(other, &running).is_empty();
    subjects.iter().filter(|subject| is_alike(&sizes::actual(&subject.pod))).cloned().collect()
}

/// The same moves, with each request or limit that was left alone keeping its ratio to the other, for a LimitRange that
/// bounds that. `None` if there is none such.
fn in_proportion(groups: &[Vec<Move>], running: &PodSpec) -> Option<Vec<Vec<Move>>> {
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

struct Search<'s, 'a> {
    start: &'s Resizer<'a>,
    subjects: &'s [Subject<'a>],
    failed: &'s Verdict<'s>,
    release: Release,
    /// The worst outcome that will do.
    worst: Outcome,
    trials: usize,
    bound_by: Vec<String>,
}

/// One value, from what is running to what is wanted.
#[derive(Clone)]
pub(super) struct Move {
    pub(super) wanted: Setting,
    from: Option<Quantity>,
}

impl Search<'_, '_> {
    /// Takes one container's resource at a time, those that shrink first since they make room, and moves its request
    /// and limit together and then apart, each as far as still lands.
    fn run(mut self, running: &PodSpec, mut groups: Vec<Vec<Move>>) -> Option<Found> {
        groups.sort_by_key(|group| group.iter().any(|step| step.from < Some(step.wanted.value)));

        let mut reached: Vec<_> = groups
            .iter()
            .flatten()
            .filter_map(|step| step.from.map(|value| Setting { value, ..step.wanted.clone() }))
            .collect();
        let everything = with(&reached, groups.iter().flatten().map(|step| step.wanted.clone()));
        if let Ok(found) = self.attempt(running, &everything) {
            return Some(Found { bound_by: vec![binder(self.failed)], ..found })
                .filter(|found| found.outcome != Outcome::NoChange);
        }
        let mut best = None;
        for group in &groups {
            let apart = group.iter().rev().map(std::slice::from_ref).filter(|_| group.len() > 1);
            for moves in [group.as_slice()].into_iter().chain(apart) {
                if let Some((settings, found)) = self.advance(running, &reached, moves) {
                    (reached, best) = (settings, Some(found));
                }
            }
        }
        best.filter(|found| found.outcome != Outcome::NoChange).map(|found| Found { bound_by: self.bound_by, ..found })
    }

    /// Bisects between where `reached` has these values and where they are wanted.
    fn advance(&mut self, running: &PodSpec, reached: &[Setting], moves: &[Move]) -> Option<(Vec<Setting>, Found)> {
        let resource = moves[0].wanted.resource.as_str();
        let spans: Vec<_> = moves
            .iter()
            .map(|step| {
                let to = step.wanted.value.steps(resource);
                let now = reached
                    .iter()
                    .find(|setting| setting.is_same_field(&step.wanted))
                    .map(|setting| setting.value.steps(resource));
                // A new request is approached from nothing, and a new limit from far above.
                (now.unwrap_or(if step.wanted.section == Requests { 0 } else { (to * 64).min(MOST_STEPS) }), to)
            })
            .collect();
        let whole = spans.iter().map(|(from, to)| (to - from).abs()).max().unwrap_or(0).max(1);
        let at = |part: i128| {
            let moved = moves.iter().zip(&spans).map(|(step, (from, to))| match part == whole {
                true => step.wanted.clone(),
                false => Setting {
                    value: Quantity::of_steps(resource, from + (to - from) * part / whole),
                    ..step.wanted.clone()
                },
            });
            with(reached, moved)
        };
        if moves.iter().all(|step| {
            reached.iter().any(|setting| setting.is_same_field(&step.wanted) && setting.value == step.wanted.value)
        }) {
            return None;
        }

        let (mut good, mut bad, mut best, mut bound) = (0, whole + 1, None, None);
        // The ends come first, since most moves work either all the way or not at all.
        let mut guesses = [whole, 1, whole - 1].into_iter();
        while bad - good > 1 && self.trials < TRIALS {
            let part = guesses.find(|part| good < *part && *part < bad).unwrap_or((good + bad) / 2);
            match self.attempt(running, &at(part)) {
                Ok(found) => (good, best) = (part, Some((at(part), found))),
                Err(binder) => (bad, bound) = (part, Some(binder)),
            }
        }
        // Moving one of a pair alone breaks rules that moving both does not, which says nothing new.
        let is_news = best.is_some() || moves.len() > 1 || self.bound_by.is_empty();
        self.bound_by.extend(bound.filter(|bound| is_news && !self.bound_by.contains(bound)));
        best
    }

    /// Runs the settings, with whatever they force, on every pod. The error is what stopped them.
    fn attempt(&mut self, running: &PodSpec, settings: &[Setting]) -> Result<Found, String> {
        let pod = &self.failed.subject.pod;
        let sized = completed(running, settings, qos::of(pod, self.release));
        // Against the spec, which a pending resize has already moved, and for the pods that differ from this one.
        let differing = wanted_moves(&pod.spec, &sized).into_iter().chain(wanted_moves(running, &sized)).flatten();
        let settings = with(&[], differing.map(|step| step.wanted));
        let change = Change::Sizes(settings.clone());

        let mut resizer = self.start.clone();
        let (mut outcome, mut restarts) = (Outcome::NoChange, Vec::new());
        for subject in self.subjects {
            self.trials += 1;
            for verdict in resizer.resize(subject.clone(), &change).map_err(|error| error.message)? {
                if verdict.outcome > self.worst {
                    return Err(binder(&verdict));
                } else if verdict.outcome > outcome {
                    (outcome, restarts) = (verdict.outcome, verdict.restarts());
                }
            }
        }
        let endangered = restarts::pairs(running, &sized).find(|pair| {
            let (name, [before, after]) = (&pair.after.1.container.name, pair.limits(MEMORY));
            let risk =
                |spec| crate::runtime::after_resize(running, spec, name, restarts.iter().any(|it| it == name)).risk;
            pair.after.1.process.is_some()
                && after.is_some()
                && (before.is_none() || after < before)
                && risk(&sized).is_some()
        });
        match endangered {
            Some(pair) => Err(format!("the heap of {}", pair.after.1.name)),
            None => Ok(Found { settings, outcome, restarts, bound_by: Vec::new() }),
        }
    }
}

fn binder(verdict: &Verdict<'_>) -> String {
    match verdict.causes().first() {
        Some(cause) => cause.binder(),
        None => format!("the resizePolicy of {}", crate::prose::listed(verdict.restarts())),
    }
}

fn with(base: &[Setting], changes: impl Iterator<Item = Setting>) -> Vec<Setting> {
    let mut settings = base.to_vec();
    for change in changes {
        settings.retain(|setting| !setting.is_same_field(&change));
        settings.push(change);
    }
    settings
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

/// Applies the settings, and drags along the values that must keep up with them.
fn completed(running: &PodSpec, settings: &[Setting], class: QosClass) -> PodSpec {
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
    fn steps(self, resource: &str) -> i128 {
        i128::from(if resource == CPU { self.milli_value() } else { self.value() >> 20 }).min(MOST_STEPS)
    }

    fn of_steps(resource: &str, steps: i128) -> Self {
        if resource == CPU { Self::from_milli(steps as i64) } else { Self::from_bytes((steps as i64) << 20) }
    }
}
