# The HPA divides usage by the request. Each pod uses 400m of 500m, which reads 80%.
# After 15 minutes someone resizes the pods in place to 1 core. The same 400m now reads 40%,
# and once the stabilization window has passed, the HPA removes half of the pods.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 10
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
            limits: {memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
---
apiVersion: podfit/v1
kind: Scenario
spec:
  duration: 45m
  loads:
    - workload: web
      cpu: {shape: steady, base: 4}
      memory: {perPod: 400Mi}
      events:
        - at: 15m
          resize:
            requests: {cpu: 1}
