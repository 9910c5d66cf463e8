//! What a stuck pod's own status shows of its node. The kubelet's message often holds what the input otherwise lacks: a
//! static policy, the room left, the memory in use.

use std::borrow::Cow;

use policy_api::Outcome;

use crate::admission::{Cause, totals};
use crate::model::{CPU, MEMORY, Machine, Pod, PodSpec, Quantity, RESIZABLE};

/// What the message of `PodResizePending` rules out.
enum Rule {
    AnyChange,
    Request(&'static str),
    /// More of a resource than this, in all.
    Above(&'static str, Quantity),
}

fn figure_after(message: &str, label: &str) -> Option<i64> {
    let rest = message.split_once(label)?.1;
    rest[..rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len())].parse().ok()
}

/// From a message that a node has too little: the resource, its allocatable, and what the other pods hold of that.
fn shortage(message: &str) -> Option<(&'static str, Quantity, Quantity)> {
    let resource = RESIZABLE.into_iter().find(|resource| message.contains(&format!(": {resource}, requested")))?;
    let quantity = if resource == CPU { Quantity::from_milli } else { Quantity::from_bytes };
    let (allocatable, used) = (figure_after(message, ", capacity: ")?, figure_after(message, "used: ").unwrap_or(0));
    Some((resource, quantity(allocatable), quantity(used)))
}

/// The pod's node, with the allocatable that the pod's status gives where nothing else does.
pub(crate) fn sized<'m, 'a>(machine: &'m Machine<'a>, pod: &Pod) -> Cow<'m, Machine<'a>> {
    let mut machine = Cow::Borrowed(machine);
    let shown = pod.status.as_ref().and_then(|status| shortage(&status.resize_pending.as_ref()?.message));
    if let Some((resource, allocatable, _)) = shown.filter(|(resource, ..)| machine.allocatable(resource).is_none()) {
        machine.to_mut().predicted.set(resource, allocatable);
    }
    machine
}

fn rule_of(message: &str) -> Option<Rule> {
    if let Some((resource, allocatable, used)) = shortage(message) {
        return Some(Rule::Above(resource, allocatable - used));
    }
    let says = |words: &str| message.contains(words);
    match () {
        () if says("Manager static policy")
            || says("on Windows")
            || says("InPlacePodVerticalScaling is disabled")
            || says("had condition") =>
        {
            Some(Rule::AnyChange)
        }
        () if says("CPU Manager") => Some(Rule::Request(CPU)),
        () if says("Memory Manager") || says("with swap") => Some(Rule::Request(MEMORY)),
        () => None,
    }
}

/// Whether the status says enough to tell which other sizes are held up too.
pub(crate) fn is_telling(pod: &Pod) -> bool {
    let pending = pod.status.as_ref().and_then(|status| status.resize_pending.as_ref());
    pending.map_or_else(|| usage_in_error(pod).is_some(), |pending| rule_of(&pending.message).is_some())
}

/// The verdict on `desired`, if what holds up the pod's present resize holds that up too.
pub(crate) fn holds_up(pod: &Pod, allocated: &PodSpec, desired: &PodSpec) -> Option<(Outcome, Cause)> {
    let status = pod.status.as_ref()?;
    let pending = status.resize_pending.as_ref()?;
    let applies = match rule_of(&pending.message)? {
        Rule::AnyChange => true,
        Rule::Request(resource) => {
            let mut pairs = allocated.all_containers().zip(desired.all_containers());
            pairs.any(|(before, after)| {
                before.resources.requests.get(resource) != after.resources.requests.get(resource)
            })
        }
        Rule::Above(resource, room) => {
            totals::effective(desired).requests.get(resource).is_some_and(|request| request > room)
        }
    };
    let cause = Cause::plain(pending.message.as_str())
        .bound_by("the node")
        .why(format!(
            "The pod's status gives this as the reason that its last resize is {}, and it holds for this size too.",
            pending.reason
        ))
        .fix("Stay within what the message allows, or go back to the allocated size.");
    applies.then_some((if status.is_resize_infeasible() { Outcome::Infeasible } else { Outcome::Deferred }, cause))
}

fn usage_in_error(pod: &Pod) -> Option<(&str, Quantity)> {
    let message = &pod.status.as_ref()?.resize_in_progress.as_ref()?.message;
    Some((message, Quantity::from_bytes(figure_after(message, "below current usage (")?)))
}

/// From a failed attempt to lower its memory limit. The figure is the whole pod's, so for one of several it is an upper
/// bound.
pub(crate) fn memory_usage(pod: &Pod, container: &str) -> Option<Quantity> {
    let (message, usage) = usage_in_error(pod)?;
    let is_alone = pod.spec.all_containers().filter(|container| !container.is_plain_init()).count() == 1;
    (is_alone || message.contains(&format!("container {container:?}"))).then_some(usage)
}
