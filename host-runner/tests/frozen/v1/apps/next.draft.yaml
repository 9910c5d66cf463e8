---
apiVersion: v1
kind: Pod
metadata: {name: draft}
spec:
  containers:
    - name: app
      image: app
      resources: {requests: {cpu: 2}, limits: {cpu: 1}}
