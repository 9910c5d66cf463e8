//! A ladder or cap that the API server refuses. A run without it would answer another question.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::model::strict::FaultKind;
use crate::model::{Cluster, Kind};

/// For the first such object, as a clause with its place.
pub(crate) fn refusal(cluster: &Cluster) -> Option<String> {
    let is_ours = |kind| matches!(kind, Kind::ComputeClass | Kind::CapacityQuota | Kind::NodePool);
    let stored = (cluster.provisioning.classes.iter().map(|it| &it.head))
        .chain(cluster.provisioning.quotas.iter().map(|it| &it.head))
        .chain(cluster.provisioning.node_pools.iter().map(|it| &it.head));
    let known: FxHashSet<_> = stored.chain(cluster.overridden.iter().map(|(head, _)| head)).map(Rc::as_ptr).collect();
    let head = cluster.heads().find(|head| is_ours(head.kind) && !known.contains(&Rc::as_ptr(head)))?;
    let (file, line) = (&head.origin.piece.file, head.origin.line);
    let why = head.faults_in(cluster.release).find(|fault| fault.refuses()).map(|fault| match &fault.kind {
        FaultKind::Invalid(violation) if fault.templating().is_some() => {
            format!("{} is not filled in", violation.typed)
        }
        FaultKind::Invalid(violation) => violation.problem.clone(),
        _ => format!("it cannot read {}", fault.path),
    });
    Some(format!("the API server refuses {head} at {file}:{line}: {}", why.unwrap_or_default()))
}
