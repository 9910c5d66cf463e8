use super::Findings;
use crate::admission::{Applied, Step};
use crate::model::Kind;

rule! {
    /// The API server refuses the object itself.
    ///
    /// podfit checks what bears on size: requests and limits, resource names, pod-level resources, resize and restart
    /// policies, names, images, selectors, counts, update strategies, LimitRanges and quotas.
    ///
    /// ```yaml
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: web}
    /// spec:
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - {name: app, image: "web:1", resources: {requests: {cpu: 2}, limits: {cpu: 1}}}
    /// ```
    ///
    /// The finding gives the server's message, and what would be accepted.
    "invalid-spec", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let cluster = &applied.cluster;
    let controllers = applied.rows().filter_map(|(row, fate)| {
        fate.refusal
            .as_ref()
            .filter(|refusal| refusal.step == Step::Template)
            .map(|refusal| (row.head(), &refusal.causes))
    });
    let policies = applied.invalid.iter().map(|(head, causes)| (&**head, causes));
    for (head, causes) in controllers.chain(policies).filter(|(head, _)| cluster.reports_on(cluster.namespace_of(head)))
    {
        causes
            .iter()
            .for_each(|cause| findings.add_cause(head, cause.at.clone(), &format!("{head} is refused"), cause));
    }
    findings.add_refused_pods(applied, |step, row| {
        row.head().kind == Kind::Pod && matches!(step, Step::Classes | Step::Validation)
    });
}
