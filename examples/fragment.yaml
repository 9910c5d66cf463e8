# A piece of a Deployment, as pasted from a chat: no kind, name or image. podfit says what it took it for.
# A container with only limits gets equal requests, so the pod is Guaranteed.
#
#   podfit check examples/fragment.yaml
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: worker
          resources:
            limits:
              cpu: 500m
              memory: 1Gi
