mod containers;
mod nodes;
mod pasted;
mod prerequisites;
mod ranges;
mod stages;
mod stated;
mod warnings;
mod ways_out;

use policy_api::{Basis, ObjectName, Outcome, PodOutcome, ResizeReport, ResizeRequest, Unanswerable};

use crate::admission::quota::Bill;
use crate::admission::{Applied, injection, qos};
use crate::kubelet::{cgroups, sizes};
use crate::model::{Assumptions, Kind};
use crate::prose::{counted, listed};
use crate::resize::target::Found;
use crate::resize::{self, Change, Resizer, Settled, Verdict, command, way_out};
pub(super) use pasted::pasted;
pub(super) use ranges::ranges;

pub(super) fn answer(applied: &Applied, request: &ResizeRequest) -> Result<ResizeReport, Unanswerable> {
    let release = applied.cluster.release;
    let (found, change) = stated::resolve(applied, request)?;
    let (namespace, subjects) = (found.row.namespace.as_str(), found.subjects()?);
    let change = Change::new(&change, &subjects[0].pod)?;
    let never_made = found.never_made();

    let start = Resizer::new(applied, namespace);
    let (mut resizer, mut verdicts) = (start.clone(), Vec::new());
    for subject in subjects.iter().cloned() {
        match never_made {
            Some(refusal) => verdicts.push(Verdict::unchanged(subject).rejected(refusal.clone())),
            None => verdicts.extend(resizer.resize(subject, &change)?),
        }
    }
    let worst = verdicts.iter().rev().max_by_key(|verdict| verdict.outcome).expect("a target has at least one subject");
    let (pod, settled, room) = (&worst.subject.pod, Settled::of(worst), resizer.room(&worst.subject));
    let accounts: Vec<_> = resizer.ledger.covering(&Bill::new(pod, release)).collect();

    let needs_way_out = worst.outcome > Outcome::InPlace && never_made.is_none();
    let peers = if needs_way_out { way_out::peers(&subjects, worst) } else { Vec::new() };
    let ways = if needs_way_out { way_out::find(&start, &peers, worst, release) } else { Vec::new() };
    let is_stored = worst.outcome != Outcome::Rejected && worst.asked.spec != pod.spec;
    let is_written = is_stored && worst.outcome != Outcome::Infeasible && worst.subject.has_kubelet();

    let mut assumptions = assume_pods(applied, found, worst);
    let stages = stages::of(worst, applied.server(namespace), &room, &accounts, never_made.is_some(), &mut assumptions);
    super::assume_release(applied, &request.options, &mut assumptions);
    super::assume_quota_usage(accounts.iter().map(|account| (namespace, *account)), &mut assumptions);
    let mut header = super::header(release, assumptions);
    // No kubelet was recorded.
    if !matches!(worst.outcome, Outcome::Rejected | Outcome::NoChange) {
        header.basis = Basis::Source;
    }

    let rooms = nodes::rooms(applied, &resizer, &verdicts, worst);
    let mut warnings = warnings::of(worst, found, &change, applied);
    warnings.extend(nodes::out_of_priority(&rooms));

    Ok(ResizeReport {
        header,
        target: ObjectName {
            kind: found.object.head.kind.to_string(),
            namespace: namespace.to_owned(),
            name: found.object.name().to_string(),
        },
        outcome: worst.outcome,
        summary: format!("{}{}", share(&verdicts, worst.outcome), summary(worst, never_made.is_some())),
        messages: worst.messages(),
        stages,
        restarts: worst.restarts(),
        qos_class_before: qos::of(pod, release),
        qos_class: qos::of(pod, release),
        qos_class_asked: qos::compute(&worst.asked.spec, release),
        containers: containers::containers(worst, &settled, &room.machine),
        pod_resources: containers::pod_level(worst, &settled),
        warnings,
        pods: verdicts.iter().map(|verdict| pod_outcome(verdict, summary(verdict, never_made.is_some()))).collect(),
        quotas: accounts.iter().map(|account| account.report(namespace)).collect(),
        commands: vec![command::kubectl_patch(found, &change, &pod.spec)],
        no_way_out: ways_out::dead_end(applied, worst).filter(|_| needs_way_out && ways.is_empty()),
        ways_out: ways
            .into_iter()
            .map(|way| ways_out::describe(way, found, worst, (peers.len() < subjects.len()).then_some(&peers)))
            .collect(),
        irreversible: is_stored
            .then(|| resize::why_irreversible(&resizer, worst))
            .flatten()
            .map(|cause| undoing(&cause)),
        nodes: rooms,
        billing: (worst.outcome != Outcome::Rejected && worst.subject.has_kubelet())
            .then(|| nodes::billing(applied, &room, worst, &settled)),
        cgroup_writes: if is_written {
            cgroups::writes(pod, &sizes::actual(pod), settled.desired, &room.machine)
        } else {
            Vec::new()
        },
        prerequisites: prerequisites::of(worst, release, &room.machine),
    })
}

fn undoing(cause: &crate::admission::Cause) -> String {
    match cause.message() {
        message if message.is_empty() => format!("This cannot be undone in place. {}", cause.why),
        message => format!("This cannot be undone in place. Going back is refused: {message}"),
    }
}

fn assume_pods(applied: &Applied, found: Found<'_>, verdict: &Verdict<'_>) -> Assumptions {
    let (cluster, head, pod) = (&applied.cluster, &found.object.head, &verdict.subject.pod);
    let mut assumptions = if pod.status.is_none() { applied.assumptions_of(found.row) } else { Assumptions::default() };
    for marker in injection::markers(pod, applied.server(&found.row.namespace)).iter().filter(|_| pod.status.is_none())
    {
        assumptions.add(format!("{} asks for a sidecar that no Scenario declares, and it is left out.", marker.key));
    }
    if head.meta.is_anonymous {
        assumptions.add("The pod's name is not known: put it in the command.");
    }
    if verdict.subject.pod.status.is_none() {
        assumptions.add(match head.kind {
            Kind::Pod => {
                format!("{head} has no status. It is taken to have been created as written, and to be running.")
            }
            _ => format!(
                "No pod of {head} is in the input. It is taken to be running {} of its template.",
                counted(found.fate.admitted.max(1), "pod")
            ),
        });
    }
    if cluster.overridden.iter().any(|(_, winner)| std::rc::Rc::ptr_eq(winner, head)) {
        assumptions.add(format!(
            "{head} stands more than once in the input, and the one at {}:{} is taken.",
            head.origin.piece.file, head.origin.line
        ));
    }
    if let Some(filled) = &head.filled_in {
        assumptions.add(format!("{head} is only part of an object; podfit filled in {}.", listed(filled)));
    }
    assumptions
}

/// `2 of 5 pods: `, unless all fare alike.
fn share(verdicts: &[Verdict<'_>], outcome: Outcome) -> String {
    let count = |only: Option<Outcome>| -> u64 {
        verdicts
            .iter()
            .filter(|verdict| only.is_none_or(|only| verdict.outcome == only))
            .map(|verdict| u64::from(verdict.subject.count))
            .sum()
    };
    let (some, all) = (count(Some(outcome)), count(None));
    if some == all { String::new() } else { format!("{some} of {all} pods fare worst. ") }
}

fn summary(verdict: &Verdict<'_>, is_never_made: bool) -> String {
    match verdict.causes().first().filter(|_| is_never_made) {
        Some(cause) => format!("There is nothing to resize: the pod is refused when it is created. {}", cause.why)
            .trim_end()
            .to_owned(),
        None => verdict.summary(),
    }
}

fn pod_outcome(verdict: &Verdict<'_>, summary: String) -> PodOutcome {
    PodOutcome {
        name: verdict.subject.name(),
        count: verdict.subject.count,
        node: verdict.subject.pod.spec.node_name.as_deref().map(str::to_owned),
        outcome: verdict.outcome,
        summary,
        messages: verdict.messages(),
        restarts: verdict.restarts(),
    }
}
