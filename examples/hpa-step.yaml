# The HPA divides usage by the request. Every pod here uses 400m: on a request of 500m that reads 80%, and on 1000m, 40%.
#   podfit hpa -f examples/hpa-step.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: small
spec:
  replicas: 3
  selector:
    matchLabels: {app: small}
  template:
    metadata:
      labels: {app: small}
    spec:
      containers:
        - name: app
          image: example/api:1.4
          resources:
            requests: {cpu: 500m, memory: 256Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: large
spec:
  replicas: 3
  selector:
    matchLabels: {app: large}
  template:
    metadata:
      labels: {app: large}
    spec:
      containers:
        - name: app
          image: example/api:1.4
          resources:
            requests: {cpu: 1000m, memory: 256Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: small
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: small}
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: large
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: large}
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
# The output of kubectl top pods.
NAME                     CPU(cores)   MEMORY(bytes)
large-6c9f7b8d54-4kq2z   400m         180Mi
large-6c9f7b8d54-h7xwp   400m         176Mi
large-6c9f7b8d54-tn5vb   400m         183Mi
small-58d4c7f9b6-9rj6m   400m         179Mi
small-58d4c7f9b6-c2lsd   400m         181Mi
small-58d4c7f9b6-wg8fx   400m         177Mi
