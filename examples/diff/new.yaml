# Everything here fits the quota at rest. But storefront must start a fourth pod before it may stop one,
# and as its pods grow, the room for that runs out before the rollout's last step.
#
#   podfit diff examples/diff/old.yaml examples/diff/new.yaml
apiVersion: v1
kind: ResourceQuota
metadata:
  name: compute
  namespace: shop
spec:
  hard:
    requests.cpu: "4"
    requests.memory: 10Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
  namespace: shop
spec:
  replicas: 3
  selector:
    matchLabels:
      app: storefront
  template:
    metadata:
      labels:
        app: storefront
    spec:
      containers:
        - name: app
          image: registry.example/shop/storefront:4.2.0
          resources:
            requests:
              cpu: 800m
              memory: 512Mi
            limits:
              memory: 1Gi
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: search
  namespace: shop
spec:
  replicas: 2
  serviceName: search
  selector:
    matchLabels:
      app: search
  template:
    metadata:
      labels:
        app: search
    spec:
      containers:
        - name: index
          image: registry.example/shop/search:8.2.0
          resizePolicy:
            - resourceName: memory
              restartPolicy: RestartContainer
          resources:
            requests:
              cpu: 500m
              memory: 3Gi
            limits:
              cpu: 500m
              memory: 3Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mailer
  namespace: shop
spec:
  replicas: 2
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app: mailer
  template:
    metadata:
      labels:
        app: mailer
    spec:
      containers:
        - name: app
          image: registry.example/shop/mailer:1.9.3
          resources:
            requests:
              cpu: 100m
              memory: 1024Mi
