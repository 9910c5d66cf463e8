# A healthy Deployment. Its pods are Burstable, because they may use more than they request.
#
#   podfit check examples/web.yaml
#   podfit resize deploy/web -f examples/web.yaml --requests cpu=500m
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 3
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: app
          image: registry.example/shop/web:2.4.1
          resources:
            requests:
              cpu: 250m
              memory: 256Mi
            limits:
              cpu: "1"
              memory: 256Mi
