# Both Deployments are accepted, but only one gets pods. The LimitRange fills in what `mailer` leaves out.
# It also gives `reports` a CPU limit below its request, so the API server refuses each of its pods.
#
#   podfit check examples/limit-range.yaml   # exit code 1
apiVersion: v1
kind: LimitRange
metadata:
  name: defaults
  namespace: back-office
spec:
  limits:
    - type: Container
      defaultRequest:
        cpu: 100m
        memory: 128Mi
      default:
        cpu: 500m
        memory: 512Mi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mailer
  namespace: back-office
spec:
  replicas: 1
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
          image: registry.example/back-office/mailer:1.3.0
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reports
  namespace: back-office
spec:
  replicas: 2
  selector:
    matchLabels:
      app: reports
  template:
    metadata:
      labels:
        app: reports
    spec:
      containers:
        - name: app
          image: registry.example/back-office/reports:3.0.2
          resources:
            requests:
              cpu: 800m
              memory: 256Mi
