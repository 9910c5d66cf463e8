use super::{Findings, kubelets};
use crate::admission::Applied;
use crate::kubelet::managers::Rejection;
use crate::model::{CPU, MEMORY};

rule! {
    /// Exclusive containers use up the pod's budget, and leave nothing for those that share.
    ///
    /// With `PodLevelResourceManagers`, a static policy and the pod scope, the kubelet sets `spec.resources` aside as
    /// a pool. Containers whose requests equal their limits take slices of it, and the others run in what is left. If
    /// nothing is left, the API server and the scheduler accept the pod, and the kubelet rejects it. This is reported
    /// only where the input has such a kubelet; `podfit numa` can assume one.
    ///
    /// ```yaml
    /// apiVersion: kubelet.config.k8s.io/v1beta1
    /// kind: KubeletConfiguration
    /// featureGates: {PodLevelResourceManagers: true}
    /// cpuManagerPolicy: static
    /// reservedSystemCPUs: "0"
    /// topologyManagerPolicy: single-numa-node
    /// topologyManagerScope: pod
    /// ---
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: router}
    /// spec:
    ///   resources:
    ///     requests: {cpu: 4, memory: 4Gi}
    ///     limits: {cpu: 4, memory: 4Gi}
    ///   containers:
    ///   - name: app
    ///     image: router:1
    ///     resources:
    ///       limits: {cpu: 4, memory: 3Gi}
    ///   - name: logs
    ///     image: logs:1
    /// ```
    ///
    /// Raise the budget, or shrink a slice.
    "empty-shared-pool", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    kubelets::each_budgeted(applied, |pod| {
        let Some((empty, site)) = pod.find(|claims| claims.empty_pool(CPU).or(claims.empty_pool(MEMORY))) else {
            return;
        };
        let (reason, _) = Rejection::EmptyPool(empty).status(site.claims);
        let message = format!("The kubelet rejects {} with {reason}: its shared pool is empty", pod.head);
        site.report(findings, pod.place, message).why(empty.why(site.claims)).fix(empty.fix(site.claims));
    });
}
