---
apiVersion: v1
kind: Pod
metadata: {name: annotated, annotations: {podfit/ignore: invalid-spec}}
spec:
  containers:
    - name: app
      image: app
      resources: {requests: {cpu: 2}, limits: {cpu: 1}}
---
apiVersion: v1
kind: Pod
metadata: {name: refused}
spec:
  containers:
    - name: app
      image: app
      resources: {requests: {cpu: 2}, limits: {cpu: 1}}
---
apiVersion: v1
kind: Pod
metadata: {name: misspelt}
spec:
  containers:
    - name: app
      image: app
      resources: {request: {cpu: 1}}
---
apiVersion: v1
kind: Pod
metadata: {name: new}
spec:
  containers:
    - name: app
      image: app
      resources: {requests: {memory: 400m}, requests: {memory: 400m}}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
