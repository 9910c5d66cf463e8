use super::{Findings, kubelets};
use crate::admission::Applied;
use crate::model::{CPU, Gate};
use crate::prose::listed;

rule! {
    /// `spec.resources` silently takes away a container's exclusive CPUs or memory.
    ///
    /// Unless the kubelet has `PodLevelResourceManagers`, which is off by default, its static policies skip every pod
    /// that has `spec.resources`. The pod is admitted without an error or an event, and runs unpinned and throttled.
    /// This is reported only where the input has a kubelet with a static policy.
    ///
    /// ```yaml
    /// apiVersion: kubelet.config.k8s.io/v1beta1
    /// kind: KubeletConfiguration
    /// cpuManagerPolicy: static
    /// reservedSystemCPUs: "0"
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
    ///       limits: {cpu: 2, memory: 2Gi}
    ///   - name: logs
    ///     image: logs:1
    /// ```
    ///
    /// Turn the gate on, or remove `spec.resources` and give every container requests equal to its limits.
    "pinning-lost", Warning
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    kubelets::each_budgeted(applied, |pod| {
        let loser = pod.find(|claims| {
            claims.spec.apps().chain(claims.spec.inits()).find(|it| claims.lost_to_gate(it).next().is_some())
        });
        let Some((container, site)) = loser else { return };
        let lost = listed(site.claims.lost_to_gate(&container).map(|name| if name == CPU { "CPUs" } else { name }));
        let way = site.claims.policies.release.way_to(Gate::PodLevelResourceManagers);
        site.report(findings, pod.place, format!("This costs {container} of {} its exclusive {lost}", pod.head))
            .why(
                "Without PodLevelResourceManagers the static policies skip a pod that has spec.resources, and say \
                 nothing.",
            )
            .fix(format!(
                "The kubelet needs {way}. Otherwise remove spec.resources and give every container requests equal to \
                 its limits."
            ));
    });
}
