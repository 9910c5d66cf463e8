# From a cluster: checkout was resized 40 minutes ago, and still runs with 1 core.
# The spec has what was asked for; the status has what the kubelet has done about it.
#
#   podfit check examples/stuck-resize.yaml
apiVersion: v1
kind: Pod
metadata:
  name: checkout
  namespace: shop
spec:
  nodeName: worker-2
  containers:
    - name: app
      image: registry.example/shop/checkout:2.8.1
      resources:
        requests: {cpu: "2", memory: 1Gi}
status:
  phase: Running
  conditions:
    - type: PodResizePending
      status: "True"
      reason: Deferred
      lastTransitionTime: "2026-01-05T08:20:00Z"
      message: "Node didn't have enough resource: cpu, requested: 2000, used: 2400, capacity: 3920"
  containerStatuses:
    - name: app
      allocatedResources: {cpu: "1", memory: 1Gi}
      resources:
        requests: {cpu: "1", memory: 1Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: thumbnails
  namespace: media
spec:
  nodeName: worker-2
  containers:
    - name: app
      image: registry.example/media/thumbnails:1.4.0
      resources:
        requests: {cpu: 2400m, memory: 4Gi}
status:
  phase: Running
---
apiVersion: v1
kind: Node
metadata:
  name: worker-2
status:
  capacity: {cpu: "4", memory: 16Gi}
  allocatable: {cpu: 3920m, memory: 13Gi}
  conditions:
    - type: Ready
      status: "True"
      lastHeartbeatTime: "2026-01-05T09:00:00Z"
