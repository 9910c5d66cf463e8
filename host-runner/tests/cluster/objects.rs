//! Manifests, each a document of its own.

use serde_json::json;

use crate::control_plane::Cluster;

/// A container whose heap is as large as its limit.
pub(crate) const TIGHT_JVM: &str = "command: [java, -Xmx1g, -jar, app.jar], resources: {limits: {memory: 1Gi}}";
pub(crate) const SMALL: &str = "resources: {requests: {cpu: 500m, memory: 256Mi}}";

pub(crate) fn object(api_version: &str, kind: &str, name: &str, rest: &str) -> String {
    format!("---\napiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: {name}}}\n{rest}\n")
}

/// It takes any fields.
pub(crate) fn crd(api_version: &str, kind: &str, plural: &str, scope: &str) -> String {
    let (group, version) = api_version.split_once('/').unwrap();
    let schema = "{openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}";
    let spec = format!(
        "spec: {{group: {group}, scope: {scope}, names: {{kind: {kind}, plural: {plural}}}, \
         versions: [{{name: {version}, served: true, storage: true, schema: {schema}}}]}}"
    );
    let name = format!("{plural}.{group}, annotations: {{api-approved.kubernetes.io: unapproved}}");
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", &name, &spec)
}

pub(crate) fn pod(name: &str, node: &str, container: &str) -> String {
    object(
        "v1",
        "Pod",
        name,
        &format!("spec: {{nodeName: {node}, containers: [{{name: app, image: app, {container}}}]}}"),
    )
}

/// `name` may go on with more of `metadata`.
pub(crate) fn deployment(name: &str, container: &str) -> String {
    let labels = format!("{{app: {}}}", name.split(',').next().unwrap());
    let template =
        format!("{{metadata: {{labels: {labels}}}, spec: {{containers: [{{name: app, image: app, {container}}}]}}}}");
    object(
        "apps/v1",
        "Deployment",
        name,
        &format!("spec: {{selector: {{matchLabels: {labels}}}, template: {template}}}"),
    )
}

pub(crate) fn hpa(target: &str) -> String {
    let spec = format!(
        "spec: {{scaleTargetRef: {{apiVersion: apps/v1, kind: Deployment, name: {target}}}, minReplicas: 2, maxReplicas: 9, \
         metrics: [{{type: Resource, resource: {{name: cpu, target: {{type: Utilization, averageUtilization: 60}}}}}}]}}"
    );
    object("autoscaling/v2", "HorizontalPodAutoscaler", target, &spec)
}

pub(crate) fn vpa(target: &str) -> String {
    let spec = format!(
        "spec: {{targetRef: {{apiVersion: apps/v1, kind: Deployment, name: {target}}}, updatePolicy: {{updateMode: Recreate}}}}"
    );
    object("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", target, &spec)
}

/// A node of 4 CPUs and 16Gi.
pub(crate) fn add_node(cluster: &Cluster, name: &str) {
    cluster.apply("default", &object("v1", "Node", name, "")).ok();
    let size = json!({"cpu": "4", "memory": "16Gi", "pods": "110"});
    cluster.set_status("default", &format!("node/{name}"), json!({"capacity": size, "allocatable": size}));
}

/// Reports the pod as running at the size that it asks for.
pub(crate) fn start_pod(cluster: &Cluster, namespace: &str, name: &str) {
    let pod = cluster.kubectl(&format!("get pod {name} -n {namespace} -o json")).ok().json();
    let resources = &pod["spec"]["containers"][0]["resources"];
    let container = json!({
        "name": "app", "image": "app", "imageID": "", "ready": true, "restartCount": 0, "state": {"running": {}},
        "resources": resources, "allocatedResources": resources["requests"],
    });
    cluster.set_status(
        namespace,
        &format!("pod/{name}"),
        json!({"phase": "Running", "containerStatuses": [container]}),
    );
}
