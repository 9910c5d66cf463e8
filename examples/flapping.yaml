# Flapping. A batch of work arrives every 10 minutes, and the HPA has no window for scaling down.
# It removes the pods as soon as each batch ends, and starts them again for the next.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reports
spec:
  replicas: 4
  selector:
    matchLabels: {app: reports}
  template:
    metadata:
      labels: {app: reports}
    spec:
      containers:
        - name: app
          image: example.com/reports:1.0
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: reports
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: reports}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 0
---
apiVersion: podfit/v1
kind: Scenario
spec:
  duration: 3h
  podStartup: 45s
  loads:
    - workload: reports
      cpu: {shape: spike, base: 1200m, peak: 3600m, at: 5m, length: 4m, every: 10m}
      memory: {perPod: 400Mi}
