# Kubernetes takes this as it is, and the example plugin does not:
#
#   make example-plugin
#   podfit check examples/plugin/orders.yaml --plugin target/house-rules.wasm   # exit code 1
apiVersion: v1
kind: LimitRange
metadata: {name: defaults, namespace: shop}
spec:
  limits:
    - type: Container
      default: {memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: orders, namespace: shop}
spec:
  replicas: 1
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders, tier: critical}
    spec:
      containers:
        - name: app
          image: registry.example/shop/orders:3.2.0
          resources:
            requests: {cpu: 250m, memory: 128Mi}
        - name: cache
          image: redis:8
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 256Mi}
