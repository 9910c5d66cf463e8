//! The report's sentences.

use policy_api::{Provisioner, RungState, ScaleUpStep, SpilloverReport};

use crate::capacity::{CapSource, Fleet, Obstacle, Route, ScaleUp, Spill, Stop, Tally};
use crate::prose::{capitalised, counted, listed};

/// Of a long run, so many loops are kept from each end.
const KEPT_LOOPS: usize = 100;
const UNSEEN: &str =
    "none of its instance types that the input shows suits them; give others in the Scenario's machineTypes";

pub(super) fn steps(run: &Spill) -> Vec<ScaleUpStep> {
    let world = &run.fleet.world;
    let kept =
        run.loops.iter().enumerate().filter(|(index, _)| *index < KEPT_LOOPS || index + KEPT_LOOPS >= run.loops.len());
    let steps = kept.map(|(index, own)| {
        let ScaleUp { rung, group, wanted, nodes, .. } = &own.scale_up;
        ScaleUpStep {
            number: index as u32 + 1,
            class: world.ladders[rung.ladder].name.to_string(),
            rung: rung.index as u32,
            machine_type: world.templates[*group].machine_type().to_owned(),
            wanted_nodes: *wanted,
            new_nodes: nodes.len() as u32,
            pods: own.pods,
            pending_after: own.pending_after,
            text: format!("{} They take {}.", run.fleet.tell(&own.scale_up), counted(own.pods, "pod")),
        }
    });
    steps.collect()
}

/// Why some of a workload's pods are never made, or get no node.
pub(super) fn why_left(tally: &Tally, fleet: &Fleet) -> Option<String> {
    let refused = tally.ask.refusal.as_ref().and_then(|refusal| refusal.causes.first());
    let refused = refused.map(|cause| if cause.why.is_empty() { cause.message() } else { cause.why.clone() });
    let left = (tally.left.count > 0).then(|| match (&fleet.world.kins[tally.ask.kin].route, tally.undecided_at) {
        (Route::Undecided(why), _) => why.clone(),
        (_, Some(rung)) => {
            let why = fleet.world.rung(rung).defect.as_ref().map_or(UNSEEN, |defect| defect.why());
            format!("They come to {}, and {why}.", fleet.world.ladders[rung.ladder].describe(rung.index))
        }
        _ => fleet.why_pending(&tally.left),
    });
    let sentences: Vec<_> = refused.into_iter().chain(left).collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

pub(super) fn notes(run: &Spill, is_estimate: bool) -> Vec<String> {
    let world = &run.fleet.world;
    let mut notes = world.unmodelled.clone().into_list();
    if world.caps.all.iter().any(|cap| cap.inert.is_none() && matches!(cap.source, CapSource::Quota(_))) {
        notes.push(
            "A CapacityQuota is a soft cap on the autoscaler alone. It may be overshot slightly, resizing a pool by hand \
             bypasses it, and it removes no node."
                .to_owned(),
        );
    }
    if is_silent(run) {
        notes.push("This spillover emits no event: \"exceeded quota\" appears only when no rung helps.".to_owned());
    }
    if world.caps.all.iter().any(|cap| matches!(cap.source, CapSource::NodePool(_))) {
        notes.push(
            "While Karpenter plans, it charges each new node to its NodePool as the largest type that it could be, so pods \
             can spill before a limit is reached. A limit removes no node, and consolidation is not modelled."
                .to_owned(),
        );
    }
    if is_estimate {
        notes.push(
            "Sizes within a family are an estimate: they follow the autoscaler's published scoring, but the stock, prices \
             and settings of a real cluster differ. A rung that names one machine type is exact."
                .to_owned(),
        );
    }
    notes
}

/// Whether Cluster Autoscaler passed over a capped rung, and still found a node for every pod.
fn is_silent(run: &Spill) -> bool {
    let spills = |ScaleUp { rung, passed, .. }: &ScaleUp| {
        run.fleet.world.ladders[rung.ladder].provisioner != Provisioner::Karpenter
            && passed.iter().any(|(_, stop)| matches!(stop, Stop::Obstacle(Obstacle::Limits(_))))
    };
    run.tallies.iter().all(|tally| tally.left.count == 0) && run.loops.iter().any(|it| spills(&it.scale_up))
}

pub(super) fn summary(report: &SpilloverReport) -> String {
    if report.workloads.is_empty() {
        let lone = report.quotas.first().filter(|_| report.classes.is_empty() && report.quotas.len() == 1);
        return lone.map_or("No workload of the input asks for these nodes.".to_owned(), |quota| {
            format!("Quota {}: {}", quota.name, quota.explanation)
        });
    }
    let has_several = report.classes.iter().filter(|class| class.all_rungs().any(|rung| rung.pods > 0)).count() > 1;
    let on_rungs = report.classes.iter().flat_map(|class| {
        let of_class = if has_several { format!(" of {}", class.name) } else { String::new() };
        class.all_rungs().filter(|rung| rung.pods > 0).map(move |rung| {
            let capped = if rung.state == RungState::Capped { ", where it is capped" } else { "" };
            format!("{} on {}{of_class} ({} cores{capped})", rung.pods, rung.name, rung.provisioned_cores)
        })
    });
    let existing =
        (report.pods_on_existing_nodes > 0).then(|| format!("{} on existing nodes", report.pods_on_existing_nodes));
    let places = listed(existing.into_iter().chain(on_rungs));
    let (asked, pending, undecided) = (report.asked_pods, report.pending_pods, report.undecided_pods);
    let refused: u32 = report.workloads.iter().map(|it| it.refused).sum();
    let verb = |count: u32, one: &'static str, many: &'static str| if count == 1 { one } else { many };
    let mut sentences = vec![match (pending, undecided) {
        _ if asked == 0 => "No pod asks for a node.".to_owned(),
        (0, 0) => format!("Nothing stays Pending: of {}, {places}.", counted(asked, "pod")),
        (0, _) => format!(
            "The input does not say where {undecided} of {} {}.",
            counted(asked, "pod"),
            verb(undecided, "goes", "go")
        ),
        _ => format!("{pending} of {} {} Pending.", counted(asked, "pod"), verb(pending, "stays", "stay")),
    }];
    sentences.extend((pending + undecided > 0 && !places.is_empty()).then(|| format!("The rest: {places}.")));
    sentences.extend(
        (pending > 0 && undecided > 0).then(|| format!("The input does not say where {undecided} more would go.")),
    );
    sentences
        .extend((refused > 0).then(|| capitalised(format!("admission refuses {}.", counted(refused, "further pod")))));
    let inert = listed(report.quotas.iter().filter(|quota| !quota.enforced).map(|quota| &quota.name));
    sentences.extend((!inert.is_empty()).then(|| format!("The autoscaler ignores quota {inert}.")));
    sentences.join(" ")
}
