//! Sidecars that a mutating webhook adds: which ones a pod asks for, and those that the Scenario declares.

use super::Server;
use crate::model::{Labels, Pod, PodSpec};

struct Injector {
    name: &'static str,
    /// A pod that already has a container of this name has been injected.
    container: &'static str,
    /// Label or annotation keys that ask for it, on the pod or its namespace.
    keys: &'static [&'static str],
}

const INJECTORS: &[Injector] = &[
    Injector {
        name: "istio",
        container: "istio-proxy",
        keys: &["sidecar.istio.io/inject", "istio-injection", "istio.io/rev"],
    },
    Injector { name: "linkerd", container: "linkerd-proxy", keys: &["linkerd.io/inject"] },
    Injector { name: "vault", container: "vault-agent", keys: &["vault.hashicorp.com/agent-inject"] },
    Injector { name: "dapr", container: "daprd", keys: &["dapr.io/enabled"] },
    Injector { name: "consul", container: "consul-dataplane", keys: &["consul.hashicorp.com/connect-inject"] },
    Injector { name: "kuma", container: "kuma-sidecar", keys: &["kuma.io/sidecar-injection"] },
    Injector { name: "opentelemetry", container: "otc-container", keys: &["sidecar.opentelemetry.io/inject"] },
    Injector { name: "gcsfuse", container: "gke-gcsfuse-sidecar", keys: &["gke-gcsfuse/volumes"] },
    Injector { name: "appmesh", container: "envoy", keys: &["appmesh.k8s.aws/sidecarInjectorWebhook"] },
];

pub(crate) fn injector_names() -> impl Iterator<Item = &'static str> {
    INJECTORS.iter().map(|injector| injector.name)
}

/// A label or annotation that asks for a sidecar.
pub(crate) struct Marker {
    pub(crate) injector: &'static str,
    pub(crate) container: &'static str,
    pub(crate) key: &'static str,
    /// `labels` or `annotations` of the pod; absent if it stands on the namespace.
    pub(crate) on_pod: Option<&'static str>,
}

/// The pod's own word beats its namespace's, except that Istio's webhook never sees a namespace that has it disabled.
pub(crate) fn markers(pod: &Pod, server: Server<'_>) -> Vec<Marker> {
    let namespace = server.cluster.namespaces.get(server.namespace);
    let on_namespace =
        namespace.into_iter().flat_map(|namespace| [(None, &namespace.labels), (None, &namespace.annotations)]);
    let places: Vec<(_, &Labels)> = [(Some("labels"), &pod.labels), (Some("annotations"), &pod.annotations)]
        .into_iter()
        .chain(on_namespace)
        .filter(|(_, labels)| labels.iter().next().is_some())
        .collect();
    let asked = |injector: &Injector| {
        let mut found = places.iter().flat_map(|(on_pod, labels)| {
            injector.keys.iter().filter_map(|key| Some((*on_pod, *key, labels.get(key)?)))
        });
        let (on_pod, key, _) = found.clone().next()?;
        let is_declined = found.any(|(place, key, value)| {
            let counts = place.is_some() || on_pod.is_none() || key == "istio-injection";
            counts && matches!(value, "false" | "disabled" | "no" | "off" | "")
        });
        let marker = Marker { injector: injector.name, container: injector.container, key, on_pod };
        (!is_declined && pod.spec.container(injector.container).is_none()).then_some(marker)
    };
    INJECTORS.iter().filter_map(asked).collect()
}

/// Appends the Scenario's sidecars that apply to the pod.
pub(super) fn inject(spec: &mut PodSpec, pod: &Pod, server: Server<'_>) {
    for sidecar in &server.cluster.scenario.injected_sidecars {
        let applies = (sidecar.namespaces.is_empty() || sidecar.namespaces.iter().any(|name| name == server.namespace))
            && sidecar.selector.matches(&pod.labels)
            && sidecar
                .injector
                .as_ref()
                .is_none_or(|name| markers(pod, server).iter().any(|marker| marker.injector == name))
            && spec.container(&sidecar.container.name).is_none();
        if applies {
            let is_native = sidecar.container.restart_policy.as_deref() == Some("Always");
            if is_native { &mut spec.init_containers } else { &mut spec.containers }.push(sidecar.container.clone());
        }
    }
}
