apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      initContainers:
        - {name: proxy, image: proxy, restartPolicy: Always, resources: {limits: {cpu: $0, memory: $1}}}
      containers:
        - name: app
          image: eclipse-temurin:21
          resources:
            requests: {cpu: $0, memory: $1}
            limits: {cpu: $2, memory: $3}
---
apiVersion: v1
kind: Pod
metadata: {name: db}
spec:
  nodeName: worker
  containers:
    - {name: app, image: app, resources: {limits: {cpu: $2, memory: $3}}}
status: {phase: Running}
---
apiVersion: v1
kind: Node
metadata: {name: worker}
status:
  capacity: {cpu: $4, memory: $5, pods: 110}
  allocatable: {cpu: $4, memory: $5, pods: 110}
---
apiVersion: v1
kind: LimitRange
metadata: {name: bounds}
spec:
  limits:
    - {type: Container, max: {cpu: $4, memory: $5}, maxLimitRequestRatio: {cpu: $4}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute}
spec:
  hard: {requests.cpu: $4, limits.memory: $5}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 6
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
    - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: $1}}}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: web}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  updatePolicy: {updateMode: InPlaceOrRecreate}
  resourcePolicy:
    containerPolicies:
      - {containerName: app, minAllowed: {cpu: $2}, maxAllowed: {memory: $5}}
