# The baseline of bench/webhook: an admission policy for `opa run --server`, which answers at `/`.
# It is a yardstick for speed, not a source of expected values; bench/README.md lists what it leaves out.
package system

import data.main as checks

main := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": {"uid": input.request.uid, "allowed": true, "warnings": warnings},
}

subject := input.request.object

# The cluster's objects, by namespace and then by the name of the workload, so that every join is a hash look-up.
space := object.get(data.cluster.namespaces, input.request.namespace, {})

name := subject.spec.scaleTargetRef.name if {
	subject.kind == "HorizontalPodAutoscaler"
} else := subject.spec.targetRef.name if {
	subject.kind == "VerticalPodAutoscaler"
} else := subject.metadata.name

kin := object.union(object.get(space, ["workloads", name], {}), {subject.kind: subject})

fallback := {
	"limits": object.get(space, ["defaults", "default"], {}),
	"requests": object.get(space, ["defaults", "defaultRequest"], {}),
}

containers := [checks.admitted(container, list, fallback) |
	some workload in kin
	spec := checks.pod_spec(workload)
	some list in ["initContainers", "containers"]
	some container in spec[list]
]

warnings contains sprintf("request-above-limit: container %s, %s", [container.name, resource]) if {
	some container in containers
	some resource, request in container.requests
	request > container.limits[resource]
}

warnings contains sprintf("hpa-without-request: container %s has no %s request", [container.name, source.name]) if {
	some source in checks.utilization_sources(kin.HorizontalPodAutoscaler)
	some container in containers
	container.long_running
	not container.requests[source.name]
}

warnings contains sprintf("hpa-vpa-loop: an HPA and a VPA both act on %s", [source.name]) if {
	vpa := kin.VerticalPodAutoscaler
	object.get(vpa.spec, ["updatePolicy", "updateMode"], "Recreate") != "Off"
	some source in checks.utilization_sources(kin.HorizontalPodAutoscaler)
	some policy in object.get(vpa.spec, ["resourcePolicy", "containerPolicies"], [{}])
	source.name in object.get(policy, "controlledResources", checks.compute_resources)
}

warnings contains sprintf("resize-restarts: container %s", [container.name]) if {
	input.request.subResource == "resize"
	some index, container in subject.spec.containers
	some policy in container.resizePolicy
	policy.restartPolicy == "RestartContainer"
	old := input.request.oldObject.spec.containers[index]
	container.resources.requests[policy.resourceName] != old.resources.requests[policy.resourceName]
}

warnings contains sprintf("resize-deferred: the node has no room for its %s", [resource]) if {
	input.request.subResource == "resize"
	some resource, free in data.cluster.free[subject.spec.nodeName]
	requested(subject, resource) - requested(input.request.oldObject, resource) > free
}

requested(pod, resource) := sum([checks.amount(container.resources.requests[resource]) |
	some container in pod.spec.containers
])
