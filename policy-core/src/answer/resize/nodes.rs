//! The room on each node, and what the scheduler makes of the pod meanwhile.

use std::cmp::Reverse;
use std::rc::Rc;

use policy_api::{Billing, Neighbour, NodeRoom, Outcome, ResourceRoom};

use crate::admission::{Applied, totals};
use crate::capacity::{Needs, Template};
use crate::kubelet::queue;
use crate::kubelet::room::{Room, Tenant, allocated_requests};
use crate::model::{Quantity, RESIZABLE, ResourceList};
use crate::prose::listed;
use crate::resize::{Resizer, Settled, Verdict, billing};

const NEIGHBOURS_SHOWN: usize = 5;

pub(super) fn rooms(
    applied: &Applied,
    resizer: &Resizer<'_>,
    verdicts: &[Verdict<'_>],
    worst: &Verdict<'_>,
) -> Vec<NodeRoom> {
    let mut by_node = std::collections::BTreeMap::<_, (Rc<Room<'_>>, Vec<&Verdict<'_>>)>::new();
    let first = resizer.room(&worst.subject).machine.name.clone();
    // Replicas that are not in the input each have a node to themselves, so one stands for all.
    for verdict in verdicts.iter().filter(|verdict| {
        verdict.subject.has_kubelet() && (verdict.subject.pod.status.is_some() || std::ptr::eq(*verdict, worst))
    }) {
        let room = resizer.room(&verdict.subject);
        by_node
            .entry((room.machine.name != first, room.machine.name.clone()))
            .or_insert((room, Vec::new()))
            .1
            .push(verdict);
    }
    by_node
        .values()
        .map(|(room, verdicts)| node_room(applied, room, verdicts))
        .filter(|room| !room.resources.is_empty())
        .collect()
}

fn node_room(applied: &Applied, room: &Room<'_>, verdicts: &[&Verdict<'_>]) -> NodeRoom {
    let (mut before, mut asked, mut own) = <(ResourceList, ResourceList, ResourceList)>::default();
    for verdict in verdicts {
        before.add(&allocated_requests(&verdict.subject.pod));
        asked.add(&totals::effective(&verdict.asked.spec).requests);
        room.tenant(verdict.subject.source).into_iter().for_each(|tenant| own.add(&tenant.requests));
    }
    let resource_room = |resource: &str| {
        let [before, asked, own] = [&before, &asked, &own].map(|list| list.get(resource).unwrap_or_default());
        let (allocatable, others) = (room.machine.allocatable(resource)?, room.held(resource) - own);
        let shown = |value: Quantity| value.readable(resource).to_string();
        Some(ResourceRoom {
            resource: resource.to_owned(),
            allocatable: shown(allocatable),
            others: shown(others),
            before: shown(before),
            asked: shown(asked),
            short: Some(asked + others - allocatable).filter(|short| short.is_positive()).map(shown),
            percent: (asked + others).times(100).holds(allocatable),
            percent_others: others.times(100).holds(allocatable),
            percent_before: (before + others).times(100).holds(allocatable),
        })
    };
    let resources: Vec<_> = RESIZABLE.into_iter().filter_map(resource_room).collect();

    let deferred = verdicts.iter().find(|verdict| verdict.outcome == Outcome::Deferred);
    let scarce = resources
        .iter()
        .find(|room| room.short.is_some())
        .filter(|_| deferred.is_some())
        .map(|room| room.resource.as_str());
    let is_neighbour = |tenant: &&Tenant<'_>| {
        scarce.is_some_and(|scarce| tenant.requests.positive(scarce).is_some())
            && !verdicts.iter().any(|verdict| verdict.subject.source.is(&tenant.placed.object))
    };
    let mut neighbours: Vec<_> = room.tenants.iter().filter(is_neighbour).collect();
    neighbours.sort_by_key(|tenant| Reverse(scarce.and_then(|scarce| tenant.requests.get(scarce))));
    let neighbours = neighbours.into_iter().take(NEIGHBOURS_SHOWN).map(|tenant| Neighbour {
        namespace: applied.cluster.namespace_of(&tenant.placed.object.head).to_owned(),
        name: tenant.placed.object.name().to_string(),
        requests: tenant.requests.amounts(),
    });
    NodeRoom {
        name: room.machine.name.as_deref().map(str::to_owned),
        pods: verdicts.len() as u32,
        neighbours: neighbours.collect(),
        queue: deferred
            .map(|verdict| queue::with(room, verdict.subject.source, &verdict.subject.pod, &verdict.asked.spec))
            .unwrap_or_default(),
        retry: deferred.map(|_| queue::RETRY.to_owned()),
        resources,
    }
}

/// Says so where the target's place in a retry queue goes against priority.
pub(super) fn out_of_priority(rooms: &[NodeRoom]) -> Option<String> {
    let queue = &rooms.first()?.queue;
    let place = queue.iter().position(|queued| queued.is_target)?;
    let (earlier, own, later) = (&queue[..place], &queue[place], &queue[place + 1..]);
    let overtaking = earlier.iter().find(|it| it.priority < own.priority).map(|it| (it, own));
    let (first, second) = overtaking.or_else(|| Some((own, later.iter().find(|it| it.priority > own.priority)?)))?;
    Some(format!(
        "Resizes that do not grow are retried first, whatever their priority, so {} goes before {}.",
        first.name, second.name
    ))
}

pub(super) fn billing(applied: &Applied, room: &Room<'_>, verdict: &Verdict<'_>, settled: &Settled<'_>) -> Billing {
    let [before, meanwhile] = billing::before_and_meanwhile(room, verdict, settled, applied.cluster.release);
    let node = room.machine.node.map(|node| Template::of_node(node, &applied.cluster));
    let crowded_out = applied.pods_on(None).iter().filter(|waiting| {
        let requests = totals::effective(&waiting.pod.spec).requests;
        let is_allowed = |node| Needs::of(&waiting.pod.spec).misfit(node).is_none();
        before.has_room_for(&requests) && !meanwhile.has_room_for(&requests) && node.as_ref().is_none_or(is_allowed)
    });

    let lost = listed(RESIZABLE.into_iter().filter_map(|resource| {
        let [was, is] = [before.free(resource)?, meanwhile.free(resource)?].map(|free| free.readable(resource));
        (is < was).then(|| format!("{is} of {resource} free instead of {was}"))
    }));
    let consequence = match verdict.outcome {
        Outcome::Infeasible => "An infeasible size is not billed, so nothing is crowded out.".to_owned(),
        Outcome::Deferred if !lost.is_empty() => {
            format!("The pod is billed for room that it does not have yet: new pods see {lost}.")
        }
        _ if !lost.is_empty() => format!("New pods see {lost}."),
        Outcome::Blocked => "Room that the pod gives up stays billed until the resize is applied.".to_owned(),
        _ => String::new(),
    };
    let crowds_out = crowded_out.map(|waiting| waiting.object.name().to_string()).take(100).collect();
    Billing { before: before.own.amounts(), meanwhile: meanwhile.own.amounts(), consequence, crowds_out }
}
