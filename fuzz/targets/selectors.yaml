apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: $0
  template:
    metadata: {labels: {app: web, tier: front}}
    spec:
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: $0}
      containers:
        - {name: app, image: app, resources: {requests: {cpu: 1}}}
---
apiVersion: v1
kind: Node
metadata: {name: worker, labels: {app: web, kubernetes.io/hostname: worker}}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 0, selector: $0}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 6
  metrics:
    - {type: External, external: {metric: {name: queue, selector: $0}, target: {type: Value, value: 5}}}
---
apiVersion: autoscaling.x-k8s.io/v1beta1
kind: CapacityQuota
metadata: {name: cap}
spec: {selector: $0, limits: {resources: {cpu: 8}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: all}
aggregationRule: {clusterRoleSelectors: [$0]}
---
apiVersion: podfit/v1
kind: Scenario
spec:
  injectedSidecars:
    - {selector: $0, container: {name: proxy}}
