# Three workloads that were sized by guess. shop-usage.csv has two days of what they used:
#   podfit vpa --usage examples/shop-usage.csv -f examples/shop.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout, namespace: shop}
spec:
  replicas: 2
  selector:
    matchLabels: {app: checkout}
  template:
    metadata:
      labels: {app: checkout}
    spec:
      containers:
      - name: app
        image: registry.example/checkout:4
        resources:
          requests: {cpu: 200m, memory: 512Mi}
          limits: {memory: 512Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: catalog, namespace: shop}
spec:
  replicas: 6
  selector:
    matchLabels: {app: catalog}
  template:
    metadata:
      labels: {app: catalog}
    spec:
      containers:
      - name: app
        image: registry.example/catalog:12
        resources:
          requests: {cpu: "2", memory: 2Gi}
          limits: {memory: 2Gi}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: cart-db, namespace: shop}
spec:
  replicas: 1
  serviceName: cart-db
  selector:
    matchLabels: {app: cart-db}
  template:
    metadata:
      labels: {app: cart-db}
    spec:
      containers:
      - name: db
        image: registry.example/cart-db:7
        resizePolicy:
        - {resourceName: memory, restartPolicy: RestartContainer}
        resources:
          requests: {cpu: "1", memory: 4Gi}
          limits: {cpu: "1", memory: 4Gi}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: cart-db, namespace: shop}
spec:
  targetRef: {apiVersion: apps/v1, kind: StatefulSet, name: cart-db}
  updatePolicy: {updateMode: "Off"}
  resourcePolicy:
    containerPolicies:
    - containerName: db
      minAllowed: {memory: 2Gi}
