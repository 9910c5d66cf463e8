//! A resize from patch to outcome, through the API server and then the kubelet.

pub(crate) mod billing;
mod change;
pub(crate) mod command;
mod moves;
pub(crate) mod pasted;
mod patched;
pub(crate) mod readiness;
mod settled;
pub(crate) mod target;
mod verdict;
pub(crate) mod way_out;

use std::cell::RefCell;
use std::rc::Rc;

use policy_api::{Outcome, Unanswerable};
use rustc_hash::FxHashMap;

use crate::admission::quota::{Bill, Ledger};
use crate::admission::{self, Applied, Cause, Refusal, Step, totals};
use crate::kubelet::allocation::{self, Allocation};
use crate::kubelet::restarts::{self, Effect};
use crate::kubelet::room::Room;
use crate::kubelet::{cgroups, evidence, memory, sizes};
use crate::manifest::Rereader;
use crate::model::{Gate, Name, Object, Pod, Quantity, RESIZABLE, ResourceList, Selector};
pub(crate) use change::{Change, Setting};
pub(crate) use settled::Settled;
pub(crate) use target::Subject;
pub(crate) use verdict::Verdict;

/// A node's name or, for a pod that has none, whether it is to have one and its `nodeSelector`.
type RoomKey = Result<Name, (bool, String)>;

/// Resizes pod after pod in one namespace, each using up quota and node room that the next then lacks. A clone goes on
/// from the same point.
#[derive(Clone)]
pub(crate) struct Resizer<'a> {
    applied: &'a Applied,
    namespace: &'a str,
    pub(crate) ledger: Ledger,
    /// The memory that each container uses, where the caller knows better than the input.
    pub(crate) in_use: Vec<(Name, Quantity)>,
    /// The pod's node, where the caller knows better than the input.
    pub(crate) node: Option<Rc<Room<'a>>>,
    /// By node, as the input has them. Clones share it.
    rooms: Rc<RefCell<FxHashMap<RoomKey, Rc<Room<'a>>>>>,
    sources: Rc<RefCell<Rereader<'a>>>,
    /// By node, what the resizes so far have added to that.
    grown: FxHashMap<Name, ResourceList>,
    /// Takes memory use to be a quarter above its figure, which leaves out page cache and the next peak.
    wants_headroom: bool,
}

impl<'a> Resizer<'a> {
    pub(crate) fn new(applied: &'a Applied, namespace: &'a str) -> Self {
        let ledger = applied.ledger(namespace).cloned().unwrap_or_default();
        let (in_use, rooms, sources, grown) = Default::default();
        Self { applied, namespace, ledger, in_use, node: None, rooms, sources, grown, wants_headroom: false }
    }

    /// Gives two verdicts where quota has room for only some of the subject's replicas.
    pub(crate) fn resize(&mut self, subject: Subject<'a>, change: &Change) -> Result<Vec<Verdict<'a>>, Unanswerable> {
        let release = self.applied.cluster.release;
        let mut verdict = Verdict::unchanged(subject);
        if !release.has(Gate::InPlacePodVerticalScaling) {
            return Ok(vec![
                verdict.rejected(Refusal { step: Step::Decode, causes: vec![admission::resize::no_subresource()] }),
            ]);
        }
        let patched =
            match change.apply(&verdict.subject, &mut self.sources.borrow_mut(), release, &mut verdict.warnings)? {
                Ok(patched) => patched,
                Err(cause) => return Ok(vec![verdict.rejected(Refusal { step: Step::Decode, causes: vec![*cause] })]),
            };

        let room = self.room(&verdict.subject);
        let (pod, server) = (&verdict.subject.pod, self.applied.server(self.namespace));
        let resized = admission::resize::admit(pod, patched, server, &evidence::sized(&room.machine, pod));
        (verdict.asked, verdict.defaults) = (resized.pod, resized.defaults);
        if let Some(refusal) = resized.refusal {
            return Ok(vec![verdict.rejected(refusal)]);
        }

        let bill = Bill::for_resize(&verdict.subject.pod, &verdict.asked, release);
        Ok(match self.ledger.admit(&bill, verdict.subject.count) {
            (_, None) => vec![self.on_node(verdict, &room)],
            (0, Some(refusal)) => vec![verdict.rejected(refusal)],
            (admitted, Some(refusal)) => {
                let mut rest = verdict.clone();
                rest.subject = verdict.subject.split_off(admitted);
                vec![self.on_node(verdict, &room), rest.rejected(refusal)]
            }
        })
    }

    /// What becomes of a resize that the API server has already accepted.
    pub(crate) fn accepted(&mut self, subject: Subject<'a>, asked: Pod) -> Verdict<'a> {
        let room = self.room(&subject);
        self.on_node(Verdict { asked, ..Verdict::unchanged(subject) }, &room)
    }

    /// The kubelet's steps: allocate, decide what restarts, check memory, write.
    fn on_node(&mut self, mut verdict: Verdict<'a>, room: &Room<'a>) -> Verdict<'a> {
        let (pod, desired) = (verdict.subject.pod.clone(), Rc::clone(&verdict.asked.spec));
        let (allocated, actual) = (sizes::allocated(&pod), sizes::actual(&pod));
        if desired == pod.spec {
            return verdict.or_still_stuck();
        }
        if !verdict.subject.has_kubelet() {
            return Verdict { outcome: Outcome::InPlace, ..verdict };
        }

        let own = room.tenant(verdict.subject.source).map(|tenant| &tenant.requests);
        let (others, machine) = (self.others(room, own), evidence::sized(&room.machine, &pod));
        let request = allocation::Request {
            pod: &pod,
            allocated: &allocated,
            desired: &desired,
            machine: &machine,
            others: &others,
            can_evict: room.can_evict_for(&pod, verdict.subject.source),
        };
        // Going back to the allocated size only withdraws what was pending.
        match if *desired == *allocated { Allocation::Granted } else { allocation::allocate(&request) } {
            Allocation::Pending(outcome, cause) => return verdict.held(outcome, *cause),
            Allocation::GrantedByEviction => verdict.node.evicts = true,
            Allocation::Granted => {}
        }
        if let Some((outcome, cause)) =
            evidence::holds_up(&pod, &allocated, &desired).filter(|_| *desired != *allocated)
        {
            return verdict.held(outcome, cause);
        }
        if let (Some(name), Some(own)) = (&room.machine.name, own) {
            let grown = self.grown.entry(name.clone()).or_default();
            grown.add(&totals::effective(&desired).requests);
            grown.subtract(own);
        }

        verdict.effects = restarts::pairs(&actual, &desired).map(|pair| pair.effect(&pod)).collect();
        match memory::check(&pod, &actual, &desired, room.machine.release, |container| {
            self.usage(&verdict.subject, container)
        }) {
            memory::Check::Failed(cause) => return verdict.held(Outcome::Blocked, *cause),
            memory::Check::Unknown(containers) => verdict.node.unknown_usage = containers,
            memory::Check::Passed => verdict.node.checked_usage = true,
            memory::Check::NotNeeded => {}
        }
        if let Some(cause) = cgroups::sandbox_failure(&pod, &actual, &desired, &room.machine) {
            return verdict.held(Outcome::Blocked, cause);
        }
        let outcome = if verdict.effects.contains(&Effect::Restarts) { Outcome::Restart } else { Outcome::InPlace };
        Verdict { outcome, ..verdict }
    }

    /// The pod's node. One that names none is put on the input's only Node or, of several, on an empty one like the
    /// largest that its `nodeSelector` allows.
    pub(crate) fn room(&self, subject: &Subject<'_>) -> Rc<Room<'a>> {
        if let Some(node) = &self.node {
            return Rc::clone(node);
        }
        let (cluster, spec) = (&self.applied.cluster, &subject.pod.spec);
        let key = spec
            .node_name
            .clone()
            .ok_or_else(|| (subject.has_kubelet(), Selector::from(spec.node_selector.clone()).to_string()));
        let make = || {
            let allowed = cluster
                .nodes
                .values()
                .filter(|node| subject.has_kubelet() && node.head.meta.labels.includes(&spec.node_selector));
            let largest = || {
                allowed
                    .max_by_key(|node| (RESIZABLE.map(|resource| node.allocatable.get(resource)), node.name()))
                    .map(Object::name)
            };
            let machine = cluster.machine_labelled(spec.node_name.as_ref().or_else(largest), &spec.node_selector);
            let is_that_node = spec.node_name.is_some() || cluster.nodes.len() == 1;
            let on_node =
                machine.name.as_ref().filter(|_| is_that_node).map_or(&[][..], |name| self.applied.pods_on(Some(name)));
            Rc::new(Room::new(machine, on_node))
        };
        Rc::clone(self.rooms.borrow_mut().entry(key).or_insert_with(make))
    }

    fn others(&self, room: &Room<'_>, own: Option<&ResourceList>) -> ResourceList {
        let mut others = ResourceList::default();
        RESIZABLE.into_iter().for_each(|resource| others.set(resource, room.held(resource)));
        room.machine.name.iter().filter_map(|name| self.grown.get(name)).for_each(|grown| others.add(grown));
        own.into_iter().for_each(|own| others.subtract(own));
        others
    }

    /// The Scenario's figure, or the kubelet's own in the pod's status, or else the working set in PodMetrics.
    fn usage(&self, subject: &Subject<'_>, container: &str) -> Option<Quantity> {
        let (cluster, name) = (&self.applied.cluster, subject.source.name());
        let stated = cluster.scenario.usage.iter().rev().find(|usage| {
            usage.namespace.as_ref().is_none_or(|namespace| namespace == self.namespace)
                && usage.pod.as_ref().is_none_or(|pod| pod == name || pod == subject.workload)
                && usage.container.as_ref().is_none_or(|own| own == container)
        });
        let measured = || cluster.metrics.get(&(self.namespace.into(), name.clone()))?.container(container)?.memory;
        let known = self.in_use.iter().find(|(own, _)| own == container).map(|(_, used)| *used);
        let reported = || evidence::memory_usage(&subject.pod, container);
        let used = known.or(stated.map(|usage| usage.memory)).or_else(reported).or_else(measured)?;
        Some(if self.wants_headroom { used + Quantity::from_bytes(used.value() / 4) } else { used })
    }
}

/// Why the pod could not be resized back once this has landed, if it could not.
pub(crate) fn why_irreversible(resizer: &Resizer<'_>, verdict: &Verdict<'_>) -> Option<Cause> {
    let (before, room) = (&verdict.subject.pod.spec, resizer.room(&verdict.subject));
    let undone = admission::resize::admit(
        &verdict.asked,
        (**before).clone(),
        resizer.applied.server(resizer.namespace),
        &room.machine,
    );
    let refilled = || {
        undone
            .defaults
            .first()
            .map(|default| Cause::default().why(format!("Going back brings a default instead. {default}")))
    };
    undone
        .refusal
        .as_ref()
        .and_then(|refusal| refusal.causes.first().cloned())
        .or_else(|| refilled().filter(|_| undone.pod.spec != *before))
}
