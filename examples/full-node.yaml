# A running pod on a node that is nearly full. The API server accepts each of these; the kubelet has its own answer.
#
#   podfit resize pod/search -f examples/full-node.yaml --requests cpu=1200m                 # in-place
#   podfit resize pod/search -f examples/full-node.yaml --requests cpu=2                     # deferred: exit code 1
#   podfit resize pod/search -f examples/full-node.yaml --requests memory=1Gi --limits memory=1Gi   # blocked: exit code 1
apiVersion: v1
kind: Pod
metadata:
  name: search
  namespace: shop
spec:
  nodeName: worker-1
  containers:
    - name: app
      image: search:4.2
      resources:
        requests: {cpu: "1", memory: 2Gi}
        limits: {cpu: "3", memory: 2Gi}
status:
  phase: Running
---
apiVersion: v1
kind: Pod
metadata:
  name: indexer
  namespace: batch
spec:
  nodeName: worker-1
  containers:
    - name: app
      image: indexer:1.9
      resources:
        requests: {cpu: 2500m, memory: 6Gi}
status:
  phase: Running
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
status:
  capacity: {cpu: "4", memory: 16Gi}
  allocatable: {cpu: 3920m, memory: 13Gi}
---
apiVersion: metrics.k8s.io/v1beta1
kind: PodMetrics
metadata:
  name: search
  namespace: shop
containers:
  - name: app
    usage: {cpu: 840m, memory: 1400Mi}
---
apiVersion: podfit/v1
kind: Scenario
spec:
  resizes:
    - workload: pod/search
      containers:
        app:
          requests: {cpu: 2}
