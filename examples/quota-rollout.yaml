# Four pods fit the quota, and a fifth does not. With `maxUnavailable: 0` a rollout must start a new pod
# before it stops an old one, so the next rollout never moves.
#
#   podfit check examples/quota-rollout.yaml
apiVersion: v1
kind: ResourceQuota
metadata:
  name: compute
  namespace: payments
spec:
  hard:
    requests.cpu: 2200m
    requests.memory: 8Gi
    pods: "10"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: payments
spec:
  replicas: 4
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
    spec:
      containers:
        - name: app
          image: registry.example/payments/checkout:7.1.0
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
            limits:
              cpu: 500m
              memory: 1Gi
