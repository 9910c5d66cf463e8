apiVersion: v1
kind: Pod
metadata: {name: web, namespace: default}
spec:
  nodeName: worker
  initContainers:
    - {name: warm, image: warm}
    - {name: proxy, image: proxy, restartPolicy: Always, resources: {requests: {cpu: 100m}}}
  containers:
    - name: app # größe
      image: eclipse-temurin:21
      resizePolicy:
        - {resourceName: memory, restartPolicy: RestartContainer}
      resources:
        requests: {cpu: 500m, memory: 1Gi}
        limits:
          cpu: 2
          memory: 2Gi
status: {phase: Running}
---
apiVersion: v1
kind: Node
metadata: {name: worker}
status:
  allocatable: {cpu: 4, memory: 16Gi}
