use policy_api::Severity;

use super::Findings;
use crate::admission::quota::Bill;
use crate::admission::{Applied, totals};
use crate::autoscale::vpa::Resource;
use crate::model::Pod;
use crate::prose::listed;

rule! {
    /// A VPA can ask for more than a node or a quota holds.
    ///
    /// It consults neither. The evicted pod's successor is then Pending or refused, and the updater never sees a pod
    /// without a node, so it stays so. A `maxAllowed` that is itself too large is a warning.
    ///
    /// ```yaml
    /// apiVersion: apps/v1
    /// kind: Deployment
    /// metadata: {name: web}
    /// spec:
    ///   replicas: 3
    ///   selector: {matchLabels: {app: web}}
    ///   template:
    ///     metadata: {labels: {app: web}}
    ///     spec:
    ///       containers:
    ///       - name: app
    ///         image: web:1
    ///         resources: {requests: {cpu: 500m, memory: 1Gi}}
    /// ---
    /// apiVersion: autoscaling.k8s.io/v1
    /// kind: VerticalPodAutoscaler
    /// metadata: {name: web}
    /// spec:
    ///   targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    /// ```
    ///
    /// Set `maxAllowed` for each container, within the largest node and the quota.
    "vpa-unbounded", Info
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let autoscaled = findings.autoscaled();
    let (cluster, release) = (&applied.cluster, applied.cluster.release);
    let largest = Resource::BOTH
        .map(|resource| cluster.nodes.values().filter_map(|node| node.allocatable.get(resource.name())).max());
    for vertical in autoscaled.patching() {
        let (head, target) = (&vertical.vpa.head, vertical.target);
        let Some((first, pod)) = vertical.controlled().next().zip(target.fate.pod.as_ref()) else { continue };
        let greatest = Pod { spec: vertical.at_max_allowed().into(), ..pod.clone() };
        let requests = totals::effective(&greatest.spec).requests;
        let beyond_node = Resource::BOTH.into_iter().zip(largest).find_map(|(resource, largest)| {
            let (request, largest) =
                requests.get(resource.name()).zip(largest).filter(|(request, largest)| request > largest)?;
            Some(format!("a pod requests {request} of {}, and the largest node has {largest}", resource.name()))
        });
        let beyond_quota = || {
            let tightest =
                applied.ledger(&target.row.namespace)?.tightest(&Bill::for_resize(pod, &greatest, release))?;
            (tightest.room() < target.fate.admitted).then(|| {
                format!(
                    "{} has room in {} for only {} of the {} pods",
                    tightest.quota.head,
                    tightest.key,
                    tightest.room(),
                    target.fate.admitted
                )
            })
        };

        let open = Resource::BOTH
            .into_iter()
            .filter(|resource| vertical.controlled().any(|it| it.resource == *resource && it.max_allowed == 0));
        let (open, place) = (listed(open.map(Resource::name)), vertical.policy_place(first.container, "maxAllowed"));
        let draft = match beyond_node.or_else(beyond_quota) {
            Some(excess) => {
                findings.add(place, format!("At the maxAllowed of {head}, {excess}")).severity(Severity::Warning)
            }
            None if !open.is_empty() => findings.add(place, format!("{head} has no maxAllowed for {open}")),
            None => continue,
        };
        draft.why(
            "The VPA consults neither nodes nor quotas. A pod that it has made too large stays Pending or is \
             refused, and the updater never sees it.",
        );
        draft.fix("Set maxAllowed for each container, within the largest node and the quota.");
    }
}
