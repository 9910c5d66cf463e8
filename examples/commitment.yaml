# "We committed to 100 cores of N4. Do not autoscale past that, and do not leave pods Pending."
# The class prefers N4, the quota caps N4, and what is left spills to N4D.
# 100 cores hold twelve nodes of 8, so 4 cores of the commitment are stranded.
apiVersion: cloud.google.com/v1
kind: ComputeClass
metadata:
  name: committed
spec:
  priorities:
    - machineType: n4-standard-8
    - machineFamily: n4d
    - machineFamily: c4
  nodePoolAutoCreation:
    enabled: true
---
apiVersion: autoscaling.x-k8s.io/v1beta1
kind: CapacityQuota
metadata:
  name: n4-commitment
spec:
  selector:
    matchLabels:
      cloud.google.com/machine-family: n4
  limits:
    resources:
      cpu: 100
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 120
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      nodeSelector:
        cloud.google.com/compute-class: committed
      containers:
        - name: app
          image: example.com/api:1.0
          resources:
            requests: {cpu: "1", memory: 3Gi}
            limits: {memory: 3Gi}
