use policy_api::Outcome;

use super::Subject;
use crate::admission::{Cause, Defaulted, Refusal};
use crate::kubelet::restarts::Effect;
use crate::kubelet::sizes;
use crate::model::Pod;
use crate::prose::listed;

/// What becomes of one pod, or of a run of replicas that fare alike.
#[derive(Clone)]
pub(crate) struct Verdict<'a> {
    pub(crate) subject: Subject<'a>,
    /// The pod as the patch would leave it, whether or not that is accepted.
    pub(crate) asked: Pod,
    pub(crate) outcome: Outcome,
    /// The API server's.
    pub(crate) refusal: Option<Refusal>,
    pub(crate) node: OnNode,
    pub(crate) defaults: Vec<Defaulted>,
    /// One for each container, once the kubelet has allocated the resize.
    pub(crate) effects: Vec<Effect>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct OnNode {
    /// Why the kubelet does not finish it.
    pub(crate) holdup: Option<Cause>,
    /// The pod is critical, and others are evicted to make room.
    pub(crate) evicts: bool,
    /// A memory limit falls, and was compared with the use that the input gives.
    pub(crate) checked_usage: bool,
    /// Containers whose memory use would be checked, and is not in the input.
    pub(crate) unknown_usage: Vec<String>,
}

impl<'a> Verdict<'a> {
    pub(crate) fn unchanged(subject: Subject<'a>) -> Self {
        let (node, defaults, effects, warnings) = Default::default();
        Self {
            asked: subject.pod.clone(),
            subject,
            outcome: Outcome::NoChange,
            refusal: None,
            node,
            defaults,
            effects,
            warnings,
        }
    }

    pub(crate) fn rejected(self, refusal: Refusal) -> Self {
        Self { outcome: Outcome::Rejected, refusal: Some(refusal), ..self }
    }

    pub(super) fn held(mut self, outcome: Outcome, cause: Cause) -> Self {
        self.node.holdup = Some(cause);
        Self { outcome, ..self }
    }

    /// For a patch that leaves the spec as it is: a resize that is stuck stays so.
    pub(super) fn or_still_stuck(self) -> Self {
        let Some(status) = self.subject.pod.status.clone() else { return self };
        let failing = status.resize_in_progress.as_ref().filter(|progress| progress.reason == "Error");
        let (outcome, condition) = match (&status.resize_pending, failing) {
            (Some(pending), _) if status.is_resize_infeasible() => (Outcome::Infeasible, pending),
            (Some(pending), _) => (Outcome::Deferred, pending),
            (None, Some(failing)) => (Outcome::Blocked, failing),
            (None, None) => return self,
        };
        let cause = Cause::plain(condition.message.as_str()).bound_by("the node");
        let cause = cause.why(format!("The pod already asks for this size, and its status says {}.", condition.reason));
        self.held(outcome, cause.fix("Ask for another size, or go back to the allocated one to withdraw it."))
    }

    pub(crate) fn causes(&self) -> &[Cause] {
        self.refusal.as_ref().map_or(self.node.holdup.as_slice(), |refusal| &refusal.causes)
    }

    /// Why it does not land, in Kubernetes' own words.
    pub(crate) fn messages(&self) -> Vec<String> {
        self.causes().iter().map(Cause::message).filter(|message| !message.is_empty()).collect()
    }

    pub(crate) fn restarts(&self) -> Vec<String> {
        let containers = self.asked.spec.all_containers().zip(&self.effects);
        containers
            .filter(|(_, effect)| **effect == Effect::Restarts)
            .map(|(container, _)| container.name.to_string())
            .collect()
    }

    /// The answer in a sentence or two.
    pub(crate) fn summary(&self) -> String {
        let (pod, restarts) = (&self.subject.pod, self.restarts());
        let lead = match self.outcome {
            Outcome::Rejected => "The API server refuses the resize.".to_owned(),
            Outcome::Infeasible => "The API server accepts the resize, but the kubelet will never apply it.".to_owned(),
            Outcome::Deferred => "The API server accepts the resize, but it waits on the node.".to_owned(),
            Outcome::Blocked => "The kubelet takes the resize, and then cannot apply it.".to_owned(),
            Outcome::NoChange => "The patch is accepted and changes nothing.".to_owned(),
            Outcome::Restart => format!(
                "The resize lands, and restarts container{} {}.",
                if restarts.len() > 1 { "s" } else { "" },
                listed(&restarts)
            ),
            Outcome::InPlace if pod.is_finished() => {
                "The patch is accepted, but the pod has finished and nothing runs.".to_owned()
            }
            Outcome::InPlace if !self.subject.has_kubelet() => {
                "The pod has no node yet, and will be scheduled at the new size.".to_owned()
            }
            Outcome::InPlace if *sizes::actual(pod) == *self.asked.spec => {
                "The patch withdraws the unfinished resize, and the containers stay as they are.".to_owned()
            }
            Outcome::InPlace => "The resize lands in place, and nothing restarts.".to_owned(),
        };
        self.causes()
            .first()
            .filter(|cause| !cause.why.is_empty())
            .map_or_else(|| lead.clone(), |cause| format!("{lead} {}", cause.why))
    }
}
