use super::{Findings, kubelets};
use crate::admission::Applied;
use crate::kubelet::managers::{Claims, Policies, Rejection};

rule! {
    /// A pod with `spec.resources` is bound or steered to Windows, where the kubelet rejects it.
    ///
    /// The API server refuses such a pod only if `spec.os.name` says `windows`. Steered by `nodeSelector` or
    /// `nodeName` alone, it is created and scheduled, and then fails, and so does each replacement.
    ///
    /// ```yaml
    /// apiVersion: v1
    /// kind: Pod
    /// metadata: {name: iis}
    /// spec:
    ///   nodeSelector: {kubernetes.io/os: windows}
    ///   resources:
    ///     limits: {cpu: 2, memory: 2Gi}
    ///   containers:
    ///   - {name: app, image: iis:1}
    ///   - {name: logs, image: logs:1}
    /// ```
    ///
    /// Move the requests and limits to the containers.
    "pod-level-on-windows", Error
}

fn check(applied: &Applied, findings: &mut Findings<'_>) {
    let is_all_windows = applied.cluster.machine(None).is_windows();
    kubelets::each_budgeted(applied, |pod| {
        let selector = &pod.spec.node_selector;
        // A pod that nothing steers may go to a Linux node that is not in the input.
        let is_steered = is_all_windows || pod.spec.node_name.is_some() || selector.iter().next().is_some();
        let is_windows = selector.get("kubernetes.io/os") == Some("windows")
            || is_steered && pod.kubelets.iter().all(|(policies, _)| policies.is_windows);
        let claims = Claims::new(pod.spec, Policies { is_windows, ..pod.kubelets[0].0 });
        if let Some(rejection @ Rejection::Windows) = Rejection::unsupported(claims) {
            findings
                .add(pod.place, format!("The kubelet rejects {}: {}", pod.head, rejection.status(claims).1))
                .why("It is bound or steered to Windows, and the API server looks only at spec.os.name.")
                .fix("Move the requests and limits to the containers.");
        }
    });
}
