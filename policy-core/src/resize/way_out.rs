//! The nearest resize that lands. Every size is tried on the engine itself, so a suggestion is never a guess.

use policy_api::Outcome;

use super::moves::{MOST_STEPS, Move, completed, in_proportion, wanted_moves, with};
use super::{Change, Resizer, Setting, Subject, Verdict};
use crate::admission::qos;
use crate::kubelet::{evidence, restarts, sizes};
use crate::model::{MEMORY, PodSpec, Quantity, Release, Section};
use crate::prose::listed;
use crate::runtime;

/// Pods tried, over all sizes. It bounds the search for a workload of thousands.
const TRIALS: usize = 100_000;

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
                (
                    now.unwrap_or(if step.wanted.section == Section::Requests { 0 } else { (to * 64).min(MOST_STEPS) }),
                    to,
                )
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
            let risk = |spec| runtime::after_resize(running, spec, name, restarts.iter().any(|it| it == name)).risk;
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
        None => format!("the resizePolicy of {}", listed(verdict.restarts())),
    }
}
