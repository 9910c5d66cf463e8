//! The scale-down half of a loop (`core/scaledown`): which nodes are unneeded, and when each goes.

use std::cmp::Reverse;

use super::{Live, NodeKey};
use crate::capacity::fleet::NodeId;
use crate::capacity::template::TemplateId;
use crate::capacity::{Want, World};
use crate::model::{Cluster, Kind, Row, parse_duration};

const MINUTE: i64 = 60;
const DEFAULT_DELAY: i64 = 10 * MINUTE;
const DEFAULT_THRESHOLD: f64 = 0.5;
/// `--max-scale-down-parallelism`. Nodes with pods go one at a time.
const EMPTY_AT_ONCE: usize = 10;
/// `--max-pod-eviction-time`.
const DRAIN_TIMEOUT: i64 = 2 * MINUTE;
/// Nodes with pods that one loop tries to empty.
const CANDIDATES: usize = 50;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ScaleDownFlags {
    is_off: bool,
    threshold: Option<f64>,
    gpu_threshold: Option<f64>,
    unneeded_time: Option<i64>,
    delay_after_add: Option<i64>,
}

/// For the nodes of one ladder.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    /// A node whose requests are above this share of its allocatable is needed.
    pub(crate) threshold: f64,
    /// The same for a node with GPUs, of which only those count.
    gpu_threshold: f64,
    pub(crate) unneeded_time: i64,
    delay_after_add: i64,
}

/// A node that went.
pub(crate) struct Removal {
    pub(crate) group: TemplateId,
    pub(crate) was_drained: bool,
}

impl ScaleDownFlags {
    /// Tells whether the flag is one of these. Fails with the form that the value should have.
    pub(in crate::capacity) fn set(&mut self, name: &str, value: &str) -> Result<bool, &'static str> {
        let seconds = || {
            let length = parse_duration(value).ok().and_then(|length| u32::try_from(length.as_secs()).ok());
            length.map(i64::from).ok_or("a duration such as 10m")
        };
        let share =
            || value.parse().ok().filter(|share: &f64| (0.0..=1.0).contains(share)).ok_or("a number from 0 to 1");
        match name {
            "scale-down-enabled" => self.is_off = !value.parse::<bool>().map_err(|_| "true or false")?,
            "scale-down-utilization-threshold" => self.threshold = Some(share()?),
            "scale-down-gpu-utilization-threshold" => self.gpu_threshold = Some(share()?),
            "scale-down-unneeded-time" => self.unneeded_time = Some(seconds()?),
            "scale-down-delay-after-add" => self.delay_after_add = Some(seconds()?),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// By ladder, and absent where scale-down is off. A class's own `autoscalingPolicy` comes before what is `stated`.
pub(super) fn policies(world: &World, cluster: &Cluster, stated: Option<i64>) -> Vec<Option<Policy>> {
    let flags = world.flags.scale_down;
    let policies = world.ladders.iter().map(|ladder| {
        let class = cluster.provisioning.classes.iter().find(|class| *class.name() == ladder.name);
        let delay = class.and_then(|class| class.consolidation_delay_minutes).map(|minutes| minutes * MINUTE);
        let threshold = |percent: Option<i64>, flag: Option<f64>| {
            percent.map(|percent| percent as f64 / 100.0).or(flag).unwrap_or(DEFAULT_THRESHOLD)
        };
        let unneeded_time = delay.or(stated).or(flags.unneeded_time).unwrap_or(DEFAULT_DELAY);
        (!flags.is_off).then_some(Policy {
            threshold: threshold(class.and_then(|class| class.consolidation_threshold), flags.threshold),
            gpu_threshold: threshold(class.and_then(|class| class.gpu_consolidation_threshold), flags.gpu_threshold),
            unneeded_time,
            delay_after_add: flags.delay_after_add.unwrap_or(unneeded_time.min(DEFAULT_DELAY)),
        })
    });
    policies.collect()
}

/// Whether the autoscaler would evict a pod of the row while it has so many, all of them ready (`drainability/rules`).
pub(super) fn may_evict(row: &Row, cluster: &Cluster, replicas: u32) -> bool {
    let (pod, budgets) = (&row.template.as_ref().unwrap_or(&row.workload).pod, cluster.pdbs_of(row));
    let is_bare = row.head().kind == Kind::Pod && row.head().meta.owner.is_none();
    let is_safe = match pod.annotations.get("cluster-autoscaler.kubernetes.io/safe-to-evict") {
        Some("true") => true,
        Some("false") => false,
        _ => !is_bare && (row.namespace != "kube-system" || !budgets.is_empty()),
    };
    is_safe && budgets.iter().all(|budget| budget.disruptions_allowed(replicas, replicas) > 0)
}

impl Live {
    /// The node from which the caller is to evict its pods, as fast as their budgets allow.
    pub(crate) fn draining(&self) -> Option<NodeKey> {
        self.drain.map(|(node, _)| node)
    }

    /// Ends a loop. `may_evict_own` is asked only if some node is a candidate.
    pub(crate) fn scale_down(&mut self, now: i64, may_evict_own: impl FnOnce() -> bool) -> Vec<Removal> {
        let mut removed = Vec::new();
        if let Some((node, since)) = self.drain {
            let id = self.id(node);
            self.stir();
            if self.states[id].tenants.is_empty() {
                removed.push(self.remove(id, true));
            } else if now - since > DRAIN_TIMEOUT {
                (self.fleet.nodes[id].is_closed, self.states[id].unneeded_since) = (false, None);
                self.is_roomier = true;
            } else {
                return removed;
            }
            self.drain = None;
        }

        let mut unneeded = self.unneeded(may_evict_own);
        unneeded.sort_unstable();
        let (mut empty, mut occupied) = (Vec::new(), None);
        for id in (self.fleet.world.nodes.len()..self.states.len()).rev() {
            let Some(policy) = self.policy(id).filter(|_| unneeded.binary_search(&id).is_ok()) else {
                self.states[id].unneeded_since = None;
                continue;
            };
            let state = &mut self.states[id];
            let since = *state.unneeded_since.get_or_insert(now);
            match (since + policy.unneeded_time).max(self.last_scale_up + policy.delay_after_add) {
                later if later > now => self.due = self.due.min(later),
                _ if state.tenants.is_empty() => empty.push(id),
                _ => occupied = occupied.or(Some(id)),
            }
        }
        if let Some(id) = occupied {
            self.begin_drain(id, now);
        }
        removed.extend(empty.into_iter().take(EMPTY_AT_ONCE).map(|id| self.remove(id, false)));
        removed
    }

    fn policy(&self, id: NodeId) -> Option<Policy> {
        self.site.policies[self.fleet.world.rung_of(self.fleet.nodes[id].template)?.ladder]
    }

    /// By GPUs alone on a node that has them, and otherwise the higher of CPU and memory. DaemonSets count.
    fn is_little_used(&self, id: NodeId, policy: Policy) -> bool {
        let (all, free) = (self.fleet.template(id).allocatable, self.fleet.nodes[id].free);
        let share = |all: i64, free: i64| all.saturating_sub(free) as f64 / all.max(1) as f64;
        if all.gpus > 0 {
            return share(all.gpus, free.gpus) <= policy.gpu_threshold;
        }
        share(all.cpu, free.cpu).max(share(all.memory, free.memory)) <= policy.threshold
    }

    /// The added nodes that are little used and that could all go together, since their pods fit on the rest.
    fn unneeded(&mut self, may_evict_own: impl FnOnce() -> bool) -> Vec<NodeId> {
        let is_idle = |id: &NodeId| self.policy(*id).is_some_and(|policy| self.is_little_used(*id, policy));
        let added = self.fleet.world.nodes.len()..self.states.len();
        let (mut unneeded, mut candidates): (Vec<_>, Vec<_>) = (added.filter(|id| !self.fleet.nodes[*id].is_closed))
            .filter(is_idle)
            .partition(|id| self.states[*id].tenants.is_empty());
        if candidates.is_empty() {
            return unneeded;
        }
        let may_evict_own = may_evict_own();
        let may_evict = |it: &Want| if it.kin == self.site.kin { may_evict_own } else { self.site.may_evict[it.kin] };
        candidates.retain(|id| self.states[*id].tenants.iter().all(may_evict));
        candidates.sort_by_key(|id| (self.states[*id].unneeded_since.unwrap_or(i64::MAX), Reverse(*id)));

        let mut trial = self.fleet.clone();
        unneeded.iter().for_each(|id| trial.nodes[*id].is_closed = true);
        // The pods that this trial has moved, which move again if their new node is to go too.
        let mut moved = Vec::<(NodeId, Want)>::new();
        for id in candidates.into_iter().take(CANDIDATES) {
            let guests = moved.iter().filter(|(node, _)| *node == id).map(|(_, want)| want);
            let (pods, before): (Vec<Want>, _) =
                (self.states[id].tenants.iter().chain(guests).copied().collect(), moved.len());
            trial.nodes[id].is_closed = true;
            pods.iter().for_each(|want| trial.unbind(id, want));
            let all_fit = pods.iter().all(|each| {
                let mut want = *each;
                trial.place(&mut want, &mut |node, count| moved.push((node, Want { count, ..*each })));
                want.count == 0
            });
            if all_fit {
                unneeded.push(id);
            } else {
                moved.drain(before..).for_each(|(node, want)| trial.unbind(node, &want));
                pods.iter().for_each(|want| trial.bind(id, want.kin, want.requests, want.count));
                trial.nodes[id].is_closed = false;
            }
        }
        unneeded
    }

    fn begin_drain(&mut self, id: NodeId, now: i64) {
        let (state, kin) = (&mut self.states[id], self.site.kin);
        for others in state.tenants.extract_if(.., |it| it.kin != kin) {
            self.fleet.unbind(id, &others);
            self.waiting.push(others);
        }
        (self.drain, self.fleet.nodes[id].is_closed, self.is_roomier) = (Some((state.key, now)), true, true);
        self.stir();
    }

    fn remove(&mut self, id: NodeId, was_drained: bool) -> Removal {
        let group = self.fleet.nodes[id].template;
        self.fleet.remove_node(id);
        self.states.remove(id);
        self.hopeless.clear();
        self.stir();
        Removal { group, was_drained }
    }
}
