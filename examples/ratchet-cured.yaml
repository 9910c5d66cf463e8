# The ratchet, cured by one line. The HPA's target is 300m a pod, which is 60% of the first request.
# The VPA still sizes the pods, but no request enters the HPA's arithmetic, so the replicas follow the load alone.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 12
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: example.com/web:1.0
          resources:
            requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 40
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: 300m}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata:
  name: web
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  updatePolicy:
    updateMode: Recreate
---
apiVersion: podfit/v1
kind: Scenario
spec:
  duration: 21d
  loads:
    - workload: web
      cpu: {shape: daily, base: 3, peak: 5, noise: 0.03}
      memory: {perPod: 400Mi}
