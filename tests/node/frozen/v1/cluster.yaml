apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {istio-injection: enabled}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: defaults, namespace: office}
spec:
  limits: [{type: Container, default: {cpu: 500m, memory: 512Mi}}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute, namespace: shop}
spec:
  hard: {requests.cpu: "40"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec:
      nodeSelector: {cloud.google.com/compute-class: committed}
      containers:
        - {name: app, image: app, resources: {requests: {cpu: 500m, memory: 512Mi}, limits: {cpu: 1, memory: 4Gi}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 40
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}
    - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 100}}}
    - {type: External, external: {metric: {name: latency}, target: {type: Value, value: 1}}}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  updatePolicy: {updateMode: InPlaceOrRecreate}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: office}
spec:
  replicas: 1
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec:
      containers:
        - {name: app, image: app, resources: {requests: {cpu: 100m}}}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker, namespace: office}
spec:
  scaleTargetRef: {name: worker}
  maxReplicaCount: 10
  triggers: [{type: rabbitmq, name: jobs, metadata: {queueName: jobs, mode: QueueLength, value: "500"}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mailer, namespace: office, annotations: {podfit/ignore: replicas-under-hpa}}
spec:
  replicas: 2
  selector: {matchLabels: {app: mailer}}
  template:
    metadata: {labels: {app: mailer}}
    spec:
      containers:
        - {name: app, image: app, resources: {requests: {cpu: 250m, memory: 400m}}}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: mailer, namespace: office}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: mailer}
  maxReplicas: 10
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: reports, namespace: office}
spec:
  replicas: 2
  selector: {matchLabels: {app: reports}}
  template:
    metadata: {labels: {app: reports}}
    spec:
      containers:
        - {name: app, image: app, resources: {requests: {cpu: 800m}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: render, namespace: data}
spec:
  replicas: 1
  selector: {matchLabels: {app: render}}
  template:
    metadata: {labels: {app: render}}
    spec:
      nodeSelector: {cloud.google.com/compute-class: batch}
      tolerations: [{operator: Exists}]
      containers:
        - {name: app, image: app, resources: {requests: {cpu: 4, memory: 8Gi}, limits: {nvidia.com/gpu: 1}}}
---
apiVersion: v1
kind: Pod
metadata: {name: search, namespace: shop}
spec:
  nodeName: worker-1
  containers:
    - name: app
      image: search
      env: [{name: JAVA_TOOL_OPTIONS, value: -XX:MaxRAMPercentage=75}]
      resources:
        requests: {cpu: 1, memory: 2Gi}
        limits: {cpu: 4, memory: 2Gi}
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata: {name: indexer, namespace: data}
spec:
  nodeName: worker-1
  containers: [{name: app, image: app, resources: {requests: {cpu: 3, memory: 1Gi}}}]
status:
  phase: Running
  conditions:
    - {type: PodResizePending, status: "True", reason: Deferred, lastTransitionTime: "2026-01-05T08:20:00Z"}
  containerStatuses:
    - {name: app, allocatedResources: {cpu: 2, memory: 1Gi}, resources: {requests: {cpu: 2, memory: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: router, namespace: edge}
spec:
  nodeSelector: {pool: pinned}
  resources:
    requests: {cpu: 6, memory: 8Gi}
    limits: {cpu: 6, memory: 8Gi}
  containers:
    - {name: dataplane, image: app, resources: {limits: {cpu: 4, memory: 6Gi}}}
    - {name: control, image: app}
---
apiVersion: v1
kind: Node
metadata: {name: worker-1}
status:
  capacity: {cpu: "64", memory: 256Gi}
  allocatable: {cpu: "64", memory: 256Gi}
---
apiVersion: v1
kind: Node
metadata: {name: pinned-1, labels: {pool: pinned}}
status:
  capacity: {cpu: "32", memory: 128Gi}
  allocatable: {cpu: "30", memory: 120Gi}
---
apiVersion: cloud.google.com/v1
kind: ComputeClass
metadata: {name: committed}
spec:
  nodePoolAutoCreation: {enabled: true}
  whenUnsatisfiable: ScaleUpAnyway
  priorities: [{machineType: n4-standard-8}, {machineFamily: n4d}, {machineType: c4-standard-8}]
---
apiVersion: cloud.google.com/v1
kind: ComputeClass
metadata: {name: batch}
spec:
  whenUnsatisfiable: DoNotScaleUp
  priorities: [{nodepools: [batch]}]
---
apiVersion: autoscaling.x-k8s.io/v1beta1
kind: CapacityQuota
metadata: {name: n4-commitment}
spec:
  selector: {matchLabels: {cloud.google.com/machine-family: n4}}
  limits: {resources: {cpu: 100}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: resizer, namespace: shop}
rules: [{apiGroups: [""], resources: [pods/resize], verbs: [patch], resourceNames: [search]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: resizer, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: resizer}
subjects: [{kind: ServiceAccount, name: robot, namespace: shop}]
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
