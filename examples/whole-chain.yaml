# The whole chain, on the day of a sale. Load rises and the HPA asks for pods, which wait for nodes.
# The 16 committed cores of N4 fill, and new nodes spill to N4D. Its quota fills too, so pods stay Pending, and then
# the ResourceQuota refuses more. The pods that run need more memory, and the VPA's resize is Deferred on their full nodes.
# After the sale the replicas fall, and the idle nodes go.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: shop
spec:
  replicas: 6
  selector:
    matchLabels: {app: checkout}
  template:
    metadata:
      labels: {app: checkout}
    spec:
      nodeSelector:
        cloud.google.com/compute-class: committed-first
      containers:
        - name: app
          image: example.com/checkout:1.0
          resources:
            requests: {cpu: "1", memory: 1600Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: checkout
  namespace: shop
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}
  minReplicas: 3
  maxReplicas: 40
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata:
  name: checkout
  namespace: shop
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}
  updatePolicy:
    updateMode: InPlaceOrRecreate
  resourcePolicy:
    containerPolicies:
      - containerName: app
        controlledResources: [memory]
        minAllowed: {memory: 1600Mi}
        maxAllowed: {memory: 2Gi}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: compute
  namespace: shop
spec:
  hard:
    requests.cpu: "26"
---
apiVersion: cloud.google.com/v1
kind: ComputeClass
metadata:
  name: committed-first
spec:
  priorities:
    - machineType: n4-highcpu-4
    - machineType: n4d-highcpu-4
  nodePoolAutoCreation:
    enabled: true
---
apiVersion: autoscaling.x-k8s.io/v1beta1
kind: CapacityQuota
metadata:
  name: n4-committed
spec:
  selector:
    matchLabels: {cloud.google.com/machine-family: n4}
  limits:
    resources: {cpu: 16}
---
apiVersion: autoscaling.x-k8s.io/v1beta1
kind: CapacityQuota
metadata:
  name: n4d-budget
spec:
  selector:
    matchLabels: {cloud.google.com/machine-family: n4d}
  limits:
    resources: {cpu: 12}
---
apiVersion: podfit/v1
kind: Scenario
spec:
  duration: 24h
  capacity:
    nodeStartup: 90s
    scaleDownAfter: 10m
  loads:
    - workload: checkout
      cpu: {shape: daily, base: 4, peak: 22, at: 12h}
      memory: {perPod: 300Mi, perCore: 1400Mi}
