//! What a controller's status says of its pods.

use super::Kind;
use crate::manifest::Node;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    /// How many pods it has.
    pub(crate) existing: u32,
    /// The most that it can want, where the status decides that: a DaemonSet's nodes, or what a Job has left to do.
    pub(crate) wanted: Option<i32>,
    /// A Job that will make no more pods.
    pub(crate) is_over: bool,
}

impl Progress {
    /// `None` unless a controller has seen the object: generators write a status of zeroes for one never applied.
    pub(super) fn read(object: Node<'_>, kind: Kind) -> Option<Self> {
        let status = object.get("status").filter(|_| kind != Kind::Pod)?;
        let count = |key| status.integer(key).unwrap_or(0).clamp(0, i32::MAX.into());
        let (existing, wanted, is_over) = match kind {
            Kind::DaemonSet => (count("currentNumberScheduled"), Some(count("desiredNumberScheduled")), false),
            Kind::Job if has_ended(status) => (0, Some(0), true),
            Kind::Job => match object.at(&["spec", "completions"]).and_then(Node::as_integer) {
                Some(completions) => {
                    let left = completions.saturating_sub(count("succeeded"));
                    (count("active"), Some(left), left <= 0)
                }
                // In a work queue, the first success tells the controller to start no more.
                None if count("succeeded") > 0 => (count("active"), Some(count("active")), true),
                None => (count("active"), None, false),
            },
            Kind::CronJob => {
                let each = object.at(&["spec", "jobTemplate", "spec"]).map_or(1, parallelism);
                (each.saturating_mul(status.list("active").len().min(1) as i64), None, false)
            }
            _ => (count("replicas"), None, false),
        };
        let is_set = |(_, value): (&str, Node<'_>)| {
            value.as_integer().is_some_and(|count| count > 0) || value.as_str().is_some() || value.items().len() > 0
        };
        let bounded = |count: i64| count.clamp(0, i32::MAX.into()) as i32;
        let progress = Self { existing: bounded(existing) as u32, wanted: wanted.map(bounded), is_over };
        status.entries().any(is_set).then_some(progress)
    }
}

/// How many pods a Job's spec runs at once.
pub(super) fn parallelism(job: Node<'_>) -> i64 {
    let parallelism = if job.flag("suspend") { 0 } else { job.integer("parallelism").unwrap_or(1) };
    parallelism.min(job.integer("completions").unwrap_or(i64::MAX))
}

fn has_ended(status: Node<'_>) -> bool {
    status.list("conditions").any(|condition| {
        matches!(condition.text("type"), Some("Complete" | "Failed" | "SuccessCriteriaMet" | "FailureTarget"))
            && condition.text("status") == Some("True")
    })
}
