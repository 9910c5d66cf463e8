//! How many replicas the target has, or why it is not found.

use policy_api::{AutoscalerSync, Unanswerable};

use super::{Explainer, conditions};
use crate::answer::hpa::story::step;
use crate::answer::hpa::subject::Subject;
use crate::autoscale::hpa::{AbleToScale, Conditions, Scale, why_no_scale};
use crate::prose::{closest, counted};

/// How many workloads are searched for a name like that of a missing target.
const NEIGHBOURS: usize = 200;

impl<'a> Explainer<'a, '_> {
    /// An absent target is made up only for a usage that was typed or reported.
    pub(super) fn scale(&mut self, subject: &Subject<'a>) -> Result<Option<Scale>, Unanswerable> {
        let workload = self.row(subject).map(|row| &row.workload);
        let (wanted, reported) = (workload.and_then(|workload| workload.replicas), self.reported(subject));
        let is_typed = !self.usage.is_empty();
        if workload.is_none() {
            if reported.is_none() && !is_typed {
                return Ok(None);
            }
            self.assumptions.add(format!("The target of {} is not in the input, and is taken to exist.", subject.head));
        }
        // The status was measured at the count that it gives.
        let seen = subject.status.and_then(|status| status.current_replicas);
        let measured_at = seen.filter(|_| reported.is_some() && !is_typed);
        let known = measured_at.or_else(|| wanted.map(|typed| self.live_count(subject, typed, seen))).or(seen);
        let Some(replicas) = self.replicas.or(known).map(|replicas| replicas.max(0)) else {
            return Err(Unanswerable::new(format!(
                "the target of {} is not in the input, so give its count with --replicas",
                subject.head
            )));
        };
        let is_as_dumped = self.replicas.is_none() && reported.is_none() && !is_typed;
        let existing = workload.and_then(|workload| Some(workload.progress?.existing)).filter(|_| is_as_dumped);
        let existing = existing.and_then(|existing| existing.try_into().ok()).unwrap_or(replicas);
        Ok(Some(Scale { selector_fault: subject.selector_fault, ..Scale::new(replicas, existing) }))
    }

    /// A manifest under an HPA rightly has no `replicas`, so its pods tell the count.
    fn live_count(&mut self, subject: &Subject<'a>, typed: i32, seen: Option<i32>) -> i32 {
        let Some(row) = self.row(subject).filter(|row| row.workload.progress.is_none() && self.replicas.is_none())
        else {
            return typed;
        };
        let pods = if subject.pods.is_empty() { self.inventory.strays(row).len() } else { subject.pods.len() };
        let shown = i32::try_from(pods).ok().filter(|pods| *pods > 0).or(seen);
        let count = shown.filter(|_| row.workload.omits_replicas).unwrap_or(typed);
        if row.workload.omits_replicas || shown.is_some_and(|shown| shown != count) {
            let replicas = counted(count, "replica");
            self.assumptions
                .add(format!("{} is taken to have {replicas}. Give another count with --replicas.", row.head()));
        }
        count
    }

    /// The counts are those of the workload that was probably meant, which the sync leaves alone.
    pub(super) fn miss_target(&self, subject: &Subject<'a>, report: &mut AutoscalerSync) {
        let (cluster, target) = (&self.applied.cluster, subject.target);
        let beside = cluster
            .rows
            .iter()
            .take(NEIGHBOURS * 50)
            .filter(|row| row.namespace == report.namespace && row.head().kind.is_scalable());
        let beside: Vec<_> = beside.take(NEIGHBOURS).collect();
        let name = closest(&target.name, beside.iter().map(|row| row.head().meta.name.as_str()));
        let meant = beside.iter().find(|row| Some(row.head().meta.name.as_str()) == name);
        let why = match (why_no_scale(target), meant) {
            _ if target.name.is_empty() => {
                "It names no target, and the input has no one workload to give it.".to_owned()
            }
            (Some(why), _) => why,
            (None, Some(row)) => format!("The input has no {target}. Did you mean {}?", row.head()),
            (None, None) => format!("The input has no {target}. Add it, or give --usage and --replicas."),
        };
        let count =
            meant.and_then(|row| row.workload.replicas).or(subject.status.and_then(|status| status.current_replicas));
        (report.current_replicas, report.desired_replicas) = (count.unwrap_or(0), count.unwrap_or(0));
        report.conditions = conditions(Conditions {
            able_to_scale: AbleToScale::FailedGetScale,
            scaling_active: None,
            scaling_limited: None,
        });
        report.summary = format!("Nothing scales, because {} cannot read its target's scale. {why}", subject.head);
        report.steps.push(step("scale", why));
    }
}
