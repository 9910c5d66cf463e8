# A JVM sizes its heap once, at start, so this pod asks for a restart when its memory changes.
# CPU changes land live, and the sidecar keeps running either way.
#
#   podfit resize -f examples/jvm-resize.yaml -c app --requests memory=3Gi --limits memory=6Gi
#   podfit resize -f examples/jvm-resize.yaml -c app --requests cpu=1500m
apiVersion: v1
kind: Pod
metadata:
  name: orders
  namespace: shop
spec:
  containers:
    - name: app
      image: registry.example/shop/orders:5.2.0
      env:
        - name: JAVA_TOOL_OPTIONS
          value: -XX:MaxRAMPercentage=75
      resizePolicy:
        - resourceName: cpu
          restartPolicy: NotRequired
        - resourceName: memory
          restartPolicy: RestartContainer
      resources:
        requests:
          cpu: "1"
          memory: 2Gi
        limits:
          cpu: "2"
          memory: 4Gi
  initContainers:
    - name: proxy
      image: registry.example/platform/proxy:1.9.3
      restartPolicy: Always
      resources:
        requests:
          cpu: 100m
          memory: 64Mi
        limits:
          cpu: 500m
          memory: 128Mi
---
apiVersion: podfit/v1
kind: Scenario
spec:
  resizes:
    - workload: pod/orders
      containers:
        app:
          requests: {memory: 3Gi}
          limits: {memory: 6Gi}
