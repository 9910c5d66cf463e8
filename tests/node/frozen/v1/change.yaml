apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web, tier: front}}
    spec:
      nodeSelector: {cloud.google.com/compute-class: committed}
      containers:
        - {name: app, image: app:2, resources: {limits: {cpu: 8, memory: 4Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: office}
spec:
  replicas: 1
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec:
      containers:
        - {name: app, image: app, resources: {requests: {cpu: 200m}, limits: {cpu: 500m, memory: 512Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mailer, namespace: office}
spec:
  replicas: 3
  selector: {matchLabels: {app: mailer}}
  template:
    metadata: {labels: {app: mailer}}
    spec:
      containers:
        - {name: post, image: app, resources: {requests: {cpu: 900m, memory: 500m}}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute, namespace: shop}
spec:
  hard: {requests.cpu: "20"}
