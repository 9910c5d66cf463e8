apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {tier: front}, annotations: {owner: ana}}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels:
        app: web
      annotations: {scrape: "true"}
    spec:
      nodeSelector: {pool: general}
      priorityClassName: high
      runtimeClassName: sandbox
      resources:
        limits: {cpu: 2, memory: 2Gi}
      initContainers:
        - {name: setup, image: setup}
      containers:
        - name: app
          image: app:1
          tty: true
          resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]
          resources:
            limits: {cpu: 500m, memory: 1536Mi}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {team: shop}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 10
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  updatePolicy: {updateMode: "Off"}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  maxUnavailable: 1
---
apiVersion: podfit/v1
kind: Scenario
spec:
  injectedSidecars:
    - namespaces: [shop]
      container: {name: proxy, image: proxy, restartPolicy: Always}
